import { readdirSync, readFileSync } from "node:fs";
import { Effect } from "effect";

type Leader = Pick<Bun.Subprocess, "pid" | "exited" | "exitCode" | "signalCode">;

const owned = new Set<Leader>();
let watchingExit = false;

/** Takes charge of a process that leads its own session. The result ends it, with everything that it started. */
export function ownTree(leader: Leader): (graceMs: number) => Effect.Effect<void> {
  if (!watchingExit) process.on("exit", () => owned.forEach((each) => send(targetsOf(each), "SIGKILL")));
  watchingExit = true;
  owned.add(leader);
  return Effect.fnUntraced(function* (graceMs) {
    const targets = targetsOf(leader);
    let alive = send(targets, "SIGTERM");
    for (const deadline = performance.now() + graceMs; alive && performance.now() < deadline;) {
      yield* Effect.sleep(2);
      alive = send(targets, 0);
    }
    if (alive) send([...targets, ...targetsOf(leader)], "SIGKILL");
    owned.delete(leader);
  });
}

/** Whether a process that the leader started is still in its group. */
export function groupLives(pid: number): boolean {
  return process.platform !== "win32" && send([-pid], 0);
}

/** The group, and those that have left it, as `timeout` and `setsid` do. */
function targetsOf({ pid, exitCode, signalCode }: Leader): number[] {
  const running = exitCode === null && signalCode === null;
  if (process.platform === "win32") return running ? [pid] : [];
  if (!running && !groupLives(pid)) return [];
  const table = processTable();
  const tree = new Set([pid]);
  for (let size = 0; size < tree.size;) {
    size = tree.size;
    for (const row of table) if (tree.has(row.parent) || tree.has(row.session)) tree.add(row.pid);
  }
  tree.delete(pid);
  return [-pid, ...tree];
}

function processTable(): {
  readonly pid: number;
  readonly parent: number;
  readonly session: number;
}[] {
  try {
    const rows =
      process.platform === "linux"
        ? readdirSync("/proc").flatMap(linuxRow)
        : Bun.spawnSync(["/bin/ps", "-Ao", "pid=,ppid=,pgid="])
            .stdout.toString()
            .split("\n")
            .map((line) => line.trim().split(/\s+/));
    return rows.map(([pid, parent, session]) => ({
      pid: Number(pid),
      parent: Number(parent),
      session: Number(session),
    }));
  } catch {
    return [];
  }
}

function linuxRow(name: string): (string | undefined)[][] {
  if (!/^\d+$/.test(name)) return [];
  try {
    const stat = readFileSync(`/proc/${name}/stat`, "latin1");
    const [, parent, , session] = stat.slice(stat.lastIndexOf(")") + 2).split(" ", 4);
    return [[name, parent, session]];
  } catch {
    return [];
  }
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
