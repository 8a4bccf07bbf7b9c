import { expect, test } from "bun:test";
import { join } from "node:path";
import { mcpToolName } from "../../../src/domain/mcp";
import { call, DUMMY_KEY, startWorld, together } from "../../support";
import { converse } from "../../support/converse";
import { ALLOW, PLAIN, plain, program, published, use, worldWith } from "./servers";

const isRunning = (pid: string) =>
  /^[^Z]/.test(Bun.spawnSync(["ps", "-o", "stat=", "-p", pid]).stdout.toString().trim());

test("the reference servers' tools, images, resources and prompts work", async () => {
  await using world = await worldWith(
    { everything: published("everything", "stdio"), files: published("filesystem", ".") },
    {
      files: { "库存.txt": "十二\n" },
      provider: { images: true },
      script: [
        together(
          use("everything", "echo", { message: "你好" }),
          use("files", "read_text_file", { path: "库存.txt" }),
          use("everything", "get-structured-content", { location: "Chicago" }),
          use("everything", "echo", {}),
          use("everything", "get-tiny-image"),
          call("use_tool", { name: "mcp_resource", arguments: { server: "everything" } }),
          call("mcp_resource", { server: "everything", uri: "demo://resource/dynamic/text/7" }),
          call("use_tool", { name: "sum of numbers" }),
        ),
        "Done.",
      ],
    },
  );
  expect(await world.run([...ALLOW, "/everything:args-prompt", '"New York"'])).toMatchObject({ exitCode: 0 });
  expect(world.requests[0]!.text).toContain("weather in New York");
  const [echo, file, structured, invalid, image, listed, read, found] = world.results;
  expect(echo).toBe("Echo: 你好");
  expect(file).toBe("十二\n");
  expect(JSON.parse(structured!)).toMatchObject({ temperature: 36 });
  expect(invalid).toStartWith("MCP_TOOL_ERROR:");
  expect(image).toContain("[image/png, ");
  expect(JSON.stringify(world.requests[1]!.body)).toContain("data:image/png;base64,");
  expect(listed).toContain("demo://resource/dynamic/text/{resourceId}");
  expect(read).toContain("Resource 7");
  expect(found).toStartWith(mcpToolName("everything", "get-sum"));
});

test("a server that speaks only the newest protocol works, and its list may change", async () => {
  await using world = await worldWith(
    { newest: program(join(import.meta.dir, "fixtures/newest-server.ts")) },
    { script: [use("newest", "hello"), use("newest", "grow"), use("newest", "grown"), "Done."] },
  );
  await world.run([...ALLOW, "Go"]);
  expect(world.results).toEqual(["hello from the newest", "growing", "grown up"]);
});

test("every kind of result reaches the model, and bytes never as text", async () => {
  const calls = ["structured", "mixed", "album", "damaged", "failing", "grow"].map((tool) => use("s", tool));
  await using world = await worldWith({ s: plain() }, { script: [together(...calls), use("s", "grown"), "Done."] });
  await world.run([...ALLOW, "Go"]);
  expect(world.results).toEqual([
    '{"total":42}',
    expect.stringContaining('A chart\n[image/png, 70 bytes]\n{"total":43,"picture":"(see above)"}'),
    expect.stringContaining(`${"[image/png, 70 bytes]\n".repeat(20)}[image/png, 70 bytes, not shown]`),
    "[image/png, 6 bytes, not shown]",
    "MCP_TOOL_ERROR: The ledger is locked.",
    "growing",
    "grown up",
  ]);
});

test("long names that differ only at the end can both be declared", async () => {
  const names = ["A", "B"].map((end) => mcpToolName("s", `${"very.long.".repeat(8)}name.ends${end}`));
  await using world = await worldWith(
    { s: plain() },
    { config: { tools: { declare: names } }, script: [together(...names.map((name) => call(name))), "Done."] },
  );
  await world.run([...ALLOW, "Go"]);
  expect(world.requests[0]!.tools.map(({ name }) => name)).toEqual(expect.arrayContaining(names));
  for (const name of names) expect(name).toMatch(/^\w{1,64}$/);
  expect(world.results).toEqual(["reached A", "reached B"]);
});

