import { readdirSync, readFileSync } from "node:fs";
import { Effect } from "effect";

type Leader = Pick<Bun.Subprocess, "pid" | "exited" | "exitCode" | "signalCode">;

const owned = new Set<Leader>();
let watchingExit = false;

/** Takes charge of a process that leads its own session. The result ends it, with everything that it started. */
export function ownTree(leader: Leader, childless = false): (graceMs: number) => Effect.Effect<void> {
  if (!watchingExit) process.on("exit", () => owned.forEach((each) => send(targetsOf(each), "SIGKILL")));
  watchingExit = true;
  owned.add(leader);
  return Effect.fnUntraced(function* (graceMs) {
    const targets = childless && leader.exitCode !== null ? [] : targetsOf(leader);
    let alive = send(targets, "SIGTERM");
    for (const deadline = performance.now() + graceMs; alive && performance.now() < deadline;) {
      yield* Effect.sleep(2);
      alive = send(targets, 0);
    }
    if (alive) send([...targets, ...targetsOf(leader)], "SIGKILL");
    owned.delete(leader);
  });
}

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

function targetsOf({ pid, exitCode, signalCode }: Leader): number[] {
  const running = exitCode === null && signalCode === null;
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
