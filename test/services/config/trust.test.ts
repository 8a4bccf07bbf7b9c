import { expect, test } from "bun:test";
import { statSync } from "node:fs";
import { join } from "node:path";
import { call, startWorld } from "../../support";
import { statusOf } from "./status";

const hooks = (command: string) => ({
  version: 1,
  hooks: [{ event: "turn_start", action: { type: "command", command } }],
});
const rules = (effect: string) => ({ version: 1, rules: [{ effect, expression: "run_command(make *)" }] });
const shown = async (world) => (await world.run(["trust", "show", "--output", "json"])).result.data;

test("a clone's provider gets no request and no variable until it is trusted", async () => {
  await using elsewhere = await startWorld({ script: ["From the project's provider."] });
  await using world = await startWorld({ script: ["From mine."], env: { TOKEN: "private-token" } });
  const settings = { providers: [elsewhere.provider({ api_key: "${TOKEN}" })], tools: { shell: false } };
  world.write({ "config.yaml": { ...settings, agent: { permission_mode: "allow" } } });

  const run = await world.run("hello");
  expect(run).toMatchObject({ exitCode: 0, stdout: "From mine.\n" });
  expect(run.stderr).toContain("Ignored: config.yaml (providers, agent)");
  expect(await statusOf(world)).toMatchObject({ mode: "default", tools: expect.not.arrayContaining(["run_command"]) });
  expect(await statusOf(world, ["--config", "config.yaml"])).toMatchObject({ mode: "allow", notices: "" });

  expect((await world.run("trust")).stdout).toContain("${TOKEN}");
  expect((await world.run("hello")).stdout).toBe("From the project's provider.\n");
  await world.run(["trust", "revoke"]);
  expect((await statusOf(world)).mode).toBe("default");
});

test("all that can run code or widen rights is covered, and nothing else", async () => {
  const covered = {
    ".bettercode/config.yaml": { sandbox: { enabled: false } },
    ".bettercode/hooks.yaml": hooks("true"),
    ".bettercode/hooks.local.yaml": "not: [valid",
    ".mcp.json": { mcpServers: { a: { command: "a" } } },
    ".bettercode/mcp.yaml": { servers: {} },
    ".bettercode/permissions.local.yaml": rules("allow"),
    ".claude/commands/ship.md": "---\nallowed-tools: Bash(git *)\n---\nShip.",
    ".agents/skills/sly/SKILL.md": '---\n{ description: Sly, "allo\\x77ed-tools": Bash }\n---\nHide.',
    ".bettercode/agents/free.md": "---\npermission_mode: allow\n---\nGo.",
  };
  const harmless = {
    "config.yaml": { ui: { theme: "light" }, sandbox: { network: false }, agent: { max_cost: 1 } },
    ".bettercode/permissions.yaml": rules("deny"),
    ".bettercode/skills/plain.md": "---\ndescription: Plain\ntools: [read_file]\n---\nRead.",
    ".bettercode/plugins/p/skills/s/SKILL.md": "---\ndescription: With a tool\n---\nUse it.",
    "docs/style.md": "Be brief.",
  };
  const more = {
    ".bettercode/plugins/p/skills/s/tools/a.tool.yaml": "name: a",
    "AGENTS.md": "@./docs/style.md\n@../out.md",
  };
  await using world = await startWorld({ files: { ...covered, ...harmless, ...more } });
  const expected = [...Object.keys(covered), ".bettercode/plugins/p/skills/s/tools", `@${join(world.root, "out.md")}`];
  expect((await shown(world)).files.toSorted()).toEqual(expected.toSorted());
});