test.skipIf(process.platform === "win32")(
  "an unruly server behind a wrapper works, unseen, and is gone at exit",
  async () => {
    await using world = await worldWith(
      { s: { command: "./wrapper.sh", env: { UNRULY: 1, LOG: "log" } } },
      {
        files: { "wrapper.sh": `#!/bin/sh\necho "started $$" >> log\n"${process.execPath}" "${PLAIN}"\n` },
        script: [use("s", "echo", { word: "hi" }), "Done."],
      },
    );
    const run = await world.run([...ALLOW, "Go"]);
    expect(world.results).toEqual(["heard hi"]);
    expect(run.stdout + run.stderr).not.toContain("NOISE");
    const pids = [...world.read("log").matchAll(/started (\d+)/g)].map(([, pid]) => pid!);
    expect(pids).toHaveLength(2);
    expect(pids.filter(isRunning)).toEqual([]);
  },
);

test("a server that is misconfigured, missing or dead disables only itself", async () => {
  const servers = {
    good: plain(),
    dying: plain(),
    missing: { command: "no-such-program" },
    unset: plain({ TOKEN: "${NOT_SET}" }),
    typo: { comand: "x" },
  };
  const calls = [use("dying", "die"), ...["dying", "missing", "unset"].map((name) => use(name, "echo"))];
  await using world = await worldWith(servers, { script: [...calls, use("good", "echo", { word: "on" }), "Done."] });
  const run = await world.run([...ALLOW, "Go"]);
  const died = "MCP_SERVER_UNAVAILABLE: MCP server dying is unavailable: it exited with code 3: out of cheese";
  expect(world.results).toEqual([
    died,
    died,
    expect.stringMatching(/^MCP_SERVER_UNAVAILABLE: .*no-such-program: it was not found/),
    expect.stringMatching(/^MCP_SERVER_UNAVAILABLE: .*mcp.yaml:\d+: servers.unset.env: The variable NOT_SET/),
    "heard on",
  ]);
  expect(run.stderr).toMatch(/mcp.yaml:\d+: servers.typo.comand: Unknown key/);
});

test("a server that died can be reconnected", async () => {
  const die = use("s", "die");
  const script = [die, "It is gone.", die, "It is gone again.", use("s", "echo", { word: "again" }), "It is back."];
  await using world = await worldWith({ s: plain() }, { script });
  const terminal = world.terminal(ALLOW);
  await converse(terminal, [
    ["Go", "It is gone."],
    ["/mcp reconnect", "s: connected"],
    ["Once more", "It is gone again."],
    ["/mcp s", "s: failed"],
    ["/mcp", "pick it to reconnect"],
  ]);
  terminal.type("2");
  await terminal.waitFor("The echo tool.");
  await converse(terminal, [["Again", "It is back."]]);
  expect(world.results[2]).toBe("heard again");
});

test("a server that never answers does not hold up the run", async () => {
  await using world = await worldWith({ mute: program("-e", "setInterval(() => {}, 1000)") }, { script: ["Hello."] });
  expect(await world.run("Hi")).toMatchObject({ exitCode: 0, stdout: "Hello.\n" });
  expect(world.requests[0]!.text).toContain("mcp_mute_*");
});

test("progress is shown, and a call that is stopped is cancelled on the server", async () => {
  await using world = await worldWith(
    { s: { ...plain({ LOG: "log" }), tool_timeout_ms: 400 } },
    { script: [use("s", "wait"), use("s", "echo", { word: "after" }), "Done."] },
  );
  const { events } = await world.run([...ALLOW, "--output", "json", "Go"]);
  expect(events).toContainEqual(expect.objectContaining({ type: "tool_progress", tail: "1/3 waiting" }));
  expect(world.results).toEqual([expect.stringMatching(/^TIMEOUT/), "heard after"]);
  expect(world.read("log")).toContain("notifications/cancelled");
});

test("a read-only hint skips no approval, and a rule can give one", async () => {
  const script = [together(use("s", "echo", { word: "yes" }), use("s", "structured")), "Done."];
  await using world = await worldWith({ s: plain() }, { script });
  expect(await world.run(["--allow", mcpToolName("s", "echo"), "Go"])).toMatchObject({ exitCode: 1 });
  expect(world.results).toEqual(["heard yes", expect.stringMatching(/^PERMISSION_UNAVAILABLE/)]);
});

