import { expect, test } from "bun:test";
import { statSync } from "node:fs";
import { DUMMY_KEY, startWorld } from "../../support";
import { isRunning, job, resultsOf, sh, worldThatRuns } from "./support";

const STUBBORN = `#!/bin/bash
bash -c 'trap "" TERM; echo $$ >> pids; sleep 300' &
setsid bash -c 'trap "" TERM; echo $$ >> pids; sleep 300' &
timeout 300 bash -c 'trap "" TERM; echo $$ >> pids; sleep 300' &
until [ "$(cat pids | wc -l)" = 3 ]; do sleep 0.01; done 2>/dev/null
echo so far
wait`;

test("both streams arrive in order, also by name, with the exit code", async () => {
  await using world = await worldThatRuns([
    "echo 1; echo 2 >&2; echo 3 > /dev/stderr; echo 4 | tee /dev/stdout; exit 3",
    "true",
  ]);
  const { events, exitCode } = await world.run(["--output", "json", "Go"]);
  expect(world.results).toEqual(["1\n2\n3\n4\n4\n[exit 3]", "[exit 0]"]);
  expect(events.filter(({ type }) => type === "tool_result")).toMatchObject([
    { ok: false, metadata: { exitCode: 3 } },
    { ok: true, metadata: { exitCode: 0, command: "true" } },
  ]);
  expect(exitCode).toBe(0);
});

test("a command ends with its shell, and what it leaves running lasts until we exit", async () => {
  await using world = await worldThatRuns([
    "sleep 300 & echo $! > pid; echo up",
    "while :; do echo tick; sleep 0.02; done & echo up",
    "kill -0 $(cat pid) && echo alive",
  ]);
  await world.run("Go");
  expect(world.results[0]).toStartWith("up\n[exit 0]\n[Left running as job 1.");
  expect(world.results[1]).toMatch(/up\n[^]*\[exit 0]/);
  expect(world.results[2]).toBe("alive");
  expect(isRunning(world.read("pid"))).toBe(false);
});

test("what has left the group is still ours, and what has ended is no job", async () => {
  await using world = await worldThatRuns([
    "timeout 300 sleep 300 &> /dev/null & echo $! > pid",
    "cat <(echo a) <(echo b)",
  ]);
  await world.run("Go");
  expect(world.results).toEqual([expect.stringContaining("as job 1"), "a\nb"]);
  expect(isRunning(world.read("pid"))).toBe(false);
});

test("nothing waits for input, an editor, a pager or the terminal", async () => {
  const commit = "git -c user.name=a -c user.email=a@example.com commit --allow-empty";
  await using world = await worldThatRuns(["cat", commit, "read -s secret < /dev/tty", "git -p log --format=%s"], {
    git: true,
    env: { EDITOR: "sleep 300;", PAGER: "sleep 300;" },
  });
  await world.terminal("Go").exited;
  expect(world.results).toEqual([
    "[exit 0]",
    expect.stringContaining("empty commit message"),
    expect.stringMatching(/\/dev\/tty: .*\n\[exit 1]$/),
    "Start",
  ]);
});

test("a time-out leaves no process, and keeps the output so far", async () => {
  const alive = "for p in $(cat pids); do grep -sv ') Z ' /proc/$p/stat; done; wc -l < pids";
  const results = await resultsOf([sh("./stubborn", { timeout_s: 1 }), alive], { files: { stubborn: STUBBORN } });
  expect(results).toEqual(["TIMEOUT: Stopped after 1 s.\nso far", "3"]);
});

test("an interruption does the same, after progress was shown", async () => {
  await using world = await worldThatRuns(["./stubborn"], { files: { stubborn: STUBBORN } });
  const run = world.spawn(["--output", "json", "Go"]);
  await run.waitFor('"tail":"so far"');
  run.kill("SIGINT");
  const { events, exitCode } = await run.exited;
  expect(exitCode).toBe(130);
  expect(events.find(({ type }) => type === "tool_result")).toMatchObject({
    output: "so far",
    error: { code: "CANCELLED" },
  });
  expect(world.read("pids").trim().split("\n").map(isRunning)).toEqual([false, false, false]);
});

