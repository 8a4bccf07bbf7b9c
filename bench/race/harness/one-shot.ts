import type { Launch, Step } from "../contenders/contender";
import type { RecordedRequest } from "../../../test/support/model-server";
import { type Lane, mainRequests, verify } from "./lane";
import { cpuMs, endContenderProcesses, memoryBytes } from "./processes";

const TIME_LIMIT_MS = 180_000;
const SAMPLE_INTERVAL_MS = 20;

export interface OneShot {
  startedAt: number;
  wallMs: number;
  cpuMs: number;
  peakBytes: number;
  stdout: string;
  /** Side requests included. */
  requests: RecordedRequest[];
  main: RecordedRequest[];
}

/** Runs the contender to its exit against a server that plays `steps`, and checks that it printed the answer. */
export async function runOneShot(lane: Lane, steps: Step[], args: (launch: Launch) => string[]): Promise<OneShot> {
  let peakBytes = 0;
  const sampleMemory = () => {
    const { resident, highWater } = memoryBytes();
    peakBytes = Math.max(peakBytes, resident, highWater);
  };
  // Sampling at each request too catches a contender that is gone within one interval.
  const { server, launch } = await lane.prepare(steps, sampleMemory);
  const sampler = setInterval(sampleMemory, SAMPLE_INTERVAL_MS);
  try {
    const cpuBefore = cpuMs();
    const startedAt = performance.now();
    const child = Bun.spawn([...lane.contender.command, ...args(launch)], {
      ...lane.spawnOptions(launch),
      stdio: ["ignore", "pipe", "pipe"],
      timeout: TIME_LIMIT_MS,
      killSignal: "SIGKILL",
    });
    const output = Promise.all([child.stdout.text(), child.stderr.text()]);
    await child.exited;
    const wallMs = performance.now() - startedAt;
    const cpu = Number(child.resourceUsage()!.cpuTime.total) / 1000 + cpuMs() - cpuBefore;

    await endContenderProcesses();
    const [stdout, stderr] = await output;
    verify(child.exitCode === 0, `ended with ${child.signalCode ?? child.exitCode}: ${(stdout + stderr).slice(-300)}`);
    const main = mainRequests(server, steps);
    const last = steps.at(-1);
    verify(last?.kind !== "say" || stdout.includes(last.text), "the answer is not on stdout");
    return { startedAt, wallMs, cpuMs: cpu, peakBytes, stdout, requests: server.requests, main };
  } finally {
    clearInterval(sampler);
    server.close();
  }
}
