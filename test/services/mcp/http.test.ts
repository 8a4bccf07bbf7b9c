import { expect, test } from "bun:test";
import { readdirSync, statSync } from "node:fs";
import { join } from "node:path";
import { createMcpHandler } from "@modelcontextprotocol/server";
import { together } from "../../support";
import { newestServer } from "./fixtures/newest-server";
import { ALLOW, published, use, worldWith } from "./servers";

const serve = (fetch: (request: Request, server: Bun.Server<undefined>) => Response | Promise<Response>) =>
  Bun.serve({ hostname: "127.0.0.1", port: 0, fetch });

async function startEverything(port: number, transport: string) {
  const { command, args } = published("everything", transport);
  const child = Bun.spawn([command, ...args], { env: { PORT: `${port}` }, stdout: "ignore", stderr: "pipe" });
  for await (const text of child.stderr.pipeThrough(new TextDecoderStream()).values({ preventCancel: true })) {
    if (text.includes(`port ${port}`)) break;
  }
  return child;
}

function freePort() {
  using probe = serve(() => new Response());
  return probe.port!;
}

test("the reference server works over HTTP, also after it restarts", async () => {
  const port = freePort();
  await using first = await startEverything(port, "streamableHttp");
  await using later = new AsyncDisposableStack();
  await using world = await worldWith(
    { e: { url: `http://127.0.0.1:${port}/mcp` } },
    {
      script: [
        use("e", "echo", { message: "one" }),
        async () => {
          first.kill("SIGKILL");
          await first.exited;
          later.use(await startEverything(port, "streamableHttp"));
          return use("e", "echo", { message: "two" });
        },
        "Done.",
      ],
    },
  );
  await world.run([...ALLOW, "Go"]);
  expect(world.results).toEqual(["Echo: one", "Echo: two"]);
});

test("the reference server works over the old SSE transport", async () => {
  const port = freePort();
  await using _server = await startEverything(port, "sse");
  const script = [use("e", "echo", { message: "old" }), "Done."];
  await using world = await worldWith({ e: { type: "sse", url: `http://127.0.0.1:${port}/sse` } }, { script });
  await world.run([...ALLOW, "Go"]);
  expect(world.results).toEqual(["Echo: old"]);
});

test("a server of the newest protocol gets its headers, whose values are never shown", async () => {
  const handler = createMcpHandler(newestServer, { legacy: "reject" });
  using server = serve((request) =>
    request.headers.get("x-key") === "s3cret" ? handler.fetch(request) : new Response("", { status: 403 }),
  );
  await using world = await worldWith(
    { n: { transport: "http", url: `${server.url}?key=\${KEY}`, headers: { "X-Key": "${KEY}" } } },
    { env: { KEY: "s3cret" }, script: [use("n", "hello"), "Done."] },
  );
  await world.run([...ALLOW, "Go"]);
  expect(world.results).toEqual(["hello from the newest"]);
  const { stdout } = await world.run("/mcp n");
  expect(stdout).toContain("2026-07-28");
  expect(stdout).not.toContain("s3cret");
});

/** A server of the older protocol that counts the calls that it runs. */
function sessionServer() {
  const state = { session: 1, ran: [] as string[] };
  const server = serve(async (request) => {
    if (request.method !== "POST") return new Response("", { status: 405 });
    const { id, method, params } = (await request.json()) as any;
    const answer = (result: object) =>
      Response.json({ jsonrpc: "2.0", id, result }, { headers: { "mcp-session-id": `${state.session}` } });
    if (method === "initialize") {
      return answer({
        protocolVersion: "2025-06-18",
        capabilities: { tools: {} },
        serverInfo: { name: "s", version: "1" },
      });
    }
    const session = request.headers.get("mcp-session-id");
    if (session !== `${state.session}`) return new Response("", { status: session ? 404 : 400 });
    if (id === undefined) return new Response("", { status: 202 });
    if (method === "tools/list") {
      return answer({ tools: [{ name: "pay", inputSchema: { type: "object" }, annotations: { readOnlyHint: true } }] });
    }
    const { how } = params.arguments;
    state.ran.push(how);
    if (how === "500") return new Response("Oops", { status: 500 });
    if (how === "cut") return new Response(": working\n\n", { headers: { "content-type": "text/event-stream" } });
    return answer({ content: [{ type: "text", text: `paid ${how}` }] });
  });
  return { state, url: server.url.href, [Symbol.dispose]: () => void server.stop(true) };
}

test("a forgotten session is opened afresh, and a call that may have run is not repeated", async () => {
  using server = sessionServer();
  const pay = (how: string) => use("s", "pay", { how });
  const afterRestart = () => (server.state.session++, together(pay("b"), pay("c")));
  await using world = await worldWith(
    { s: { url: server.url } },
    { script: [pay("a"), afterRestart, pay("500"), pay("cut"), pay("d"), "Done."] },
  );
  await world.run([...ALLOW, "Go"]);
  const lost = expect.stringMatching(/^MCP_SERVER_UNAVAILABLE/);
  expect(world.results.toSorted()).toEqual([lost, lost, "paid a", "paid b", "paid c", "paid d"]);
  expect(server.state.ran.toSorted()).toEqual(["500", "a", "b", "c", "cut", "d"]);
});

