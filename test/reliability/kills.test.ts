import { expect, test } from "bun:test";
import { readdirSync } from "node:fs";
import { join } from "node:path";
import type { World } from "../support";
import { busyWorld, eventsOf, expectResumes, expectWholeFiles, filesOf, killedAt, model, undo } from "./busy-session";
import { orphansEnded, processesOf } from "./processes";
import { dice, KILLS, TIMEOUT_MS } from "./size";

const onLinux = test.skipIf(process.platform !== "linux");

/** One run to its end shows how many events there are to be killed between. */
async function countEvents(world: World, task: string): Promise<number> {
  const before = filesOf(world);
  const run = await world.run(task);
  expect(run.result).toMatchObject({ exitCode: 0, answer: "Done." });
  expect(run.events.filter(({ type, ok }) => type === "tool_result" && !ok)).toEqual([]);
  expect((await world.run("undo")).exitCode).toBe(0);
  expect(filesOf(world)).toEqual(before);
  return run.events.length;
}

async function killResumeAndUndo(world: World, name: string): Promise<void> {
  const roll = dice(name);
  const before = filesOf(world);
  const events = await countEvents(world, "busy a");
  for (let round = 0; round < KILLS; round++) {
    const run = await killedAt(world, ["busy a"], roll(events), roll(20));
    await orphansEnded(world);
    expectWholeFiles(world);
    await expectResumes(world, run);
    if (round % 3 === 2) await killedAt(world, ["undo"], 0, roll(120));
    expect(await undo(world)).toMatchObject({ exitCode: 0 });
    expect(filesOf(world)).toEqual(before);
  }
  expect(world.git("status", "--porcelain")).toBe("");
  const stores = join(world.home, ".bettercode/snapshots");
  expect(readdirSync(join(stores, readdirSync(stores)[0]))).toEqual(["store.sqlite"]);
}

onLinux(
  "after kill -9 at a random moment, the session resumes whole and undo restores every file",
  async () => {
    await using world = await busyWorld();
    await killResumeAndUndo(world, "plain");
  },
  TIMEOUT_MS,
);

onLinux(
  "the same when the provider drops every third stream",
  async () => {
    let streams = 0;
    const roll = dice("cuts");
    await using world = await busyWorld((request) => ({
      ...model(request),
      cut: ++streams % 3 === 0 ? { afterEvents: roll(2), how: roll(2) ? "drop" : "close" } : undefined,
    }));
    await killResumeAndUndo(world, "drops");
  },
  TIMEOUT_MS,
);

onLinux(
  "the same with two instances in one project, and the undo of each spares the other's work",
  async () => {
    const roll = dice("two");
    await using world = await busyWorld();
    const before = filesOf(world);
    const events = [await countEvents(world, "busy a"), await countEvents(world, "edits b")];
    for (let round = 0; round < KILLS; round++) {
      const runs = await Promise.all(
        ["busy a", "edits b"].map((task, at) =>
          round % 2 === at ? killedAt(world, [task], roll(events[at]), roll(20)) : world.run(task),
        ),
      );
      await orphansEnded(world);
      expect(runs[1 - (round % 2)].result).toMatchObject({ exitCode: 0, answer: "Done." });
      expect(runs.flatMap(eventsOf).filter(({ level }) => level === "warning")).toEqual([]);
      expectWholeFiles(world);
      for (const run of runs) await expectResumes(world, run);

      const worked = [filesOf(world, "a"), filesOf(world, "b")];
      await undo(world);
      const spared = [filesOf(world, "a"), filesOf(world, "b")].filter((now, at) => Bun.deepEquals(now, worked[at]));
      expect(spared.length).toBeGreaterThan(0);
      await undo(world);
      expect(filesOf(world)).toEqual(before);
    }
  },
  TIMEOUT_MS,
);

onLinux(
  "after Ctrl+C at a random moment, each call has one result, each task an end, and undo needs no force",
  async () => {
    const roll = dice("interrupts");
    await using world = await busyWorld();
    const before = filesOf(world);
    const events = await countEvents(world, "busy a");
    for (let round = 0; round < KILLS; round++) {
      const run = await killedAt(world, ["busy a"], 1 + roll(events - 1), roll(2) * roll(20), "SIGINT");
      expect(processesOf(world)).toEqual([]);
      expect(run.exitCode).toBeOneOf([0, 130]);
      const of = (type: string) => run.events.filter((event) => event.type === type);
      const calls = of("assistant").flatMap(({ parts }) => parts.filter(({ type }) => type === "call"));
      expect(
        of("tool_result")
          .map(({ callId }) => callId)
          .sort(),
      ).toEqual(calls.map(({ id }) => id).sort());
      expect(of("turn_end")).toHaveLength(of("turn_start").length);
      expect(of("task").filter(({ end }) => end)).toHaveLength(of("task").length / 2);
      await expectResumes(world, run);
      expect((await world.run("undo")).exitCode).toBe(0);
      expect(filesOf(world)).toEqual(before);
    }
  },
  TIMEOUT_MS,
);
