import type { Check } from "../../domain/entries/evidence";
import type { Entry, EntryOf } from "../../domain/entry";
import type { ChangedFile } from "../../services/checkpoint/turn-changes";
import { checkIn } from "./check-command";

export interface Checks {
  /** One for each command, in the order of their last runs. */
  readonly checks: readonly Check[];
  /** The changes that came after every check which finished. */
  readonly unchecked: readonly ChangedFile[];
}

interface CheckRun {
  readonly command: string;
  readonly exitCode: number | undefined;
  /** Another command gave the exit code. */
  readonly isHidden?: boolean;
  /** It saw the changes up to this time. */
  readonly time: number;
  /** Its own call, if that went on to something else after the check. */
  readonly outrunBy?: string | undefined;
}

/** The checks among a turn's entries. Only exit codes count, never what the model or the output says. */
export function checksOf(turn: readonly Entry[], changed: readonly ChangedFile[]): Checks {
  const runs = new Map<string, CheckRun>();
  const jobEnds = new Map(turn.flatMap((entry) => (entry.type === "job_end" ? [[entry.job, entry.exitCode]] : [])));
  for (const entry of turn) {
    if (entry.type === "verify") runs.set(`entry ${entry.seq}`, { ...entry, exitCode: entry.exitCode });
    const run = entry.type === "tool_result" && runIn(entry);
    if (!run) continue;
    const job = entry.metadata?.job;
    const key = job === undefined ? `entry ${entry.seq}` : `job ${job}`;
    // A job saw the files as they were when it started, which may have been in an earlier turn.
    const started = runs.get(key) ?? { ...run, time: entry.tool === "job" ? 0 : run.time };
    runs.set(key, { ...started, exitCode: run.exitCode ?? started.exitCode ?? jobEnds.get(Number(job)) });
  }

  const checks = new Map<string, Check>();
  for (const run of runs.values()) {
    const { command, exitCode, isHidden } = run;
    const earlier = checks.get(command)?.runs ?? 0;
    const outcome = exitCode === undefined ? "unfinished" : isHidden ? "unknown" : exitCode === 0 ? "passed" : "failed";
    checks.delete(command);
    checks.set(command, {
      command,
      outcome,
      exitCode,
      runs: earlier + 1,
      outdated: !changed.every((file) => saw(run, file)),
    });
  }
  const finished = [...runs.values()].filter(({ exitCode }) => exitCode !== undefined);
  return {
    checks: [...checks.values()],
    unchecked: changed.filter((file) => !finished.some((run) => saw(run, file))),
  };
}

const saw = (run: CheckRun, { time, callId }: ChangedFile): boolean => time <= run.time && callId !== run.outrunBy;

function runIn({ tool, callId, summary, metadata, error, time }: EntryOf<"tool_result">): CheckRun | undefined {
  const wasStopped = tool === "run_command" && (error?.code === "TIMEOUT" || error?.code === "CANCELLED");
  const command = wasStopped ? summary.replace(/(, \w+=\w+)+$/, "") : metadata?.command;
  const check = typeof command === "string" && checkIn(command);
  if (!check) return undefined;
  const exitCode = typeof metadata?.exitCode === "number" ? metadata.exitCode : undefined;
  return { command, exitCode, isHidden: !check.decides, time, outrunBy: check.comesLast ? undefined : callId };
}
