import { readdirSync, readFileSync } from "node:fs";
import { Effect } from "effect";
import { startWatchdog } from "./watchdog";

type Leader = Pick<Bun.Subprocess, "pid" | "exitCode" | "signalCode">;

/** Short enough for Esc to feel immediate, and long enough for git to remove its lock files. */
export const GRACE_MS = 30;
/** A run whose processes all end sooner than this does not pay for a watchdog. */
const WATCHDOG_AFTER_MS = 50;

const owned = new Set<Leader>();
let watchingExit = false;
let tellWatchdog: ReturnType<typeof startWatchdog> | undefined;
const report = (): void => tellWatchdog?.([...owned].map(({ pid }) => pid));

/** Takes charge of a process that leads its own session. The result ends it, with everything that it started. */
export function ownTree(leader: Bun.Subprocess, childless = false): (graceMs: number) => Effect.Effect<void> {
  if (!watchingExit) process.on("exit", killAll);
  watchingExit = true;
  owned.add(leader);
  report();
  const review = setTimeout(() => {
    // Once nothing of it is left, its number may go to a stranger.
    if (!isRunning(leader) && targetsOf(leader).length === 0) return release();
    if (!tellWatchdog && process.platform !== "win32") {
      tellWatchdog = startWatchdog();
      report();
    }
  }, WATCHDOG_AFTER_MS).unref();
  void leader.exited.then(() => owned.has(leader) && review.refresh());
  function release(): void {
    clearTimeout(review);
    if (owned.delete(leader)) report();
  }
  return Effect.fnUntraced(function* (graceMs) {
    if (owned.has(leader) && (!childless || leader.exitCode === null)) yield* endTree(leader, graceMs);
    release();
  });
}

function killAll(): void {
  for (const leader of owned) send(targetsOf(leader), "SIGKILL");
  owned.clear();
  report();
}

/** What the watchdog runs after our death. */
export async function endOrphans(pids: readonly string[]): Promise<number> {
  const leaders = pids
    .map((pid) => ({ pid: Number(pid), exitCode: null, signalCode: null }))
    .filter(({ pid }) => pid > 1);
  await Promise.all(leaders.map((leader) => Effect.runPromise(endTree(leader, GRACE_MS))));
  return 0;
}

const endTree = Effect.fnUntraced(function* (leader: Leader, graceMs: number) {
  const targets = targetsOf(leader);
  let alive = send(targets, "SIGTERM");
  for (const deadline = performance.now() + graceMs; alive && performance.now() < deadline;) {
    yield* Effect.sleep(2);
    alive = send(targets, 0);
  }
  if (alive) send([...targets, ...targetsOf(leader)], "SIGKILL");
});

/** What a process has started and is still running, also if it has left the group, as `timeout` and `setsid` do. */
export function descendantsOf(pid: number): number[] {
  const table = processTable(pid);
  const tree = new Set([pid]);
  for (let size = 0; size < tree.size;) {
    size = tree.size;
    for (const row of table) if (tree.has(row.parent) || tree.has(row.session)) tree.add(row.pid);
  }
  tree.delete(pid);
  return [...tree];
}

const isRunning = ({ exitCode, signalCode }: Leader): boolean => exitCode === null && signalCode === null;

function targetsOf(leader: Leader): number[] {
  const { pid } = leader;
  const running = isRunning(leader);
  if (process.platform === "win32") return running ? [pid] : [];
  const others = descendantsOf(pid);
  // Once all have ended, the number is free for somebody else.
  return running || others.length > 0 ? [-pid, ...others] : [];
}

interface Row {
  readonly pid: number;
  readonly parent: number;
  readonly session: number;
}

/** The live processes that may descend from `leader`. This follows every command, so it reads as little as it can. */
function processTable(leader: number): Row[] {
  try {
    if (process.platform === "linux") {
      const pids = readdirSync("/proc").map(Number).filter(Boolean);
      const newest = Number(readFileSync("/proc/loadavg", "latin1").split(" ").at(-1));
      const wrapped = newest < leader;
      return pids.filter((pid) => pid > leader || (wrapped && pid <= newest)).flatMap(linuxRow);
    }
    if (process.platform === "win32" || !send([-leader], 0)) return [];
    const lines = Bun.spawnSync(["/bin/ps", "-Ao", "pid=,state=,ppid=,pgid="]).stdout.toString().trim().split("\n");
    return lines.flatMap((line) => rowOf(line.trim().split(/\s+/)));
  } catch {
    return [];
  }
}

function linuxRow(pid: number): Row[] {
  try {
    const stat = readFileSync(`/proc/${pid}/stat`, "latin1");
    const [state, parent, , session] = stat.slice(stat.lastIndexOf(")") + 2).split(" ", 4);
    return rowOf([pid, state, parent, session]);
  } catch {
    return [];
  }
}

/** An orphan that has ended stays as a zombie, and for good in a container with no init. */
function rowOf([pid, state, parent, session]: readonly (string | number | undefined)[]): Row[] {
  return /^[ZX]/.test(`${state}`) ? [] : [{ pid: Number(pid), parent: Number(parent), session: Number(session) }];
}

/** Whether anybody was there to get the signal. */
function send(targets: readonly number[], signal: NodeJS.Signals | 0): boolean {
  let reached = false;
  for (const target of targets) {
    try {
      if (process.platform === "win32")
        Bun.spawnSync(["taskkill", "/T", "/F", "/PID", `${target}`], {
          windowsHide: true,
        });
      else reached = process.kill(target, signal);
    } catch {
      // It has ended already.
    }
  }
  return reached;
}
