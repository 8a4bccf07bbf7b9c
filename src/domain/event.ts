import { Schema } from "effect";
import { Panel } from "./display";
import { ReceiptEntry } from "./entries/evidence";
import { Usage } from "./entries/requests";
import { StopReason } from "./entries/session";
import type { Entry } from "./entry";

function signal<const Type extends string, const Fields extends Schema.Struct.Fields>(
  type: Type,
  fields: Fields,
): Schema.Struct<{ readonly type: Schema.Literal<Type> } & Fields> {
  return Schema.Struct({ type: Schema.Literal(type), ...fields });
}

/** What is happening right now. Signals are not stored: whatever lasts follows as an entry. */
export const Signal = Schema.Union([
  /** The conversation is another one, or was rewound: draw it again from its entries. */
  signal("conversation", { id: Schema.String }),
  signal("turn_start", {}),
  signal("activity", { what: Schema.Literals(["requesting", "compacting", "verifying", "waiting_for_tasks"]) }),
  signal("text_delta", { text: Schema.String }),
  signal("reasoning_delta", { text: Schema.String }),
  /** The deltas since the request began are void. */
  signal("retry", { attempt: Schema.Int, waitMs: Schema.Finite, reason: Schema.String }),
  signal("tool_start", { callId: Schema.String, tool: Schema.String, summary: Schema.String }),
  /** `tail` replaces the previous one. */
  signal("tool_progress", { callId: Schema.String, tail: Schema.String }),
  /** The same for the user's own `!command`. It is empty at the end. */
  signal("shell_progress", { tail: Schema.String }),
  signal("notice", { level: Schema.Literals(["info", "warning", "error"]), text: Schema.String }),
  /** Local output that no command asked for, such as a turn's receipt. */
  signal("panel", { panel: Panel }),
]);
export type Signal = typeof Signal.Type;

/** All that a front end sees. `from` is the id of the sub-agent that it came from, and absent for the main agent. */
export type AgentEvent = (Entry | Signal) & { readonly from?: string };

/** The last line of `--output json`. */
export const RunResult = signal("result", {
  exitCode: Schema.Int,
  /** Why the turn ended, when there was one. */
  reason: Schema.optional(StopReason),
  answer: Schema.optional(Schema.String),
  error: Schema.optional(Schema.String),
  /** When the turn changed files. */
  receipt: Schema.optional(ReceiptEntry),
  /** A command's answer. */
  panel: Schema.optional(Panel),
  data: Schema.optional(Schema.Unknown),
  session: Schema.optional(Schema.String),
  /** Of the whole session. */
  usage: Schema.optional(Usage),
  /** In USD. Null when a price is unknown. */
  cost: Schema.optional(Schema.NullOr(Schema.Finite)),
});
export type RunResult = typeof RunResult.Type;
