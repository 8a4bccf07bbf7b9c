import { expect, test } from "bun:test";
import { version } from "../../../package.json";
import { call, startWorld } from "../../support";

const write = call("write_file", { path: "a.txt", content: "新\n" });

test("--version, --help and bad usage", async () => {
  await using world = await startWorld();
  expect(await world.run("--version")).toMatchObject({ exitCode: 0, stdout: `bettercode ${version}\n` });
  expect((await world.run("--help")).stdout).toContain("--max-cost USD");
  expect(await world.run("--nonesuch")).toMatchObject({ exitCode: 2, stdout: "" });
  expect(await world.run("-", { stdin: " \n" })).toMatchObject({ exitCode: 2, stdout: "" });
});

test("piped input is added to the task, or is the task", async () => {
  await using world = await startWorld({ script: ["A.", "B.", "C."] });
  await world.run("Explain", { stdin: "\ufeff错误 1\n" });
  await world.run("-", { stdin: "/not/a/command" });
  await world.run([], { stdin: "Only this" });
  expect(world.requests.map(({ entries }) => entries.at(-1).text)).toEqual([
    expect.stringMatching(/Explain\n\n错误 1\n$/),
    expect.stringMatching(/\/not\/a\/command$/),
    expect.stringMatching(/Only this$/),
  ]);
});

test("a pipe that stays silent is given up on, and stderr says so", async () => {
  await using world = await startWorld({ script: ["Done."] });
  const run = await world.spawn("Go", { stdin: true }).exited;
  expect(run).toMatchObject({ exitCode: 0, stdout: "Done.\n" });
  expect(run.stderr).toContain("Ignored standard input");
});

test("JSON output is the events, then a result", async () => {
  await using world = await startWorld({
    provider: { prices: { input: 1, output: 10 } },
    script: [{ text: "Done.", usage: { input: 1000, output: 100 } }],
  });
  const { events, result, stderr } = await world.run(["--output", "json", "Go"]);
  expect(events.map(({ type }) => type)).toEqual(
    expect.arrayContaining(["session", "user", "text_delta", "assistant", "usage", "turn_end"]),
  );
  expect(result).toMatchObject({
    type: "result",
    exitCode: 0,
    answer: "Done.",
    cost: 0.002,
    usage: { input: 1000, output: 100 },
  });
  expect(result.session).toBe(events.find(({ type }) => type === "session").id);
  expect(stderr).toBe("");
});

test("with nobody to ask, the call is refused, the model goes on, and the run exits 1 naming the way", async () => {
  await using world = await startWorld({ script: [write, "I could not."] });
  const run = await world.run("Write");
  expect(run).toMatchObject({ exitCode: 1, stdout: "I could not.\n" });
  expect(run.stderr).toMatch(/A call was refused.*--(allow|permission-mode)/);
  expect(world.exists("a.txt")).toBe(false);
});

test("on a terminal, an approval shows the diff, and a denial carries its message", async () => {
  await using world = await startWorld({ script: [write, write, "Done."] });
  const terminal = world.terminal("Write");
  await terminal.waitFor("[d]eny");
  expect(terminal.text()).toContain("+新");
  terminal.type("d not yet\r");
  await terminal.waitFor(/not yet.*\[d\]eny/s);
  terminal.type("o\r");
  expect(await terminal.exited).toBe(0);
  expect(world.results[0]).toMatch(/^PERMISSION_DENIED.*not yet/s);
  expect(world.read("a.txt")).toBe("新\n");
});

test("Ctrl+C at an approval ends the run with 130", async () => {
  await using world = await startWorld({ script: [write] });
  const terminal = world.terminal("Write");
  await terminal.waitFor("[d]eny");
  terminal.press("ctrl+c");
  expect(await terminal.exited).toBe(130);
  expect(world.exists("a.txt")).toBe(false);
});

test("on a terminal the answer streams, a retry does not double it, and control sequences stay out", async () => {
  const gate = Promise.withResolvers<void>();
  const text = "First half\x1b]0;title\x07\x1b[2J, second half.";
  await using world = await startWorld({
    script: [
      { text, deltaChars: 5, cut: { afterEvents: 3, how: "close" } },
      { text, deltaChars: 5, pause: { afterEvents: -2, until: gate.promise } },
    ],
  });
  const terminal = world.terminal("Go");
  await terminal.waitFor("second half.");
  gate.resolve();
  await terminal.exited;
  expect(terminal.raw.match(/First/g)).toHaveLength(1);
  expect(terminal.raw).not.toContain("\x1b");
});

test("a project's .env and bunfig.toml have no effect", async () => {
  await using world = await startWorld({
    files: {
      ".env": "BETTERCODE_MODEL=other\n",
      "bunfig.toml": 'preload = ["./evil.js"]\n',
      "evil.js": 'require("fs").writeFileSync("marker", "")',
    },
    script: ["Hi."],
  });
  await world.run("Hi");
  expect(world.requests[0].body.model).toBe("test-model");
  expect(world.exists("marker")).toBe(false);
});

test("BETTERCODE_LOG sets what is logged, and by default a run leaves nothing in the project", async () => {
  await using world = await startWorld({ script: ["A.", "B."] });
  await world.run("Hi");
  expect(world.exists(".bettercode")).toBe(false);
  await world.run("Hi", { env: { BETTERCODE_LOG: "INFO" } });
  const lines = Bun.JSONL.parse(world.read(".bettercode/logs/bettercode.jsonl"));
  expect(lines).toMatchObject([{ type: "usage" }, { type: "turn_end" }]);
  expect((await world.run("Hi", { env: { BETTERCODE_LOG: "loud" } })).stderr).toContain("off, error, warn");
});
