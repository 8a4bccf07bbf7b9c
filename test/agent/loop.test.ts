import { describe, expect, test } from "bun:test";
import { call, PROTOCOLS, startWorld, together } from "../support";

const ALLOW = ["--permission-mode", "allow"];
const missing = (n: number) => call("read_file", { path: `missing-${n}.txt` });

describe.each(PROTOCOLS)("%s", (protocol) => {
  test("a task is searched, read, edited, run and answered", async () => {
    await using world = await startWorld({
      protocol,
      args: ALLOW,
      files: { "src/总计.js": "const sum = a - b;\n", "test.sh": "grep -q 'a + b' src/总计.js && echo passed\n" },
      script: [
        call("search_code", { pattern: "sum" }, { text: "Looking." }),
        call("read_file", { path: "src/总计.js" }),
        call("edit_file", { path: "src/总计.js", old_text: "a - b", new_text: "a + b" }),
        call("run_command", { command: "sh test.sh" }),
        "Fixed.",
      ],
    });
    const run = await world.run("Fix the sum");
    expect(run).toMatchObject({ exitCode: 0, stdout: "Fixed.\n" });
    expect(run.stderr).toContain("Looking.");
    expect(run.stderr).toContain("edit_file(src/总计.js)");
    expect(world.results.at(-1)).toBe("passed");
  });
});

test("the first request stays within 950 tokens, and within 500 with --minimal", async () => {
  await using world = await startWorld({ git: true, files: { "package.json": { name: "a" } }, script: ["Hi.", "Hi."] });
  await world.run("Say hello.");
  await world.run(["--minimal", "Say hello."]);
  const [usual, minimal] = world.requests;
  expect(usual.tools.map(({ name }) => name).sort()).toEqual(
    "agent edit_file find_files load_skill read_file run_command search_code use_tool write_file".split(" "),
  );
  expect(minimal.tools.map(({ name }) => name)).toEqual(["run_command", "use_tool"]);
  expect(usual.inputTokens).toBeLessThanOrEqual(950);
  expect(minimal.inputTokens).toBeLessThanOrEqual(500);
});

test("--max-steps ends the turn with exit 1, and the session can go on", async () => {
  await using world = await startWorld({ script: [missing(1), missing(2), "Done."] });
  const run = await world.run(["--max-steps", "2", "Go"]);
  expect(run.exitCode).toBe(1);
  expect(run.stderr).toContain("limit of 2 steps");
  expect(await world.run(["-c", "Go on"])).toMatchObject({ exitCode: 0, stdout: "Done.\n" });
});

test("--max-cost stops before the request that follows the limit", async () => {
  const usage = { input: 600_000, output: 0 };
  await using world = await startWorld({
    provider: { prices: { input: 1, output: 1 }, context_window: 5_000_000 },
    script: [1, 2].map((n) => ({ ...missing(n), usage })),
  });
  const { result } = await world.run(["--max-cost", "1", "--output", "json", "Go"]);
  expect(result).toMatchObject({ exitCode: 1, reason: "max_cost", cost: 1.2 });
});

test("--max-cost is never silently void for a model with no known price", async () => {
  await using world = await startWorld({ script: [missing(1)] });
  const run = await world.run(["--max-cost", "1", "Go"]);
  expect(run.exitCode).toBe(1);
  expect(run.stderr).toContain("price is unknown");
});

test("the sixth tool error in a row ends the turn", async () => {
  await using world = await startWorld({ script: [1, 2, 3, 4, 5, 6].map(missing) });
  expect((await world.run(["--output", "json", "Go"])).result).toMatchObject({ exitCode: 1, reason: "tool_errors" });
});

test("failing commands, and one step of many errors, do not end the turn", async () => {
  const commands = [1, 2, 3, 4, 5, 6, 7].map((code) => call("run_command", { command: `exit ${code}` }));
  const batch = together(...[1, 2, 3, 4, 5, 6, 7].map(missing));
  await using world = await startWorld({ args: ALLOW, script: [...commands, batch, "Done."] });
  expect((await world.run("Go")).exitCode).toBe(0);
});

test.each([
  ["one call", ["a", "a", "a", "a", "a"]],
  ["two calls in turn", ["a", "b", "a", "b", "a", "b", "a", "b", "a", "b"]],
])("repeating %s brings advice, and then the end", async (_, names) => {
  await using world = await startWorld({ script: names.map((pattern) => call("find_files", { pattern })) });
  const { result } = await world.run(["--output", "json", "Go"]);
  expect(result).toMatchObject({ exitCode: 1, reason: "repeated_calls" });
  expect(world.requests.at(-1).text).toContain("same result 3 times");
});

test("the same check after each new edit is no repeat", async () => {
  const steps = [1, 2, 3, 4, 5, 6].flatMap((n) => [
    call("write_file", { path: `${n}.txt`, content: "x" }),
    call("run_command", { command: "false" }),
  ]);
  await using world = await startWorld({ args: ALLOW, script: [...steps, "Done."] });
  expect((await world.run("Go")).exitCode).toBe(0);
  expect(world.requests.at(-1).text).not.toContain("same result");
});

test("an answer that the output limit cut is continued and joined", async () => {
  await using world = await startWorld({ script: [{ text: "One, t", truncated: true }, "wo."] });
  expect(await world.run("Count")).toMatchObject({ exitCode: 0, stdout: "One, two.\n" });
});
