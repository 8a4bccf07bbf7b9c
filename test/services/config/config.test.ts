import { describe, expect, test } from "bun:test";
import { readFileSync } from "node:fs";
import { join } from "node:path";
import { Schema } from "effect";
import * as fc from "fast-check";
import { reference } from "../../../scripts/reference";
import { mergeSettings } from "../../../src/services/config/merge-settings";
import { fits, schemaOf } from "../../../src/services/config/setting-types";
import { SETTINGS } from "../../../src/services/config/settings";
import { call, DUMMY_KEY, startWorld } from "../../support";
import { statusOf } from "./status";
import { check } from "../../support/fuzz";

const repository = (path: string) => readFileSync(join(import.meta.dir, "../../..", path), "utf8");
const USER = ".bettercode/config.yaml";

describe("the cascade", () => {
  test("each place wins over the earlier ones, key by key", async () => {
    await using world = await startWorld({ config: { agent: { permission_mode: "strict" } }, args: ["--trust"] });
    const mode = async (...args: string[]) => (await statusOf(world, args)).mode;
    world.write({ "config.yaml": { ui: { theme: "light" }, agent: { max_cost: 1 } } });
    expect(await mode()).toBe("strict");
    world.write({ "config.yaml": { ui: { theme: "light" }, agent: { permission_mode: "allow" } } });
    expect(await mode()).toBe("allow");
    world.write({
      [USER]: { agent: { permission_mode: "default" } },
      "x.yaml": { agent: { permission_mode: "strict" } },
    });
    expect(await mode()).toBe("default");
    expect(await mode("--config", "x.yaml")).toBe("strict");
    expect(await mode("--config", "x.yaml", "--permission-mode", "allow")).toBe("allow");
  });

  test("a key never follows a provider to a new address", async () => {
    await using world = await startWorld({ script: ["Hi."] });
    world.write({ [USER]: { providers: [world.provider({ api_key: undefined, model: "other" })] } });
    await world.run(["--trust", "hello"]);
    expect(world.requests[0].body.model).toBe("other");
    expect(JSON.stringify(world.requests[0].headers)).not.toContain(DUMMY_KEY);
  });

  test("an untrusted file tightens in any spelling, and cannot raise a default limit", async () => {
    await using world = await startWorld({
      files: { ".bettercode/config.yaml": "agent: { permission_mode: Strict }\nsecurity: { max_file_size: 9000000 }" },
      args: ["--allow", "write_file"],
      script: [call("write_file", { path: "big", content: "x".repeat(1_100_000) }), "Done."],
      contextWindow: 2_000_000,
    });
    expect(await statusOf(world)).toMatchObject({ mode: "strict", notices: "" });
    await world.run("Go");
    expect(world.results[0]).toStartWith("FILE_TOO_LARGE");
  });

  test("bans add up, and an untrusted file only tightens a limit", () => {
    const user = { agent: { max_cost: 5, max_consecutive_calls: 9 }, tools: { disable: ["a"], enabled: ["x", "y"] } };
    const project = { agent: { max_cost: 50, max_consecutive_calls: 3 }, tools: { disable: [], enabled: ["y", "z"] } };
    const merged = (trusted: boolean) =>
      mergeSettings([
        { data: user, trusted: true },
        { data: project, trusted },
      ]);
    expect(merged(false)).toEqual({
      agent: { max_cost: 5, max_consecutive_calls: 3 },
      tools: { disable: ["a"], enabled: ["y"] },
    });
    expect(merged(true)).toEqual({ ...project, tools: { disable: ["a"], enabled: ["y", "z"] } });
  });

  test.each([
    ["another program's", "server:\n  port: 80\nui:\n  theme: solar\nproviders:\n  - name: github\n"],
    ["a template", "providers: {{ .Values.x }}\n{{- end }}\n\t:"],
    ["a list", "- providers\n"],
  ])("a config.yaml that is %s is passed over in silence", async (_, text) => {
    await using world = await startWorld({ files: { "config.yaml": text } });
    expect(await statusOf(world)).toMatchObject({ exitCode: 0, provider: "test", notices: "" });
  });

  test("a BOM, CRLF, Chinese text, letter case, quotes and empty sections change nothing", async () => {
    await using world = await startWorld({ config: false });
    const lines = [
      "\uFEFF# 配置",
      "",
      "tools:",
      "providers:",
      `- ${JSON.stringify(world.provider({ name: "深度", protocol: "OpenAI", context_window: "64_000", default: "yes" }))}`,
      "",
    ];
    world.writeHome({ [USER]: lines.join("\r\n") });
    expect(await statusOf(world)).toMatchObject({ exitCode: 0, provider: "深度", contextWindow: 64_000 });
  });

  test("faults exit 2, and name the file, the line, the key and what is accepted", async () => {
    await using world = await startWorld({ files: { "x.yaml": "providers:\n  - name: a\n    protocol: grpc\n" } });
    const { exitCode, stderr } = await world.run(["--config", "x.yaml", "hello"]);
    expect(exitCode).toBe(2);
    expect(stderr).toContain("x.yaml:3: providers[0].protocol: Expected one of: openai, openai-responses, anthropic.");
    expect((await statusOf(world, ["--config", "none.yaml"])).error).toContain("none.yaml does not exist");
    expect((await statusOf(world, [], { BETTERCODE_THEME: "pink" })).error).toContain("dark, light, high-contrast");
    world.write({ "x.yaml": { providers: [world.provider(), world.provider()] } });
    expect((await statusOf(world, ["--config", "x.yaml"])).error).toContain("providers[1].name: Used twice");
  });
});

