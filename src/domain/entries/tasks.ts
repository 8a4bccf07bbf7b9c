import { Schema } from "effect";
import { entry } from "./base";
import { AgentIdentity, StopReason } from "./session";

/** The state of a delegated task, in its parent's log. The latest entry for a task replaces the earlier ones. */
export const TaskEntry = entry("task", {
  agent: AgentIdentity,
  /** The start of what it was asked to do. */
  label: Schema.String,
  /** The sub-agent's own log. */
  log: Schema.String,
  worktree: Schema.optional(Schema.String),
  /** Its report reaches the model as a note, and not as the result of the call that started it. */
  background: Schema.Boolean,
  /** Absent while it runs. */
  end: Schema.optional(Schema.Struct({ reason: StopReason, steps: Schema.Int, report: Schema.String })),
});
export type TaskEntry = typeof TaskEntry.Type;
