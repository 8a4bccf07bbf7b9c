import { expect, test } from "bun:test";
import { call, startWorld } from "../../support";
import { sh, worldThatRuns } from "../../tools/shell/support";

const write = (path: string, content: string) => call("write_file", { path, content });
const files = { "check.sh": "#!/bin/sh\ncat value; grep -q right value" };

test("a turn that changed nothing has no receipt", async () => {
  await using world = await worldThatRuns(["ls"], { files });
  expect((await world.run("Go")).stderr).not.toContain("Receipt");
});

test("the model's word does not count as a check", async () => {
  await using world = await startWorld({
    script: [write("a.txt", "1\n2\n"), sh("echo npm test passed"), "All tests pass."],
    args: ["--permission-mode", "allow"],
  });
  const { stdout, stderr } = await world.run("Go");
  expect(stdout).toBe("All tests pass.\n");
  expect(stderr).toMatch(/Receipt: 1 file, \+2 -0, cost unknown\s+Changed: a.txt \(added\)\s+Not checked: no test/);
});

test("the JSON result holds the changes, each check's end, and what changed afterwards", async () => {
  await using world = await worldThatRuns(
    [
      "./check.sh",
      "echo right > value; rm test/old.js; sed -i s/^test/test.skip/ test/a.js",
      "./check.sh",
      "./check.sh | tail -1",
      write("late.txt", "x\n"),
    ],
    {
      files: { ...files, value: "wrong\n", "test/old.js": "test('old', f)\n", "test/a.js": "test('a', f)\n" },
      provider: { prices: { input: 1, output: 1 } },
    },
  );
  const { result } = await world.run(["--output", "json", "Go"]);
  expect(result.receipt).toMatchObject({
    checks: [
      { command: "./check.sh", outcome: "passed", runs: 2 },
      { command: "./check.sh | tail -1", outcome: "unknown" },
    ],
    unchecked: ["late.txt"],
    testsRemoved: ["test/old.js: old"],
    testsSkipped: ["test/a.js: test.skip('a', f)"],
    cost: result.cost,
  });
  expect(result.cost).toBeGreaterThan(0);
  expect(result.receipt.files.toSorted((a: any, b: any) => a.path.localeCompare(b.path))).toEqual([
    { path: "late.txt", change: "added", lines: { added: 1, removed: 0 } },
    { path: "test/a.js", change: "modified", lines: { added: 1, removed: 1 } },
    { path: "test/old.js", change: "deleted", lines: { added: 0, removed: 1 } },
    { path: "value", change: "modified", lines: { added: 1, removed: 1 } },
  ]);
});

test("what a command changes after its own check is not checked", async () => {
  await using world = await worldThatRuns(["echo right > value; ./check.sh", "./check.sh && touch late"], { files });
  expect((await world.run(["--output", "json", "Go"])).result.receipt.unchecked).toEqual(["late"]);
});

test("a check is marked when files changed after it, although another check followed", async () => {
  const steps = [write("value", "right"), "./check.sh", write("value", "wrong"), "sh lint.sh"];
  await using world = await worldThatRuns(steps, { files: { ...files, "lint.sh": "" } });
  expect((await world.run("Go")).stderr).toMatch(/Passed: sh lint.sh\s+Passed, before the last change: .\/check.sh/);
});

test("what a build leaves in ignored folders is named, and not counted", async () => {
  const steps = [write("out/own", "1\n"), write("value", "right"), "./check.sh", "seq 9 | tee out/a > out/b"];
  await using world = await worldThatRuns(steps, { files: { ...files, ".gitignore": "out" }, git: true });
  expect((await world.run("Go")).stderr).toMatch(
    /Receipt: 2 files, \+2 -0.*\s+Changed: .*\nChanged, and ignored by git: out\/ \(2 files\)\s+Passed: .\/check.sh\n$/,
  );
});

test("a check in the background counts once it has ended, also if the model does not ask", async () => {
  const script = [
    write("value", "right"),
    sh("./check.sh", { background: true }),
    async () => (await running.waitFor('"job_end"'), "Done."),
  ];
  await using world = await startWorld({ files, script, args: ["--permission-mode", "allow"] });
  const running: ReturnType<typeof world.spawn> = world.spawn(["--output", "json", "Go"]);
  const { result } = await running.exited;
  expect(result.receipt).toMatchObject({ checks: [{ command: "./check.sh", outcome: "passed" }], unchecked: [] });
});

test("a later turn gets neither the earlier one's receipt nor its checks", async () => {
  await using world = await startWorld({
    files,
    script: [write("value", "right"), sh("./check.sh"), "One.", "Two.", write("b", ""), "Three."],
    args: ["--permission-mode", "allow", "--output", "json"],
  });
  expect((await world.run("One")).result.receipt.checks).toHaveLength(1);
  expect((await world.run(["-c", "Two"])).result.receipt).toBeUndefined();
  expect((await world.run(["-c", "Three"])).result.receipt).toMatchObject({ checks: [], unchecked: ["b"] });
});

test("--verify sends a failure back to the model, and is on the receipt", async () => {
  await using world = await startWorld({
    files,
    script: [write("value", "wrong"), "Done.", write("value", "right"), "Now done."],
    args: ["--permission-mode", "allow"],
  });
  const { exitCode, stdout, stderr } = await world.run(["--verify", "./check.sh", "Go"]);
  expect(world.requests[2].entries.at(-1)!.text).toMatch(/`.\/check.sh` failed \(exit 1\).*\nwrong/);
  expect([exitCode, stdout]).toEqual([0, "Now done.\n"]);
  expect(stderr).toContain("Passed: ./check.sh (last of 2 runs)");
  expect(stderr).not.toContain("Not checked");
});

test("agent.verify gives up after three returns, and decides the exit status", async () => {
  await using world = await startWorld({ script: () => "Done.", config: { agent: { verify: "echo why; exit 3" } } });
  const { exitCode, stderr } = await world.run("Go");
  expect([exitCode, world.requests.length]).toEqual([1, 4]);
  expect(stderr).toContain("Not verified: `echo why; exit 3` failed (exit 3), 4 times.\nwhy");
});

test("an untrusted project's agent.verify does not run", async () => {
  await using world = await startWorld({
    script: ["Done."],
    files: { ".bettercode/config.yaml": { agent: { verify: "touch ran" } } },
  });
  await world.run("Go");
  expect(world.exists("ran")).toBe(false);
});

test("an ignored file that a command deleted is named as deleted", async () => {
  await using world = await worldThatRuns(["rm notes"], { files: { notes: "mine", ".gitignore": "notes" }, git: true });
  expect((await world.run("Go")).stderr).toContain("Deleted, and ignored by git: notes\n");
});
