// Runs in a mount namespace of its own, with TMPDIR on a small tmpfs. `disks.test.ts` starts it.
import { expect } from "bun:test";
import { rmSync, statfsSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { busyWorld, eventsOf, expectResumes, expectWholeFiles, filesOf, killedAt, model, undo } from "./busy-session";
import { orphansEnded } from "./processes";
import { dice, KILLS } from "./size";

const disk = process.env.TMPDIR;
const ballast = join(disk, "ballast");
const mount = (...args: string[]) => expect(Bun.spawnSync(["mount", ...args]).stderr.toString()).toBe("");
const internalErrors = (events: any[]) => events.filter(({ error }) => error?.code === "INTERNAL_ERROR");

function fillDisk(leftBytes: number): void {
  const { bavail, bsize } = statfsSync(disk);
  writeFileSync(ballast, Buffer.alloc(Math.max(0, bavail * bsize - leftBytes)));
}

/** The disk fills up before a random step. Every other run is killed as well. */
async function fullDisk(round: number): Promise<void> {
  const roll = dice(`full ${round}`);
  let stepsLeft = roll(8);
  const fill = () => stepsLeft-- === 0 && fillDisk(roll(2) * roll(400_000));
  await using world = await busyWorld((request) => (fill(), model(request)));
  const before = filesOf(world);
  fill();
  const run = await (round % 2 ? killedAt(world, ["busy a"], roll(120), roll(20)) : world.run("busy a"));
  await orphansEnded(world);
  stepsLeft = -1;
  expectWholeFiles(world);
  expect(internalErrors(eventsOf(run))).toEqual([]);
  if (round % 2 === 0 && run.exitCode !== 0) expect(run.result.error).toMatch(/free space|no space/i);

  rmSync(ballast, { force: true });
  await expectResumes(world, run);
  if (run.stdout.includes("cannot be undone")) expect((await world.run("undo")).result.data.lost).toEqual(["."]);
  else {
    expect(await undo(world)).toMatchObject({ exitCode: 0 });
    expect(filesOf(world)).toEqual(before);
  }
  expectWholeFiles(world);
}

/** Nothing changes, each write says why it failed, and an undo that the disk refused can be run again. */
async function readOnly(round: number): Promise<void> {
  const roll = dice(`read-only ${round}`);
  await using world = await busyWorld();
  const first = filesOf(world);
  await world.run("edits b");
  const before = filesOf(world);
  mount("--bind", "-o", "ro", world.project, world.project);
  try {
    const run = await (round % 2 ? killedAt(world, ["busy a"], roll(100), roll(20)) : world.run("busy a"));
    await orphansEnded(world);
    const writes = eventsOf(run).filter(({ type, tool }) => type === "tool_result" && /^(write|edit)_/.test(tool));
    for (const { error } of writes) expect(error.message).toMatch(/read-only/i);
    expect(internalErrors(eventsOf(run))).toEqual([]);
    await expectResumes(world, run);
    expect((await world.run("undo")).exitCode).toBe(1);
    expect(filesOf(world)).toEqual(before);
  } finally {
    Bun.spawnSync(["umount", "--lazy", world.project]);
  }
  expect(await undo(world)).toMatchObject({ exitCode: 0 });
  expect(filesOf(world)).toEqual(first);
}

mount("-t", "tmpfs", "-o", "size=12m", "tmpfs", disk);
const scenario = { full: fullDisk, "read-only": readOnly }[process.argv[2]];
for (let round = 0; round < KILLS; round++) {
  await scenario(round).catch((cause) => Promise.reject(new Error(`In round ${round}`, { cause })));
}
console.log(`${KILLS} rounds passed`);
