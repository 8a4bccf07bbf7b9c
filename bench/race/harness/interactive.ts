import type { Step } from "../contenders/contender";
import type { ModelServer } from "../../../test/support/model-server";
import type { Lane, RequestListener } from "./lane";
import { endContenderProcesses } from "./processes";
import { isRaw, Terminal } from "./terminal";

const TIME_LIMIT_MS = 45_000;
const EXIT_GRACE_MS = 1500;
/** A character that no interface draws by itself. */
const PROBE = "ж";
const RETYPE_INTERVAL_MS = 25;

export interface Interactive {
  server: ModelServer;
  /** From the spawn until a typed character was drawn. */
  echoMs: number;
  type(keys: string): void;
  shown(character: string): Promise<number>;
  framesBetween(from: number, to: number): number;
}

/** Starts the contender in a pty, waits until it takes input, hands it to `use`, and ends it. */
export async function runInteractive<T>(
  lane: Lane,
  steps: Step[],
  use: (interactive: Interactive) => Promise<T>,
  onRequest?: RequestListener,
): Promise<T> {
  const { server, launch } = await lane.prepare(steps, onRequest);
  const terminal = new Terminal();
  const startedAt = performance.now();
  const child = Bun.spawn([...lane.contender.command, ...launch.interactive], {
    ...lane.spawnOptions(launch),
    terminal: terminal.options,
    timeout: TIME_LIMIT_MS,
    killSignal: "SIGKILL",
  });
  const pty = child.terminal!;
  const type = (keys: string) => void (pty.closed || pty.write(keys));

  // Some programs discard what is typed while they start, so the probe is typed until it shows.
  let probes = 0;
  let typedAt = -Infinity;
  const typist = setInterval(() => {
    if (performance.now() - typedAt < RETYPE_INTERVAL_MS || !isRaw(pty)) return;
    type(PROBE);
    typedAt = performance.now();
    probes++;
  }, 1);

  async function drive(): Promise<T> {
    const echoMs = (await terminal.shown(PROBE)) - startedAt;
    clearInterval(typist);
    type("\x7f".repeat(probes));
    return use({
      server,
      echoMs,
      type,
      shown: (character) => terminal.shown(character),
      framesBetween: (from, to) => terminal.frames.filter((at) => at >= from && at <= to).length,
    });
  }

  async function failOnExit(): Promise<never> {
    await child.exited;
    const screen = Bun.stripANSI(terminal.output).replace(/\s+/g, " ").slice(-600);
    throw new Error(`${child.signalCode === "SIGKILL" ? "timed out" : "exited"}; last output: ${screen}`);
  }

  try {
    return await Promise.race([drive(), failOnExit()]);
  } finally {
    clearInterval(typist);
    // Ask first: a program that is killed may take that for a crash and start differently next time.
    child.kill("SIGTERM");
    await Promise.race([child.exited, Bun.sleep(EXIT_GRACE_MS)]);
    await endContenderProcesses();
    pty.close();
    server.close();
  }
}
