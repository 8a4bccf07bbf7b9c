import type { Condition } from "./condition";
import type { HookEventName } from "./hook-event";

export interface HttpAction {
  readonly type: "http";
  /** Like `headers` and `body`, a template in which variables are already filled in. */
  readonly url: string;
  readonly method: string;
  readonly headers: Readonly<Record<string, string>>;
  readonly body?: unknown;
}

export type Action =
  | { readonly type: "command"; readonly command: string }
  | { readonly type: "prompt"; readonly prompt: string }
  | { readonly type: "agent"; readonly prompt: string; readonly role?: string }
  | HttpAction;

/** One rule of a hooks file, checked and compiled. */
export interface Hook {
  /** Such as `.bettercode/hooks.yaml#2`. */
  readonly id: string;
  readonly event: HookEventName;
  readonly matches: Condition;
  readonly action: Action;
  /** The condition and the action as written, so that no variable's value is shown. */
  readonly shown: { readonly condition: string; readonly action: string };
  readonly inProject: boolean;
  readonly once: boolean;
  readonly background: boolean;
  readonly timeoutMs: number;
  /** Whether a guard's failure puts its call to the user. */
  readonly asksOnError: boolean;
}

export interface HookRun {
  readonly time: number;
  readonly hook: string;
  readonly event: HookEventName;
  readonly outcome: "ok" | "denied" | "failed";
  readonly ms: number;
  /** Why it denied or failed. */
  readonly detail?: string;
}