describe("the choice of provider", () => {
  test("an unset variable matters only for the provider in use", async () => {
    await using world = await startWorld({ script: ["Hi."], env: { A_KEY: "key-of-a-1234\n" } });
    const [a, b] = ["A", "B"].map((name) =>
      world.provider({ name, api_key: `\${${name}_KEY}`, default: name === "A" }),
    );
    world.writeHome({ [USER]: { providers: [a, b] } });
    expect((await world.run("hello")).exitCode).toBe(0);
    expect(world.requests[0].headers.authorization).toBe("Bearer key-of-a-1234");
    expect((await statusOf(world, ["--provider", "b"])).error).toMatch(
      /config.yaml:\d+: providers\[1\].api_key: B_KEY is not set/,
    );
    expect(await statusOf(world, ["--provider", "b", "--api-key", "k"])).toMatchObject({ provider: "B" });
    expect((await statusOf(world, ["--provider", "c"])).error).toContain("Use one of: A, B");
  });

  test("with no one default the user is asked, or told the flag", async () => {
    await using world = await startWorld({ script: ["Hi."] });
    world.writeHome({
      [USER]: { providers: ["a", "b"].map((name) => world.provider({ name, model: `model-${name}` })) },
    });
    expect(await statusOf(world)).toMatchObject({
      exitCode: 2,
      error: expect.stringContaining("--provider with one of: a, b"),
    });
    const terminal = world.terminal("hello");
    await terminal.waitFor("Number");
    terminal.type("2\r");
    expect(await terminal.exited).toBe(0);
    expect(world.requests[0].body.model).toBe("model-b");
  });

  test("tiers, window marks and agent_models", async () => {
    const model_tiers = { opus: { model: "big[1M]" }, Flash: { model: "small", context_window: 9000 } };
    await using world = await startWorld({ provider: { model_tiers } });
    const using = (model: string) => statusOf(world, ["--model", model]);
    expect(await using("opus")).toMatchObject({ model: "big", contextWindow: 1_000_000 });
    expect(await using("big")).toMatchObject({ model: "big", contextWindow: 1_000_000 });
    expect(await using("flash")).toMatchObject({ model: "small", contextWindow: 9000 });
    expect((await using("haiku")).error).toBe("test has no tier haiku. Use opus, flash, a model id.");
  });

  test.each([
    [{ DEEPSEEK_API_KEY: "k" }, [], { provider: "deepseek", model: "deepseek-v4-pro" }],
    [{ DEEPSEEK_API_KEY: "k" }, ["--model", "flash"], { model: "deepseek-flash" }],
    [
      { ANTHROPIC_API_KEY: "k", OPENAI_API_KEY: "k" },
      [],
      { provider: "anthropic", notices: expect.stringContaining("Several") },
    ],
    [{ DEEPSEEK_API_KEY: "k", OPENAI_API_KEY: "k" }, ["--model", "gpt-5.5"], { provider: "openai" }],
    [{ MOONSHOT_API_KEY: "k" }, ["--provider", "kimi"], { model: "kimi-k3" }],
    [{ DEEPSEEK_API_KEY: "k" }, ["--api-key", "sk-ant-dummy"], { provider: "anthropic" }],
    [{}, ["--api-key", "dummy"], { exitCode: 2, error: expect.stringContaining("--provider") }],
    [
      { DEEPSEEK_API_KEY: "k" },
      ["--provider", "openai"],
      { exitCode: 2, error: expect.stringContaining("OPENAI_API_KEY") },
    ],
    [
      { OPENAI_API_KEY: "k", OPENAI_BASE_URL: "http://relay.invalid" },
      [],
      { error: expect.stringContaining("another host") },
    ],
    [{}, [], { exitCode: 2, error: expect.stringMatching(/^[^\n]*Export DEEPSEEK_API_KEY[^\n]*$/) }],
  ])("no configuration, %j and %j", async (env, args, expected) => {
    await using world = await startWorld({ config: false, files: { ".env": "DEEPSEEK_API_KEY=from-the-project\n" } });
    expect(await statusOf(world, args, env)).toMatchObject(expected);
  });
});