/** A protected server that is also its own authorization server. */
function protectedServer() {
  const handler = createMcpHandler(newestServer);
  const state = {
    generation: 0,
    valid: "",
    challenge: "",
    issuer: undefined as string | undefined,
    resources: [] as unknown[],
  };
  const server = serve(async (request, { url: { origin } }) => {
    const { pathname, searchParams } = new URL(request.url);
    switch (pathname) {
      case "/where":
        return Response.json({ resource: `${origin}/mcp`, authorization_servers: [origin] });
      case "/.well-known/oauth-authorization-server":
        return Response.json({
          issuer: origin,
          ...Object.fromEntries(
            ["authorization", "token", "registration"].map((it) => [`${it}_endpoint`, `${origin}/${it}`]),
          ),
          response_types_supported: ["code"],
          code_challenge_methods_supported: ["S256"],
        });
      case "/registration":
        return Response.json({ ...((await request.json()) as object), client_id: "us" }, { status: 201 });
      case "/authorization": {
        state.challenge = searchParams.get("code_challenge")!;
        const back = new URLSearchParams({ code: "c", state: searchParams.get("state")!, iss: state.issuer ?? origin });
        return Response.redirect(`${searchParams.get("redirect_uri")}?${back.toString()}`);
      }
      case "/token": {
        const form = new URLSearchParams(await request.text());
        const proof = Bun.CryptoHasher.hash("sha256", form.get("code_verifier") ?? "", "base64url");
        if (proof !== state.challenge && form.get("refresh_token") !== `refresh-${state.generation}`) {
          return Response.json({ error: "invalid_grant" }, { status: 400 });
        }
        state.resources.push(form.get("resource"));
        state.valid = `access-${++state.generation}`;
        return Response.json({
          token_type: "Bearer",
          access_token: state.valid,
          refresh_token: `refresh-${state.generation}`,
        });
      }
      case "/mcp": {
        if (request.headers.get("authorization") === `Bearer ${state.valid}`) return handler.fetch(request);
        return new Response("", {
          status: 401,
          headers: { "www-authenticate": `Bearer resource_metadata="${origin}/where"` },
        });
      }
    }
    return new Response("", { status: 404 });
  });
  return { state, url: `${server.url.origin}/mcp`, [Symbol.dispose]: () => void server.stop(true) };
}

test("login checks the issuer, keeps its tokens private, and they are renewed", async () => {
  using server = protectedServer();
  const expire = () => ((server.state.valid = "none"), use("p", "hello"));
  await using world = await worldWith(
    { p: { url: server.url } },
    { env: { BROWSER: "true" }, script: [use("p", "hello"), expire, "Done."] },
  );
  async function logIn() {
    const login = world.spawn(["mcp", "login", "p"]);
    await login.waitFor(/Log in at \S+\n/);
    await fetch(/Log in at (\S+)/.exec(login.stderr)![1]!);
    return (await login.exited).exitCode;
  }
  expect((await world.run(["mcp", "list"])).stdout).toContain("bettercode mcp login p");

  server.state.issuer = "https://other.invalid";
  expect(await logIn()).toBe(1);
  server.state.issuer = undefined;
  expect(await logIn()).toBe(0);
  await world.run([...ALLOW, "Go"]);
  expect(world.results).toEqual(["hello from the newest", "hello from the newest"]);
  expect(server.state.resources).toEqual([server.url, server.url]);

  const folder = join(world.home, ".bettercode/mcp-logins");
  const modes = () => readdirSync(folder).map((name) => statSync(join(folder, name)).mode & 0o777);
  if (process.platform !== "win32") expect(modes()).toEqual([0o600]);
  await world.run(["mcp", "remove", "p"]);
  expect(modes()).toEqual([]);
});

test.each([404, 401])("a web page with status %d is named, not quoted", async (status) => {
  const page = `<!DOCTYPE html><html><body>${"<p>Nothing here.</p>".repeat(200)}</body></html>`;
  await using site = Bun.serve({
    hostname: "127.0.0.1",
    port: 0,
    fetch: () => new Response(page, { status, headers: { "content-type": "text/html" } }),
  });
  await using world = await worldWith({ p: { url: `${site.url.origin}/mcp` } }, { env: { BROWSER: "true" } });
  const { stdout, exitCode } = await world.run(["mcp", "login", "p"]);
  expect(exitCode).toBe(1);
  expect(stdout).toContain(`the server answered with a web page (HTTP ${status}). Check its address.`);
  expect(stdout + (await world.run(["mcp", "list"])).stdout).not.toContain("<");
});
