import type { Effect } from "effect";
import type { AgentIdentity, StopReason } from "../../domain/entries/session";
import type { GitError } from "../../host/git";
import type { Role } from "./role";

/** All that is needed to run one delegated task. */
export interface Job extends Omit<Role, "name" | "description" | "instructions" | "worktree"> {
  readonly kind: AgentIdentity["kind"];
  readonly role?: string;
  readonly task: string;
  readonly instructions?: string;
  /** For a team member: who it is, and the log that it continues from task to task. */
  readonly member?: { readonly name: string; readonly log: string };
  /** Where it works, when that is not the parent's folder. `name` is unique to the task. */
  workplace?(name: string): Workplace;
  /** Runs after the report, and before anyone who waits for the task goes on. */
  afterwards?(outcome: Outcome): Effect.Effect<void>;
}

export interface Workplace {
  readonly root: string;
  /** Prepares the folder, and returns what the sub-agent should know about it. */
  readonly enter: Effect.Effect<string, GitError>;
  /** Runs however the task ended, and returns what the parent should know. */
  leave(outcome: Outcome): Effect.Effect<string, GitError>;
}

export interface Outcome {
  readonly reason: StopReason;
  readonly answer: string;
  /** The calls that were refused for want of approval. */
  readonly refused: readonly string[];
}
