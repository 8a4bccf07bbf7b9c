import type { Check } from "../../domain/entries/evidence";
import type { Entry, EntryOf } from "../../domain/entry";
import { checkIn } from "./check-command";

export interface Checks {
  /** One for each command, in the order of their last runs. */
  readonly checks: readonly Check[];
  /** Changes up to this time were there for the latest check that finished. */
  readonly coveredUntil: number;
}

interface CheckRun extends Omit<Check, "runs"> {
  readonly time: number;
}

/** The checks among a turn's entries. Only exit codes count, never what the model or the output says. */
export function checksOf(turn: readonly Entry[]): Checks {
  const runs = new Map<string, CheckRun>();
  for (const entry of turn) {
    const run =
      entry.type === "verify"
        ? runOf(entry.command, entry.exitCode, entry.time)
        : entry.type === "tool_result"
          ? runIn(entry)
          : undefined;
    if (!run) continue;
    // A job saw the files as they were when it started.
    const job = entry.type === "tool_result" ? entry.metadata?.job : undefined;
    const key = job === undefined ? `entry ${entry.seq}` : `job ${job}`;
    const earlierTurn = entry.type === "tool_result" && entry.tool === "job";
    runs.set(key, { ...run, time: runs.get(key)?.time ?? (earlierTurn ? 0 : run.time) });
  }

  const checks = new Map<string, Check>();
  let coveredUntil = 0;
  for (const { time, ...run } of runs.values()) {
    const earlier = checks.get(run.command)?.runs ?? 0;
    checks.delete(run.command);
    checks.set(run.command, { ...run, runs: earlier + 1 });
    if (run.outcome !== "unfinished") coveredUntil = Math.max(coveredUntil, time);
  }
  return { checks: [...checks.values()], coveredUntil };
}

function runOf(command: string, exitCode: number | undefined, time: number): CheckRun {
  return {
    command,
    exitCode,
    time,
    outcome: exitCode === undefined ? "unfinished" : exitCode === 0 ? "passed" : "failed",
  };
}

function runIn({ tool, summary, metadata, error, time }: EntryOf<"tool_result">): CheckRun | undefined {
  const timedOut = tool === "run_command" && error?.code === "TIMEOUT";
  const command = timedOut ? summary.replace(/(, \w+=\w+)+$/, "") : metadata?.command;
  if (typeof command !== "string") return undefined;
  const check = checkIn(command);
  if (check === "none") return undefined;
  const run = runOf(command, typeof metadata?.exitCode === "number" ? metadata.exitCode : undefined, time);
  return check === "hidden" && run.outcome !== "unfinished" ? { ...run, outcome: "unknown" } : run;
}