test("the quick check takes exactly what the schema takes", async () => {
  const provider = { name: "a", protocol: "openai", base_url: "u", model: "m", model_tiers: { x: { model: "m" } } };
  const valid = { providers: [provider], agent: { max_cost: 1 }, tools: { search: { ignore_dirs: ["a"] } } };
  const places = (value: any, path: string[] = []): string[][] =>
    typeof value === "object"
      ? [...Object.keys(value), "other"].flatMap((key) => [[...path, key], ...places(value[key], [...path, key])])
      : [];
  const schema = schemaOf(SETTINGS);
  const verdicts = new Set();
  const values = fc.constantFrom(null, "", "openai", 0, 2, true, [], {}, ["a"], [null], provider);
  const property = fc.property(fc.constantFrom(...places(valid)), values, (path, value) => {
    const changed = structuredClone(valid);
    path.slice(0, -1).reduce((inner, key) => inner[key], changed)[path.at(-1)!] = value;
    const data = JSON.parse(JSON.stringify(changed));
    const taken = Schema.decodeUnknownResult(schema)(data, { onExcessProperty: "error" })._tag === "Success";
    verdicts.add(taken);
    expect(fits(SETTINGS, data)).toBe(taken);
  });
  await check(property, { numRuns: 400 });
  expect(verdicts.size).toBe(2);
});

test("the example is valid once its comments are lifted", async () => {
  const files = { "x.yaml": repository("config.yaml").replace(/^# (?=\w+:$| )/gm, "") };
  await using world = await startWorld({ files, env: { DEEPSEEK_API_KEY: "k" } });
  expect(await statusOf(world, ["--config", "x.yaml"])).toMatchObject({ provider: "deepseek-v4" });
  expect(await statusOf(world, ["--config", "x.yaml", "--model", "haiku"])).toMatchObject({ provider: "fast" });
});

test.each(Object.entries(reference()))("%s is what `bun scripts/reference.ts` writes", (path, text) => {
  expect(repository(path).replaceAll("\r\n", "\n")).toBe(text);
});
