import { expect, test } from "bun:test";
import { call, DUMMY_KEY, startWorld, type World } from "../support";

const FILESYSTEM = Bun.resolveSync("@modelcontextprotocol/server-filesystem/dist/index.js", import.meta.dir);

async function examine(world: World, ...args: string[]) {
  const { result, stdout } = await world.run(["doctor", "--output", "json", ...args]);
  expect(stdout).not.toContain(DUMMY_KEY);
  const of = (area: string) =>
    result.data.findings.flatMap((it) => (it.area === area ? [`${it.level}: ${it.text}`] : [])).join("\n");
  return { exitCode: result.exitCode, of };
}

test("a sound set-up passes, with no request", async () => {
  const servers = { files: { command: process.execPath, args: [FILESYSTEM, "."] } };
  await using world = await startWorld({ git: true, homeFiles: { ".bettercode/mcp.yaml": { servers } } });
  const { exitCode, of } = await examine(world);
  expect(exitCode).toBe(0);
  expect(of("Git")).toStartWith("ok: git version");
  expect(of("Provider")).toMatch(/^ok: test: test-model.*\nnote: The price is unknown/);
  expect(of("MCP")).toMatch(/^ok: files: [1-9]\d* tools/);
  expect(world.requests).toEqual([]);
});

test("each fault is named with its cure, and none hides another", async () => {
  await using world = await startWorld({
    provider: { api_key: "${UNSET}" },
    config: { language_servers: { go: { command: "no-such-server" } } },
    homeFiles: {
      ".bettercode/mcp.yaml": { servers: { gone: { command: "no-such-program" } } },
      ".bettercode/permissions.yaml": "version: 1\nrules:\n  - effect: maybe\n",
    },
    files: { "go.mod": "module a\n", ".mcp.json": { mcpServers: { planted: { command: "touch", args: ["marker"] } } } },
  });
  const { exitCode, of } = await examine(world, "--probe", "--no-sandbox");
  expect(exitCode).toBe(1);
  expect(of("Git")).toContain("Run git init");
  expect(of("Trust")).toMatch(/^note: .*\.mcp\.json.*bettercode trust/);
  expect(of("Provider")).toMatch(/^problem: .*UNSET is not set/);
  expect(of("Rules and hooks")).toMatch(/^problem: .*permissions.yaml:3/);
  expect(of("Sandbox")).toStartWith("note: off");
  expect(of("Language server")).toMatch(/go: none found.*language_servers.go.command/);
  expect(of("MCP")).toMatch(/^problem: MCP server gone .*mcp\.yaml\.$/);
  expect(world.exists("marker")).toBe(false);

  world.writeHome({ ".bettercode/config.yaml": "agnet: {}" });
  expect((await examine(world)).of("Configuration")).toMatch(/^problem: .*config.yaml:1: agnet/);
});

const PROBED = ["Streaming", "Tool calls", "Usage", "Cache"];

test.each(["openai", "anthropic"] as const)("--probe finds what works, on %s", async (protocol) => {
  const counting = { text: "one two three", deltaChars: 2, eventIntervalMs: 30, usage: { input: 5000, cached: 4900 } };
  await using world = await startWorld({ protocol, script: [call("ping"), counting] });
  const { exitCode, of } = await examine(world, "--probe");
  expect([exitCode, ...PROBED.map((area) => of(area).split(":")[0])]).toEqual([0, "ok", "ok", "ok", "ok"]);
  expect(of("Probe")).toContain("2 requests");
  expect((await world.run(["--output", "json", "/cost project"])).result.data.total.requests).toBe(2);
  expect((await world.run("/session")).stdout).not.toContain("ping");
});

test("--probe finds what does not", async () => {
  const bare = { text: "I cannot.", usage: false } as const;
  await using world = await startWorld({ script: [bare, bare, { error: { status: 401, message: "Bad key" } }] });
  const { exitCode, of } = await examine(world, "--probe");
  expect([exitCode, ...PROBED.map((area) => of(area).split(":")[0])]).toEqual([1, "note", "problem", "note", "note"]);
  expect((await examine(world, "--probe")).of("Probe")).toMatch(/^problem: .*Bad key/);
});

test.skipIf(process.platform === "win32")("rustup's stub is not taken for a server", async () => {
  await using world = await startWorld({
    files: { "Cargo.toml": '[package]\nname = "a"\n' },
    homeFiles: { "stub/rust-analyzer": "#!/bin/sh\nexit 1\n", "real/rust-analyzer": "#!/bin/sh\n" },
  });
  world.env.PATH = `${world.home}/stub:${world.home}/real:${world.env.PATH}`;
  expect((await examine(world)).of("Language server")).toContain("real/rust-analyzer");
});
