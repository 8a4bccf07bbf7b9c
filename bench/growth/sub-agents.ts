import { readFileSync } from "node:fs";
import { child, isChild, never } from "../../test/agent/delegation";
import { call, startWorld, together } from "../../test/support";
import { row } from "../budget";

/** Resident memory with this many sub-agents waiting for their model, and the time from an interrupt to the exit. */
async function measure(count: number): Promise<{ megabytes: number; cancelMs: number }> {
  const tasks = Array.from({ length: count }, (_, n) => `Job number ${n}.`);
  await using world = await startWorld({
    script: [together(...tasks.map((task) => call("agent", { task })))],
    routes: tasks.map((task) => child(task, [never])),
  });
  const run = world.spawn("Go");
  await world.server.request(count);
  const kilobytes = Number(/VmRSS:\s+(\d+)/.exec(readFileSync(`/proc/${run.child.pid}/status`, "utf8"))![1]);
  const started = performance.now();
  run.kill("SIGINT");
  await Promise.all([run.exited, ...world.requests.filter(isChild).map(({ closed }) => closed)]);
  return { megabytes: kilobytes / 1024, cancelMs: performance.now() - started };
}

const [one, sixteen] = [await measure(1), await measure(16)];
row("16 sub-agents at once: memory for each", (sixteen.megabytes - one.megabytes) / 15, 3, "MB");
row("16 sub-agents at once: all cancelled", sixteen.cancelMs, 100, "ms");
