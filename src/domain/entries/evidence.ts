import { Schema } from "effect";
import { entry } from "./base";

const Texts = Schema.Array(Schema.String);

/** One run of the `--verify` command. It has no exit code if it timed out. */
export const VerifyEntry = entry("verify", { command: Schema.String, exitCode: Schema.optional(Schema.Int) });

/** A background job has ended by itself. */
export const JobEndEntry = entry("job_end", { job: Schema.Int, exitCode: Schema.Int });

export const Check = Schema.Struct({
  command: Schema.String,
  /** `unknown`: a pipe or another command gave the exit code. `unfinished`: it timed out, was stopped, or still runs. */
  outcome: Schema.Literals(["passed", "failed", "unknown", "unfinished"]),
  exitCode: Schema.optional(Schema.Int),
  /** How often the command ran in the turn. The outcome is that of the last run. */
  runs: Schema.Int,
  /** Files changed after its last run. */
  outdated: Schema.Boolean,
});
export type Check = typeof Check.Type;

/** What a turn changed and what was checked, as the log shows it. */
export const ReceiptEntry = entry("receipt", {
  files: Schema.Array(
    Schema.Struct({
      path: Schema.String,
      change: Schema.Literals(["added", "modified", "deleted"]),
      /** Absent for a file that is binary, or too large to keep. */
      lines: Schema.optional(Schema.Struct({ added: Schema.Int, removed: Schema.Int })),
    }),
  ),
  /** Files that commands changed and git ignores. They count in nothing else here. */
  ignored: Schema.Array(Schema.Struct({ path: Schema.String, deleted: Schema.Boolean })),
  checks: Schema.Array(Check),
  /** The files that changed after the last check. With no check, all of them. */
  unchecked: Texts,
  testsRemoved: Texts,
  testsSkipped: Texts,
  /** Of this turn, in USD. Null when a price is unknown. */
  cost: Schema.NullOr(Schema.Finite),
});
export type ReceiptEntry = typeof ReceiptEntry.Type;
