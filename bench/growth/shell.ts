import { readFileSync, symlinkSync } from "node:fs";
import { call, startWorld, type WorldOptions } from "../../test/support";
import { row } from "../budget";
import { median } from "../race/harness/statistics";

const ALLOW = ["--permission-mode", "allow"];
const COMMANDS = 60;
const ROUNDS = 5;

/** How much the executable's peak RSS, in MB, grows during a command. */
async function growthDuring(command: string): Promise<number> {
  const peaks: number[] = [];
  let pid = 0;
  const measured = (reply: string | ReturnType<typeof call>) => () => {
    peaks.push(Number(/VmHWM:\s*(\d+)/.exec(readFileSync(`/proc/${pid}/status`, "utf8"))![1]) / 1024);
    return reply;
  };
  const script = [
    call("run_command", { command: "echo warm" }),
    measured(call("run_command", { command })),
    measured("Done."),
  ];
  await using world = await startWorld({ script, args: ALLOW });
  const run = world.spawn("Go");
  pid = run.child.pid;
  await run.exited;
  if (!world.results[1]?.includes("full output")) throw new Error(`It did not run: ${world.results[1]}`);
  return peaks[1]! - peaks[0]!;
}

/** The median time from one request to the next, when each step runs an `echo`. */
async function stepMs(args: string[], withoutBubblewrap = false): Promise<number> {
  const times: number[] = [];
  const script: WorldOptions["script"] = () =>
    times.push(performance.now()) > COMMANDS ? "Done." : call("run_command", { command: `echo ${times.length}` });
  await using world = await startWorld({
    script,
    args: [...ALLOW, ...args],
    git: true,
    homeFiles: { "bin/.keep": "" },
  });
  symlinkSync(Bun.which("bash")!, `${world.home}/bin/bash`);
  await world.run("Go", withoutBubblewrap ? { env: { PATH: `${world.home}/bin` } } : {});
  if (world.results.at(-1) !== `${COMMANDS}`) throw new Error(`It did not run: ${world.results.at(-1)}`);
  return median(times.slice(1).map((time, index) => time - times[index]!));
}

row("tools: RSS growth, a command prints 1 GB of lines", await growthDuring("seq 200000000 | head -c 1G"), 30, "MB");
row("tools: RSS growth, a command prints 1 GB of one short line", await growthDuring("yes 好 | head -c 1G"), 30, "MB");
row(
  "tools: RSS growth, a command prints 1 GB of random bytes",
  await growthDuring("head -c 1G /dev/urandom"),
  30,
  "MB",
);

// The three take turns, since the machine's speed drifts by more than the budget.
const added = { bubblewrap: [] as number[], Landlock: [] as number[] };
for (let round = 0; round < ROUNDS; round++) {
  const bare = await stepMs(["--no-sandbox"]);
  added.bubblewrap.push((await stepMs([])) - bare);
  added.Landlock.push((await stepMs([], true)) - bare);
}
for (const [name, times] of Object.entries(added)) {
  row(`sandbox: added to each command, ${name}`, median(times), 10, "ms");
}
