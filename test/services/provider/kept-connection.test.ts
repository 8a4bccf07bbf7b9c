import { expect, test } from "bun:test";
import { once } from "node:events";
import { connect, createServer } from "node:net";
import { call, startWorld } from "../../support";

test("a kept connection that the server closes is replaced with no wait and no notice", async () => {
  await using world = await startWorld({ script: [call("read_file", { path: "a" }), "Done."], files: { a: "1" } });
  const address = new URL(world.provider().base_url);
  const serverPort = Number(address.port);
  let posts = 0;
  const relay = createServer((client) => {
    const server = connect(serverPort, "127.0.0.1");
    server.pipe(client);
    client.on("error", () => {}).on("close", () => server.destroy());
    client.on("data", (bytes) => (bytes.includes("POST /") && ++posts === 2 ? client.destroy() : server.write(bytes)));
  });
  await once(relay.listen(0, "127.0.0.1").unref(), "listening");
  address.port = String(relay.address().port);
  world.writeHome({ ".bettercode/config.yaml": { providers: [world.provider({ base_url: address.href })] } });

  const { result, events } = await world.run(["--output", "json", "Go"]);
  relay.close();
  expect(result.answer).toBe("Done.");
  expect(posts).toBe(3);
  expect(events.filter(({ type }) => type === "retry")).toEqual([]);
});
