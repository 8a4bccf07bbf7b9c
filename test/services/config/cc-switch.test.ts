import { Database } from "bun:sqlite";
import { expect, test } from "bun:test";
import { mkdirSync, readdirSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { startWorld, type World } from "../../support";
import { statusOf } from "./status";

const KEY = "relay-key-0123456789";

/** Each row is an id, the `env` block beyond a working one, and other columns. */
function install(world: World, rows: [string, object?, object?][], folder = ".cc-switch"): string {
  mkdirSync(join(world.home, ".cc-switch"), { recursive: true });
  mkdirSync(join(world.home, folder), { recursive: true });
  const path = join(world.home, folder, "cc-switch.db");
  using database = new Database(path);
  database.run(
    "PRAGMA user_version = 99; CREATE TABLE providers (added_later, id, app_type, name, settings_config, meta, is_current)",
  );
  for (const [id, env, { meta = {}, current = 0, app = "claude", name = id, ...rest } = {} as any] of rows) {
    const working = {
      ANTHROPIC_BASE_URL: `${world.server.url}/v1/`,
      ANTHROPIC_AUTH_TOKEN: KEY,
      ANTHROPIC_MODEL: `model-${id}`,
    };
    const config = JSON.stringify({ env: { ...working, ...env }, ...rest });
    database.run("INSERT INTO providers VALUES (0, ?, ?, ?, ?, ?, ?)", [
      id,
      app,
      name,
      config,
      JSON.stringify(meta),
      current,
    ]);
  }
  return path;
}

test("the current provider is the default, is named, keeps its own key, and nothing is written", async () => {
  await using world = await startWorld({ script: ["Hi."] });
  const path = install(world, [
    ["a"],
    ["b", {}, { current: 1, name: "中转" }],
    ["c", {}, { app: "codex", current: 1 }],
  ]);
  const before = readFileSync(path);
  const { stderr } = await world.run(["--api-key", "flag-key", "hello"]);
  expect(stderr).toContain("Using 中转 from cc-switch, at 127.0.0.1");
  expect(world.requests[0]).toMatchObject({
    url: "/v1/messages",
    body: { model: "model-b" },
    headers: { authorization: `Bearer ${KEY}` },
  });
  expect([readdirSync(join(world.home, ".cc-switch")), readFileSync(path)]).toEqual([["cc-switch.db"], before]);
});

test.each([
  [{ ANTHROPIC_AUTH_TOKEN: "", ANTHROPIC_API_KEY: KEY }, {}, { url: "/v1/messages", headers: { "x-api-key": KEY } }],
  [{}, { apiFormat: "openai_chat" }, { url: "/v1/chat/completions", headers: { authorization: `Bearer ${KEY}` } }],
  [{}, { apiFormat: "openai_responses" }, { url: "/v1/responses" }],
])("a row with %j and %j", async (env, meta, request) => {
  await using world = await startWorld({ script: ["Hi."] });
  install(world, [["a", env, { meta, current: 1 }]]);
  expect((await world.run("hello")).stdout).toBe("Hi.\n");
  expect(world.requests[0]).toMatchObject(request);
});

test("the order of choice", async () => {
  await using world = await startWorld();
  install(world, [["row", {}, { current: 1 }], ["settings"], ["proxy"], ["twin", {}, { name: "test" }]]);
  const chosen = async (...args: string[]) => (await statusOf(world, args)).provider;
  expect(await chosen()).toBe("row");
  world.writeHome({ ".cc-switch/settings.json": { currentProviderClaude: "settings" } });
  expect(await chosen()).toBe("settings");
  world.writeHome({ ".cc-switch/live-state.json": { apps: { claude: { mode: "proxy", proxy_route: "proxy" } } } });
  expect(await chosen()).toBe("proxy");
  world.write({
    "x.yaml": { providers: [world.provider({ name: "named", default: true })] },
    "off.yaml": { cc_switch: { enabled: false } },
  });
  expect(await chosen("--config", "x.yaml")).toBe("named");
  expect(await chosen("--config", "off.yaml")).toBe("test");
  expect(await statusOf(world, ["--provider", "test (2)"])).toMatchObject({ model: "model-twin" });
});

test("tiers, their marks, and the cc_switch.claude settings", async () => {
  const claude = { model: "fallback", context_window: 50_000, thinking: true };
  await using world = await startWorld({ config: { cc_switch: { claude } }, script: ["Hi."] });
  const tiers = { ANTHROPIC_DEFAULT_OPUS_MODEL: "big [1m] ", ANTHROPIC_DEFAULT_OPUS_MODEL_NAME: "A label" };
  install(world, [
    ["a", tiers, { current: 1, model: "opus" }],
    ["bare", { ANTHROPIC_MODEL: "" }],
  ]);
  expect(await statusOf(world)).toMatchObject({ model: "big", contextWindow: 1_000_000 });
  expect(await statusOf(world, ["--model", "fable"])).toMatchObject({ model: "big" });
  expect(await statusOf(world, ["--model", "haiku"])).toMatchObject({ model: "model-a", contextWindow: 50_000 });
  await world.run(["--provider", "bare", "hello"]);
  expect(world.requests[0].body).toMatchObject({ model: "fallback", thinking: { type: expect.any(String) } });
});

test("rows that cannot be used are named, and no other relay takes the current one's place", async () => {
  await using world = await startWorld({ config: false });
  install(world, [
    ["claude-official", { ANTHROPIC_AUTH_TOKEN: "" }, { current: 1 }],
    ["copilot", {}, { meta: { providerType: "github_copilot" } }],
    ["aws", { CLAUDE_CODE_USE_BEDROCK: "1" }],
    ["gem", {}, { meta: { apiFormat: "gemini_native" } }],
    ["relay"],
  ]);
  const { notices, error } = await statusOf(world);
  expect(notices.match(/[\w-]+(?= is skipped)/g)).toEqual(["aws", "claude-official", "copilot", "gem"]);
  expect(error).toContain("--provider with one of: relay.");
});

test("a row with no model does not displace a provider that the user wrote", async () => {
  await using world = await startWorld();
  install(world, [["a", { ANTHROPIC_MODEL: "" }, { current: 1 }]]);
  expect(await statusOf(world)).toMatchObject({ provider: "test", notices: expect.stringContaining("names no model") });
  world.writeHome({ ".bettercode/config.yaml": "" });
  expect(await statusOf(world)).toMatchObject({ provider: "a", model: expect.stringMatching(/^claude-/) });
});

test.each(["locked", "corrupt", "missing"])("a %s database gives a notice with no key", async (state) => {
  await using world = await startWorld({ homeFiles: { ".cc-switch/settings.json": `{"broken": ${KEY}` } });
  using holder = state === "locked" ? new Database(install(world, [["a", {}, { current: 1 }]])) : undefined;
  holder?.run("BEGIN EXCLUSIVE");
  if (state === "corrupt") world.writeHome({ ".cc-switch/cc-switch.db": KEY.repeat(50) });
  const { provider, notices } = await statusOf(world);
  expect(provider).toBe("test");
  expect(notices).toContain(state === "corrupt" ? "cannot be read" : `is ${state}`);
  expect(notices).not.toContain(KEY);
});

test("Claude Code's settings are read only where cc-switch is installed or asked for", async () => {
  await using world = await startWorld();
  const env = { ANTHROPIC_BASE_URL: world.server.url, ANTHROPIC_API_KEY: KEY, ANTHROPIC_MODEL: "m" };
  world.writeHome({ ".claude/settings.json": `\uFEFF${JSON.stringify({ env })}` });
  world.write({ "on.yaml": { cc_switch: { enabled: true, claude: { name: "mine" } } } });
  expect(await statusOf(world)).toMatchObject({ provider: "test", notices: "" });
  expect((await statusOf(world, ["--config", "on.yaml"])).provider).toBe("mine");
  world.writeHome({ ".cc-switch/settings.json": {} });
  expect((await statusOf(world)).provider).toBe("cc-switch.claude");
});

test.if(process.platform === "linux")("a database that was moved is found", async () => {
  await using world = await startWorld();
  install(world, [["moved", {}, { current: 1 }]], "cloud");
  world.writeHome({ ".local/share/com.ccswitch.desktop/app_paths.json": { app_config_dir_override: "~/cloud" } });
  expect((await statusOf(world)).provider).toBe("moved");
});
