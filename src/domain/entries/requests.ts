import { Schema } from "effect";
import { entry } from "./base";

/** The model that later requests go to. */
export const ModelEntry = entry("model", {
  provider: Schema.String,
  model: Schema.String,
  effort: Schema.optional(Schema.String),
});
export type ModelEntry = typeof ModelEntry.Type;

/** Token counts. The four kinds of input do not overlap, and `output` includes `reasoning`. */
export const Usage = Schema.Struct({
  input: Schema.Int,
  cacheRead: Schema.Int,
  cacheWrite: Schema.Int,
  cacheWriteHour: Schema.Int,
  output: Schema.Int,
  reasoning: Schema.Int,
});
export type Usage = typeof Usage.Type;

/** One request on the bill. A sub-agent's requests are copied to its parent's log, with `task` set. */
export const UsageEntry = entry("usage", {
  cause: Schema.Literals(["answer", "summary", "memory", "probe"]),
  task: Schema.optional(Schema.String),
  provider: Schema.String,
  model: Schema.String,
  usage: Usage,
  /** The server reported no usage. */
  estimated: Schema.optional(Schema.Boolean),
  /** In USD. Absent when the model's price is unknown. */
  cost: Schema.optional(Schema.Finite),
});
export type UsageEntry = typeof UsageEntry.Type;
