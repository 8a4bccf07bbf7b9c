import { Context, Effect } from "effect";
import type { Display } from "../../domain/display";

export interface Approval {
  readonly callId: string;
  readonly tool: string;
  readonly summary: string;
  /** Why it needs approval, and anything else that the user should know first. */
  readonly reasons: readonly string[];
  readonly preview?: Display;
  /** The rules that `session` and `permanent` would add. When there are none, neither is offered. */
  readonly rules: readonly string[];
}

export type ApprovalAnswer =
  { readonly decision: "once" | "session" | "permanent" } | { readonly decision: "deny"; readonly message?: string };

export interface Question {
  readonly title: string;
  readonly blocks?: readonly Display[];
  /** The first is preselected. */
  readonly options: readonly { readonly value: string; readonly label: string; readonly detail?: string }[];
  /** The user may type an answer in place of an option. */
  readonly freeText?: boolean;
}

/** The one way to ask the user, supplied by the front end. It puts one question at a time. */
export class Prompter extends Context.Service<
  Prompter,
  {
    /** False when nobody can be asked. */
    readonly present: boolean;
    approve(approval: Approval): Effect.Effect<ApprovalAnswer>;
    /** The chosen value, or nothing when the user backs out. */
    choose(question: Question): Effect.Effect<string | undefined>;
    input(request: { readonly title: string; readonly secret?: boolean }): Effect.Effect<string | undefined>;
  }
>()("bettercode/services/frontend/Prompter") {
  static readonly nobody: Prompter["Service"] = {
    present: false,
    approve: () => Effect.succeed({ decision: "deny" }),
    choose: () => Effect.undefined,
    input: () => Effect.undefined,
  };
}
