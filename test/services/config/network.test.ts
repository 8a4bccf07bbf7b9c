import { expect, test } from "bun:test";
import { once } from "node:events";
import { type AddressInfo, connect, createServer } from "node:net";
import { startWorld, type World } from "../../support";

/** A name that no resolver knows, so only the proxy can reach it. */
const HOST = "model.invalid";

/** The world's model server behind TLS, with a certificate that no system trusts. */
function serveTls(world: World) {
  const names = `subjectAltName=DNS:${HOST},IP:127.0.0.1`;
  const request = `req -x509 -newkey ec -pkeyopt ec_paramgen_curve:prime256v1 -nodes -days 1 -subj /CN=test -addext ${names}`;
  Bun.spawnSync(["openssl", ...request.split(" "), "-keyout", "key.pem", "-out", "ca.pem"], { cwd: world.project });
  return Bun.serve({
    hostname: "127.0.0.1",
    port: 0,
    tls: { key: world.read("key.pem"), cert: world.read("ca.pem") },
    fetch: async (it) => fetch(world.server.url + new URL(it.url).pathname, { method: "POST", body: await it.text() }),
  });
}

/** Tunnels every CONNECT to one local port, and refuses anything else. */
async function serveProxy(port: number) {
  const heads: string[] = [];
  const server = createServer((socket) => {
    socket.on("error", () => {});
    socket.once("data", (head) => {
      heads.push(head.toString());
      if (!head.toString().startsWith("CONNECT"))
        return void socket.end("HTTP/1.1 403 No\r\ncontent-length: 0\r\n\r\n");
      socket.write("HTTP/1.1 200 OK\r\n\r\n");
      socket.pipe(connect(port, "127.0.0.1").on("error", () => {})).pipe(socket);
    });
  }).listen(0, "127.0.0.1");
  await once(server, "listening");
  return {
    heads,
    host: `127.0.0.1:${(server.address() as AddressInfo).port}`,
    [Symbol.dispose]: () => void server.close(),
  };
}

const withOpenssl = test.if(Bun.which("openssl") !== null);

withOpenssl.each(["NODE_EXTRA_CA_CERTS", "SSL_CERT_FILE"])(
  "a private authority counts when %s names it",
  async (name) => {
    await using world = await startWorld({ script: ["Hi."] });
    await using server = serveTls(world);
    world.writeHome({
      ".bettercode/config.yaml": { providers: [world.provider({ base_url: `${server.url.href}v1` })] },
    });
    expect(await world.run("hello")).toMatchObject({
      exitCode: 1,
      stderr: expect.stringContaining("NODE_EXTRA_CA_CERTS"),
    });
    expect((await world.run("hello", { env: { [name]: world.path("ca.pem") } })).stdout).toBe("Hi.\n");
  },
);

withOpenssl.each(["HTTPS_PROXY", "https_proxy", "ALL_PROXY"])("%s is used, with its password", async (name) => {
  await using world = await startWorld({ script: ["Hi."], provider: { base_url: `https://${HOST}/v1` } });
  await using server = serveTls(world);
  using proxy = await serveProxy(server.port!);
  const env = { [name]: `http://me:pw@${proxy.host}`, NODE_EXTRA_CA_CERTS: world.path("ca.pem") };
  expect((await world.run("hello", { env })).stdout).toBe("Hi.\n");
  expect(proxy.heads).toEqual([expect.stringMatching(new RegExp(`^CONNECT ${HOST}:443[^]*Basic ${btoa("me:pw")}`))]);
});

test.each([{}, { no_proxy: "example.com" }])("a server on this machine is reached directly, with %j", async (env) => {
  await using world = await startWorld({ script: ["Hi."] });
  using proxy = await serveProxy(0);
  expect((await world.run("hello", { env: { ...env, http_proxy: `http://${proxy.host}` } })).stdout).toBe("Hi.\n");
  expect(proxy.heads).toEqual([]);
});