test("endless output keeps its head and tail, whole characters and a bounded file", async () => {
  await using world = await worldThatRuns([
    "echo first; yes 好 | tr -d '\\n' | head -c 30000000; echo last",
    sh("cat /dev/urandom", { timeout_s: 0.3 }),
    sh("yes 好", { background: true }),
    job({ id: 1, action: "wait", timeout_s: 0.2 }),
  ]);
  await world.run("Go");
  const [text, binary, , flood] = world.results;
  expect(text).toMatch(/^first\n好+\n\[\d+ characters left out; full output: \S+]\n好+last$/);
  expect(binary).toStartWith("TIMEOUT");
  expect(flood).toMatch(/^好\n\[that line \d+ times]\n[^\ufffd]*\[running]$/);
  for (const result of [text, binary, flood]) {
    expect(result.length).toBeLessThan(13_000);
    expect(statSync(world.path(/full output: (\S+)]/.exec(result)![1])).size).toBeLessThan(2_000_000);
  }
  expect(world.read(/full output: (\S+)]/.exec(text)![1])).toMatch(/^first\n好+\n\[\d+ bytes dropped]\n好+last\n$/);
});

test("progress bars, colours and repeats collapse, and the saved output keeps them", async () => {
  const noisy =
    "for i in $(seq 100); do printf '\\r%s%%' $i; done; echo; yes retry | head -50; printf '\\e[31mred\\e[0m\\n'";
  await using world = await worldThatRuns([noisy]);
  await world.run("Go");
  const [, path] = /^100%\nretry\n\[that line 50 times]\nred\n\[condensed; full output: (\S+)]$/.exec(
    world.results[0],
  )!;
  expect(world.read(path)).toMatch(/^\r1%\r2%[^]*\n(retry\n){50}\x1b\[31mred/);
});

test("long output survives a deleted state folder, and one that cannot be made", async () => {
  const results = await resultsOf(
    ["seq 20000", "rm -r .bettercode; seq 20000", "rm -r .bettercode; touch .bettercode; seq 20000"],
    {
      args: ["--allow", "run_command"],
    },
  );
  expect(results[1]).toBe(results[0]);
  expect(results[0]).toMatch(/^1\n2\n[^]*full output: \.bettercode\/context\/[^]*\n20000$/);
  expect(results[2]).toMatch(/^1\n2\n[^]*not saved[^]*\n20000$/);
});

test("commands get neither the project's .env nor a provider key", async () => {
  const results = await resultsOf(["printenv SHOP_DB RELAY OPENAI_API_KEY KEPT"], {
    files: { ".env": "SHOP_DB=live\n" },
    env: { RELAY: `Bearer ${DUMMY_KEY}`, OPENAI_API_KEY: "sk-another-dummy", KEPT: "kept" },
  });
  expect(results).toEqual(["kept\n[exit 1]"]);
});

test("every command starts in the project root", async () => {
  await using world = await worldThatRuns(["cd out", "rm -r out", "pwd"], { files: { "out/a": "" } });
  await world.run("Go");
  expect(world.results[2]).toBe(world.project);
});

test("where the system speaks GBK, GBK and UTF-8 both arrive as text", async () => {
  const both = "printf '\\xb9\\xb9\\xbd\\xa8\\xcd\\xea\\xb3\\xc9\\n'; echo 构建完成";
  expect(await resultsOf([both], { env: { LANG: "zh_CN.GBK" } })).toEqual(["构建完成\n构建完成"]);
});

test("--no-shell leaves no way to run a command", async () => {
  await using world = await startWorld({ script: [sh("touch made"), "Done."] });
  await world.run(["--no-shell", "--permission-mode", "allow", "Go"]);
  expect(JSON.stringify(world.requests[0].tools)).not.toContain("run_command");
  expect(world.exists("made")).toBe(false);
});
