import { Schema } from "effect";
import { Display } from "../display";
import { entry } from "./base";

export const Image = Schema.Struct({ mediaType: Schema.String, base64: Schema.String });
export type Image = typeof Image.Type;

export const UserEntry = entry("user", {
  /** What the user wrote. */
  text: Schema.String,
  /** Sent after the text and not shown: `@` files, or the body of a skill. */
  attached: Schema.optional(Schema.String),
  images: Schema.optional(Schema.Array(Image)),
});
export type UserEntry = typeof UserEntry.Type;

/** Text for the model from BetterCode itself. It is sent in the user's role, and shown as nobody's message. */
export const NoteEntry = entry("note", {
  kind: Schema.String,
  /** Marks a standing note, which holds until a later one has the same key, and outlives compaction. */
  key: Schema.optional(Schema.String),
  text: Schema.String,
});
export type NoteEntry = typeof NoteEntry.Type;

/** What a protocol needs to have back with a part, such as a signature. Only the model that made it gets it. */
const replay = Schema.optional(Schema.Record(Schema.String, Schema.Unknown));

export const ToolCall = Schema.Struct({
  type: Schema.Literal("call"),
  /** Unique in the session, and valid in every protocol. */
  id: Schema.String,
  name: Schema.String,
  /** Always the text of one JSON object. */
  arguments: Schema.String,
  /** Why the call must not run. `arguments` is then `{}`, since broken ones are never sent back. */
  problem: Schema.optional(Schema.Struct({ code: Schema.String, message: Schema.String })),
  replay,
});
export type ToolCall = typeof ToolCall.Type;

export const Part = Schema.Union([
  Schema.Struct({ type: Schema.Literal("text"), text: Schema.String, replay }),
  Schema.Struct({ type: Schema.Literal("reasoning"), text: Schema.String, replay }),
  ToolCall,
]);
export type Part = typeof Part.Type;

export const AssistantEntry = entry("assistant", {
  provider: Schema.String,
  model: Schema.String,
  parts: Schema.Array(Part),
  /** `length`: cut by the output limit. `pause`: the model goes on when asked again. */
  stop: Schema.Literals(["end", "length", "pause", "refusal", "interrupted"]),
});
export type AssistantEntry = typeof AssistantEntry.Type;

export const ResultEntry = entry("tool_result", {
  callId: Schema.String,
  /** The real name, also for a call made through the catalog or under another agent's name for the tool. */
  tool: Schema.String,
  /** The arguments in brief, such as `src/main.rs, offset=10`. */
  summary: Schema.String,
  /** False with no `error` means that the tool worked and reports a failure, such as a command's exit code. */
  ok: Schema.Boolean,
  output: Schema.String,
  error: Schema.optional(Schema.Struct({ code: Schema.String, message: Schema.String })),
  metadata: Schema.optional(Schema.Record(Schema.String, Schema.Union([Schema.String, Schema.Finite, Schema.Boolean]))),
  images: Schema.optional(Schema.Array(Image)),
  display: Schema.optional(Display),
});
export type ResultEntry = typeof ResultEntry.Type;

/** The entries that the model sees. */
export type Message = UserEntry | NoteEntry | AssistantEntry | ResultEntry;
