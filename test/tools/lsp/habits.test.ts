import { expect, test } from "bun:test";
import { rmSync } from "node:fs";
import { join } from "node:path";
import { call, together } from "../../support";
import { edit, read, use, worldOf, write } from "../steps";

const SERVER = join(import.meta.dir, "scripted-server.ts");
const diagnostics = (path = "a.toy") => use("get_diagnostics", { path });

function toyWorld(steps: any[], { habit = "usual", times = {}, files = {}, agent = {}, tag = "" } = {}) {
  const toy = {
    command: process.execPath,
    args: [SERVER, habit, tag],
    extensions: [".toy"],
    options: { toy: { a: 1 } },
  };
  const config = { language_servers: { toy }, tools: { diagnostics: times }, agent };
  return worldOf(steps, {
    config,
    files: { "a.toy": "one\ntwo\n", ...files },
    env: { DEEPSEEK_API_KEY: "sk-dummy-of-another-vendor" },
  });
}

test("five calls at once start one server, whose requests are answered, and it is gone after exit", async () => {
  const [name, tag] = ["src/[id]/订单 1.toy", crypto.randomUUID()];
  const step = together(...Array.from({ length: 5 }, () => diagnostics(name)));
  await using world = await toyWorld([step], { files: { [name]: "BAD" }, tag });
  await world.run(["--trust", "Go"]);
  expect(world.results).toEqual(Array(5).fill(`${name}\n1:1 error It is bad\n1 error, 0 warnings`));
  expect(world.read("server.log")).toBe('start without key\n[{"a":1}]\n');
  expect(Bun.spawnSync(["ps", "-Aww", "-o", "args="]).stdout.toString()).not.toContain(tag);
});

test("a batch of edits is checked once, and an error that was there before is not new", async () => {
  const batch = together(edit("a.toy", "one", "zero\none"), write("b.toy", "BAD"), write("notes.md", "BAD"));
  const steps = [diagnostics(), batch, edit("a.toy", "zero", "BAD too")];
  await using world = await toyWorld(steps, { files: { "a.toy": "one\nBAD\n" } });
  await world.run(["--trust", "Go"]);
  expect(world.results.slice(1)).toEqual([
    "Edited a.toy",
    "Created b.toy",
    "Created notes.md\nNew errors:\nb.toy\n1:1 error It is bad",
    "Edited a.toy\nNew errors:\na.toy\n1:1 error It is bad",
  ]);
});

test("while a server is slow, the old error is never shown, and the answer is unknown", async () => {
  const fix = () => (world.write({ hold: "" }), edit("a.toy", "BAD", "good"));
  const release = () => (rmSync(world.path("hold")), diagnostics());
  const times = { wait_ms: 50, timeout_ms: 1500 };
  await using world = await toyWorld([diagnostics(), fix, diagnostics(), release], {
    times,
    files: { "a.toy": "BAD" },
  });
  await world.run(["--trust", "Go"]);
  expect(world.results.slice(1)).toEqual([
    "Edited a.toy\nDiagnostics: unknown yet.",
    "SERVER_UNAVAILABLE: Diagnostics are unknown. The toy server did not answer in 1.5 s",
    "0 errors, 0 warnings",
  ]);
});

test("the edit that starts a server does not wait, and its errors come with a later request", async () => {
  await using world = await toyWorld(
    [edit("a.toy", "two", "BAD"), diagnostics("b.toy"), diagnostics("b.toy"), read("b.toy")],
    { files: { "b.toy": "" } },
  );
  await world.run(["--trust", "Go"]);
  expect(world.results[0]).toBe("Edited a.toy\nDiagnostics: unknown yet.");
  expect(world.requests.at(-1)!.text.match(/After your edits: New errors:\na\.toy\n2:1/g)).toHaveLength(1);
});

test.each([
  ["touch made", true],
  ["echo good > a.toy", false],
])("errors that come after the last request are shown to the user while they hold: %s", async (command, shown) => {
  const last = together(diagnostics("b.toy"), call("run_command", { command }), diagnostics("c.toy"));
  const steps = [edit("a.toy", "two", "BAD"), () => (rmSync(world.path("hold")), last)];
  await using world = await toyWorld(steps, { files: { "b.toy": "", "c.toy": "", hold: "" } });
  const { stderr } = await world.run(["--trust", "--max-steps", "2", "Go"]);
  expect(world.requests.map(({ text }) => text.includes("It is bad"))).toEqual([false, false]);
  expect(/last step\. New errors:\s+a\.toy\s+2:1 error It is bad/.test(stderr)).toBe(shown);
});