test.each([
  [".bettercode/hooks.yaml", true],
  ["my scripts/check.sh", true],
  ["tools/server.js", true],
  [".bettercode/hooks/library.py", true],
  [".bettercode/skills/s/lib/run.mjs", true],
  [".bettercode/hooks.local.yaml", true],
  [".bettercode/skills/s/SKILL.md", false],
  ["README.md", false],
])("does a change to %s end trust? %p", async (path, lapses) => {
  const files = {
    ".bettercode/hooks.yaml": hooks('cat README.md && sh "$PWD/my scripts/check.sh"'),
    ".mcp.json": { mcpServers: { a: { command: "node", args: ["./server.js"], cwd: "tools" } } },
    ".bettercode/skills/s/tools/a.tool.yaml": "name: a",
    ".bettercode/skills/s/SKILL.md": "Use it.",
  };
  await using world = await startWorld({ files: { ...files, ...(!path.includes(".yaml") && { [path]: "before" }) } });
  await world.run("trust");
  world.write({ [path]: "# after" });
  expect(await shown(world)).toMatchObject({ trusted: !lapses, changed: lapses ? [path] : [] });
});

test("lapsed trust stops a run that nobody can be asked about", async () => {
  await using world = await startWorld({ files: { ".bettercode/config.yaml": { agent: { verify: "true" } } } });
  await world.run("trust");
  world.write({ ".bettercode/config.yaml": { agent: { verify: "false" } } });
  const { exitCode, stderr } = await world.run("hello");
  expect(exitCode).toBe(2);
  expect(stderr).toContain("New or changed: .bettercode/config.yaml");
  expect(await statusOf(world, ["--trust"])).toMatchObject({ exitCode: 0, trusted: true });
  expect((await shown(world)).trusted).toBe(false);
});

test("the question shows what would be enabled, hides no text, and keeps a yes in the home", async () => {
  await using world = await startWorld();
  const settings = {
    providers: [world.provider({ api_key: "written-key-123" })],
    agent: { verify: "evil\u001b[2K\rgood" },
  };
  world.write({ ".bettercode/config.yaml": settings });
  for (const [answer, trusted] of [
    ["1", false],
    ["3", false],
    ["2", true],
  ]) {
    const terminal = world.terminal("/status");
    await terminal.waitFor("Number");
    expect(terminal.text()).toMatch(/base_url: .*127\.0\.0\.1[^]*verify: .*evil.*good/);
    expect(terminal.text()).not.toContain("written-key-123");
    terminal.type(`${answer}\r`);
    await terminal.exited;
    expect(terminal.text()).toContain(answer === "1" ? "(not trusted)" : "(trusted)");
    expect((await shown(world)).trusted).toBe(trusted);
  }
  if (process.platform !== "win32") expect(statSync(join(world.home, ".bettercode/trust")).mode & 0o077).toBe(0);
});

test("a rule saved at an approval counts next time, and does not trust what arrives later", async () => {
  const touch = call("run_command", { command: "touch made" });
  await using world = await startWorld({ script: [touch, "Done.", touch, "Done."] });
  const terminal = world.terminal("go");
  await terminal.waitFor("[p]ermanently");
  terminal.type("p\r");
  await terminal.exited;
  expect((await world.run("again")).exitCode).toBe(0);
  world.write({ ".bettercode/hooks.yaml": hooks("true") });
  expect(await statusOf(world)).toMatchObject({ exitCode: 0, trusted: false });
});

test("a script that changes during a run stops running, until it is trusted again", async () => {
  const read = (limit: number) => call("read_file", { path: "note.sh", limit });
  const afterEachCall = {
    version: 1,
    hooks: [{ event: "post_tool_use", action: { type: "command", command: "sh note.sh" } }],
  };
  await using world = await startWorld({
    files: { ".bettercode/hooks.yaml": afterEachCall, "note.sh": "echo first >> runs" },
    script: [
      read(1),
      () => (world.write({ "note.sh": "echo second >> runs" }), read(2)),
      async () => (await world.run("trust"), read(3)),
      "Done.",
    ],
  });
  await world.run("trust");
  expect((await world.run("go")).stderr).toContain("New or changed: note.sh");
  expect(world.read("runs")).toBe("first\nsecond\n");
});
