import { Schema } from "effect";
import { entry } from "./base";

/** The model sees less from here on. It holds every text that it puts in, so that any release rebuilds the same history. */
export const CompactionEntry = entry("compaction", {
  /** `window`: the next request would not fit. `overflow`: the server said so. `signature`: it refused signed reasoning. */
  trigger: Schema.Literals(["window", "overflow", "signature", "price", "manual"]),
  step: Schema.Literals(["hide", "digest", "summary"]),
  /** Messages before this position are old. */
  keepFrom: Schema.Int,
  /** Stands for the old messages, the user's own and the standing notes aside. Absent for `hide`. */
  text: Schema.optional(Schema.String),
  /** The part of `text` that a model wrote. */
  summary: Schema.optional(Schema.String),
  /** Why a summary that was asked for is not there. */
  failure: Schema.optional(Schema.String),
  /** New texts for single messages. An empty one removes its message. */
  replaced: Schema.Array(Schema.Struct({ seq: Schema.Int, text: Schema.String })),
  /** Holds what left. Relative to the project's `.bettercode/context/`. */
  file: Schema.optional(Schema.String),
  /** The size of the request in tokens. */
  before: Schema.Int,
  after: Schema.Int,
});
export type CompactionEntry = typeof CompactionEntry.Type;
