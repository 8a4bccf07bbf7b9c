import { Schema } from "effect";
import { entry } from "./base";

export const AgentIdentity = Schema.Struct({
  id: Schema.String,
  kind: Schema.Literals(["defined", "fork", "skill", "member"]),
  role: Schema.optional(Schema.String),
  /** Its name in its team. */
  member: Schema.optional(Schema.String),
});
export type AgentIdentity = typeof AgentIdentity.Type;

/** The first line of every log. */
export const HeaderEntry = entry("session", {
  version: Schema.Int,
  id: Schema.String,
  project: Schema.String,
  /** Present in a sub-agent's log. */
  agent: Schema.optional(AgentIdentity),
  /** In a fork: each session that it descends from, oldest first, and when it left that one. */
  origins: Schema.optional(Schema.Array(Schema.Struct({ id: Schema.String, until: Schema.Finite }))),
});
export type HeaderEntry = typeof HeaderEntry.Type;

export const ToolSpec = Schema.Struct({
  name: Schema.String,
  description: Schema.String,
  parameters: Schema.Record(Schema.String, Schema.Unknown),
});
export type ToolSpec = typeof ToolSpec.Type;

/** Recorded once, so that a resume under any release or configuration sends the same bytes. */
export const PrefixEntry = entry("prefix", { system: Schema.String, tools: Schema.Array(ToolSpec) });
export type PrefixEntry = typeof PrefixEntry.Type;

export const StopReason = Schema.Literals([
  "completed",
  "interrupted",
  "max_steps",
  "max_cost",
  "tool_errors",
  "repeated_calls",
  "output_limit",
  "refused",
  "context_error",
  "provider_error",
  "unverified",
  "internal_error",
]);
export type StopReason = typeof StopReason.Type;

export const TurnEndEntry = entry("turn_end", {
  reason: StopReason,
  /** For the user, when the turn did not complete. */
  message: Schema.optional(Schema.String),
  steps: Schema.Int,
});
export type TurnEndEntry = typeof TurnEndEntry.Type;

/** The conversation goes on from just before the entry `to`. What lies between stays in the log and on the bill. */
export const RewindEntry = entry("rewind", { to: Schema.Int });