test("late errors arrive although every step runs a command", async () => {
  const step = (n: number) => together(diagnostics("b.toy"), call("run_command", { command: `touch made${n}` }));
  await using world = await toyWorld([edit("a.toy", "two", "BAD"), step(1), step(2)], { files: { "b.toy": "" } });
  await world.run(["--trust", "Go"]);
  expect(world.requests.at(-1)!.text.match(/After your edits: New errors:\na\.toy\n2:1/g)).toHaveLength(1);
});

test("when the last edit of a step misses, it still carries the errors of the others", async () => {
  const batch = together(edit("a.toy", "two", "BAD"), edit("a.toy", "absent", "x"));
  await using world = await toyWorld([diagnostics(), batch]);
  await world.run(["--trust", "Go"]);
  expect(world.results[2]).toMatch(/^MATCH_NOT_FOUND[^]*New errors:\na\.toy\n2:1/);
});

test("late errors that a command has mended meanwhile are dropped", async () => {
  const mend = together(
    diagnostics("b.toy"),
    diagnostics("b.toy"),
    call("run_command", { command: "echo good > a.toy" }),
  );
  const hold = () => (rmSync(world.path("hold")), mend);
  const steps = [edit("a.toy", "two", "BAD"), hold, diagnostics("b.toy"), read("b.toy")];
  await using world = await toyWorld(steps, { files: { "b.toy": "", hold: "" } });
  await world.run(["--trust", "Go"]);
  expect(world.read("a.toy")).toBe("good\n");
  expect(world.requests.at(-1)!.text).not.toContain("New errors");
});

test("a server that never answers costs a bounded wait, and edits none", async () => {
  const steps = [diagnostics(), edit("a.toy", "one", "1")];
  await using world = await toyWorld(steps, { habit: "mute", times: { timeout_ms: 100, wait_ms: 600_000 } });
  expect(await world.run(["--trust", "Go"])).toMatchObject({ exitCode: 0 });
  expect(world.results).toEqual([
    expect.stringContaining("still starting after 0.1 s"),
    "Edited a.toy\nDiagnostics: unknown yet.",
  ]);
});

test("restarts after a crash are bounded", async () => {
  const names = ["a", "b", "c", "d", "e"].map((name) => `${name}.toy`);
  const files = Object.fromEntries(names.map((name) => [name, "x"]));
  await using world = await toyWorld(
    names.map((name) => diagnostics(name)),
    { habit: "crash", files },
  );
  await world.run(["--trust", "Go"]);
  expect(world.results[4]).toContain("exit code 3. It has crashed 3 times");
  expect(world.read("server.log").match(/start/g)).toHaveLength(3);
});

test("no server starts without an edit, without trust, or with auto_check_after_write off", async () => {
  const change = [edit("a.toy", "one", "1")];
  await using reading = await toyWorld([read("a.toy"), call("run_command", { command: "true" })]);
  await using untrusted = await toyWorld([...change, diagnostics()]);
  await using off = await toyWorld(change, { agent: { auto_check_after_write: false } });
  const [, { stderr }] = await Promise.all([
    reading.run(["--trust", "Go"]),
    untrusted.run("Go"),
    off.run(["--trust", "Go"]),
  ]);
  expect([reading, untrusted, off].map((world) => world.exists("server.log"))).toEqual([false, false, false]);
  expect(stderr.match(/toy language server is off until this project is trusted/g)).toHaveLength(1);
  expect([...untrusted.results, ...off.results]).toEqual([
    "Edited a.toy",
    expect.stringContaining("unknown"),
    "Edited a.toy",
  ]);
});

test("a missing server is named once, with how to install it, and a stub on PATH counts as missing", async () => {
  const steps = [write("a.py", "a"), write("b.py", "b"), diagnostics("a.rs")];
  const files = { "a.rs": "", "bin/rust-analyzer": "#!/bin/sh\necho 'Unknown binary' >&2; exit 1" };
  await using world = await worldOf(steps, { files });
  const { stderr } = await world.run(["--trust", "Go"], { env: { PATH: `${world.path("bin")}:/nowhere` } });
  expect(stderr.match(/npm install -g pyright/g)).toHaveLength(1);
  expect(world.results.slice(0, 2)).toEqual(["Created a.py", "Created b.py"]);
  expect(world.results[2]).toMatch(/Unknown binary.*rustup component add rust-analyzer/);
});
