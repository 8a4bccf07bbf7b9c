import { Context, type Effect } from "effect";
import type { ToolError } from "../../domain/errors";

export interface Assignment {
  readonly task: string;
  /** `general` unless given. */
  readonly role?: string;
  readonly background?: boolean;
  /** Runs a skill in isolation: no role, the parent's approvals put to the user, and never in the background. */
  readonly skill?: {
    readonly name: string;
    /** When given, only these may run. */
    readonly tools?: readonly string[];
    /** How many of the parent's latest messages it is shown. */
    readonly history?: number;
    /** A provider's name, or a tier. */
    readonly model?: string;
  };
}

/** How a skill or a hook starts a sub-agent. It is absent from the rights of a sub-agent, whose attempts fail. */
export class Delegation extends Context.Service<
  Delegation,
  {
    /** The sub-agent's report, or for one in the background a line that names its task. */
    run(assignment: Assignment): Effect.Effect<string, ToolError>;
  }
>()("bettercode/services/delegation/Delegation") {}
