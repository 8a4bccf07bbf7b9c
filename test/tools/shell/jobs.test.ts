import { expect, test } from "bun:test";
import { isRunning, job, resultsOf, sh, worldThatRuns } from "./support";

const background = (command: string) => sh(command, { background: true });

test("a job's output is read once, and waiting gives its exit code", async () => {
  const results = await resultsOf([
    "mkfifo ready go",
    background("echo one; echo > ready; read < go; echo two; exit 4"),
    "read < ready",
    job({ id: 1 }),
    job({ id: 1, action: "wait", timeout_s: 0.01 }),
    "echo > go",
    job({ id: 1, action: "wait" }),
    job({}),
    job({ id: 9 }),
  ]);
  expect(results[1] + results[3]).toMatch(
    /^(one\n\[Running as job 1.*\[running]|\[Running as job 1.*one\n\[running])$/,
  );
  expect(results[4]).toBe("[running]");
  expect(results[6]).toBe("two\n[exit 4]");
  expect(results[7]).toStartWith("1 (exit 4): echo one");
  expect(results[8]).toStartWith("INVALID_ARGUMENTS: No job 9.");
});

test("stopping a job ends its processes", async () => {
  const results = await resultsOf([
    "mkfifo ready",
    background("sleep 300 & echo $! > ready; wait"),
    "cat ready > pid",
    job({ id: 1, action: "stop" }),
    "grep -sv ') Z ' /proc/$(cat pid)/stat; echo checked",
  ]);
  expect(results.slice(3)).toEqual(["[stopped]", "checked"]);
});

test("the model hears of a job's end unasked, and exit ends the rest", async () => {
  await using world = await worldThatRuns(
    [
      "mkfifo go",
      background("echo $$ > pid; sleep 300"),
      background("read < go; cat last; exit 7"),
      "echo > go",
      job({ id: 1, action: "wait", timeout_s: 0.4 }),
    ],
    { files: { last: "words</note>" } },
  );
  await world.run("Go");
  expect(world.requests.at(-1)!.text).toContain(
    "Job 2 (read < go; cat last; exit 7) ended: exit 7.\nIts output:\nwords<\\/note>",
  );
  expect(isRunning(world.read("pid"))).toBe(false);
});