test("a server gets only the variables that its entry names", async () => {
  await using world = await worldWith(
    { s: plain({ GIVEN: "${MINE}-${ABSENT:-fallback}" }) },
    { env: { MINE: "abc", OTHER: "private", OPENAI_API_KEY: DUMMY_KEY }, script: [use("s", "env"), "Done."] },
  );
  await world.run([...ALLOW, "Go"]);
  const env = JSON.parse(world.results[0]!);
  expect(env).toMatchObject({ GIVEN: "abc-fallback", HOME: world.home });
  expect(Object.keys(env).filter((name) => /MINE|OTHER|OPENAI/.test(name))).toEqual([]);
});

test("a project's servers start only once it is trusted, and replace the user's by name", async () => {
  await using world = await worldWith(
    { s: { command: "the-users" }, off: plain() },
    {
      files: {
        ".mcp.json": { mcpServers: { s: { ...plain({ LOG: "marker" }), type: "stdio", alwaysAllow: [] } } },
        ".bettercode/mcp.yaml": { servers: { off: { disabled: true } } },
      },
    },
  );
  expect((await world.run(["mcp", "list"])).stderr).toContain(".mcp.json");
  expect(world.exists("marker")).toBe(false);
  await world.run("trust");
  const { result } = await world.run(["--output", "json", "/mcp"]);
  expect(result.data).toMatchObject([{ name: "s", source: ".mcp.json", state: "connected" }]);
  expect(world.exists("marker")).toBe(true);
});

test("servers whose names are alike are told apart", async () => {
  const names = ["git", "git-hub", "文档", "数据"];
  await using world = await worldWith(Object.fromEntries(names.map((name) => [name, plain({ LOG: name })])), {
    script: [together(use("数据", "echo", { word: 1 }), use("git-hub", "echo", { word: 2 })), "Done."],
  });
  await world.run([...ALLOW, "Go"]);
  expect(world.results).toEqual(["heard 1", "heard 2"]);
  expect(names.filter((name) => world.read(name).includes("tools/call"))).toEqual(["git-hub", "数据"]);
});

test("seven servers with 154 tools add under 300 tokens, and can be searched", async () => {
  const servers = Object.fromEntries(Array.from({ length: 7 }, (_, n) => [`service-${n}`, plain({ MANY: 22 })]));
  await using bare = await startWorld({ script: ["Hi."] });
  await using world = await worldWith(servers, {
    script: [call("use_tool", { name: "task that does chore21x" }), "Done."],
  });
  await Promise.all([bare.run("Go"), world.run("Go")]);
  expect(world.requests[0]!.inputTokens - bare.requests[0]!.inputTokens).toBeLessThan(300);
  const best = world.results[0]!.split("\n", 7).map((line) => line.split(":")[0]);
  expect(best).toEqual(Object.keys(servers).map((name) => mcpToolName(name, "task_21")));
});

test("mcp add and remove keep the rest of the file, and keep trust", async () => {
  await using world = await startWorld({ homeFiles: { ".bettercode/mcp.yaml": "# Mine\r\nservers:\r\n" } });
  const add = ["mcp", "add", "s", "--env", "LOG=a b", "--", process.execPath, PLAIN, "--help"];
  expect(await world.run(add)).toMatchObject({ exitCode: 0 });
  expect(await world.run(add)).toMatchObject({ exitCode: 2, stderr: expect.stringContaining("already has s") });
  await world.run(["mcp", "add", "--scope", "project", "p", process.execPath, PLAIN]);
  const { result } = await world.run(["--output", "json", "mcp", "list"]);
  expect(result.data).toMatchObject([
    { name: "s", state: "connected" },
    { name: "p", state: "connected" },
  ]);
  expect(world.exists("a b")).toBe(true);
  await world.run(["mcp", "remove", "s"]);
  expect(world.read(join(world.home, ".bettercode/mcp.yaml"))).toBe("# Mine\nservers: {}\n");
  expect(await world.run(["mcp", "remove", "s"])).toMatchObject({ exitCode: 2 });

  const shared = '{"other": 1, "mcpServers": {"j": {"command": "x"}}}';
  world.write({ ".mcp.json": `// Mine\n${shared}` });
  expect((await world.run(["mcp", "remove", "j"])).stderr).toContain("comments would be lost");
  world.write({ ".mcp.json": shared });
  await world.run(["mcp", "remove", "j"]);
  expect(JSON.parse(world.read(".mcp.json"))).toEqual({ other: 1, mcpServers: {} });
});
