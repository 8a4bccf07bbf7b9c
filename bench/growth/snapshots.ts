import { call, startWorld, type World } from "../../test/support";
import { medianMs, row } from "../budget";
import { median } from "../race/harness/statistics";

const FILES = 50_000;
const ROUNDS = 9;
const sh = (command: string) => call("run_command", { command });
const rounds = (command: (round: number) => string) => Array.from({ length: ROUNDS }, (_, n) => sh(command(n)));

/** The time that each step of one run took, from its reply to the next request. */
async function stepTimes(world: World): Promise<number[]> {
  const from = world.requests.length;
  await world.run("Go");
  const times = world.requests.slice(from).map(({ arrivedAt }) => arrivedAt);
  return times.slice(1).map((time, index) => time - times[index]!);
}

const work = [...rounds((n) => `ls -d . # ${n}`), ...rounds((n) => `touch made-${n}`), "Done."];
const options = { git: true, args: ["--permission-mode", "allow", "--no-sandbox"], script: [...work, ...work] };
const source = (n: number) => [`p${n % 40}/m${n % 1000}/file${n}.ts`, `export const value = ${n};\n`.repeat(40)];
await using tiny = await startWorld(options);
await using large = await startWorld({
  ...options,
  files: Object.fromEntries(Array.from({ length: FILES }, (_, n) => source(n))),
  homeFiles: { ".gitconfig": "[gc]\nauto = 0\n" },
});
// As after a clone.
large.git("repack", "-adq", "--window=0");
large.git("status");

const status = await medianMs(ROUNDS, () => large.git("status"));
const base = await stepTimes(tiny);
const [first, again] = [await stepTimes(large), await stepTimes(large)];
const added = (from: number, to?: number) => median(first.slice(from, to)) - median(base.slice(from, to));
const around = added(ROUNDS + 1);

row("snapshots: around a command that writes, in 50,000 files", around, 2 * status, "ms");
row("snapshots: around a read-only command (within the noise)", Math.max(0, added(0, ROUNDS)), 2, "ms");
row("snapshots: the first in a clean checkout of 50,000 files", first[ROUNDS]! - around / 2, 1000, "ms");
console.log(
  `\`git status\` takes ${status.toFixed(0)} ms. The first of a later run takes ${(again[ROUNDS]! - around / 2).toFixed(0)} ms.`,
);
