import { Schema } from "effect";

const Texts = Schema.Array(Schema.String);

/** Data for a person to look at. Front ends draw it, and it never reaches the model. */
export const Display = Schema.Union([
  Schema.Struct({
    kind: Schema.Literal("text"),
    text: Schema.String,
    tone: Schema.optional(Schema.Literals(["dim", "good", "warning", "error"])),
  }),
  Schema.Struct({ kind: Schema.Literal("markdown"), text: Schema.String }),
  Schema.Struct({ kind: Schema.Literal("code"), text: Schema.String, language: Schema.optional(Schema.String) }),
  Schema.Struct({
    kind: Schema.Literal("diff"),
    path: Schema.String,
    /** Unified hunks, from the first `@@` line on. */
    patch: Schema.String,
    added: Schema.Int,
    removed: Schema.Int,
  }),
  Schema.Struct({ kind: Schema.Literal("fields"), fields: Schema.Array(Schema.Tuple([Schema.String, Schema.String])) }),
  Schema.Struct({ kind: Schema.Literal("table"), columns: Texts, rows: Schema.Array(Texts) }),
  /** Shares of a whole, drawn as a grid of cells with a legend. */
  Schema.Struct({
    kind: Schema.Literal("grid"),
    total: Schema.Finite,
    shares: Schema.Array(Schema.Struct({ label: Schema.String, amount: Schema.Finite })),
  }),
  Schema.Struct({
    kind: Schema.Literal("todo"),
    items: Schema.Array(Schema.Struct({ text: Schema.String, state: Schema.Literals(["open", "active", "done"]) })),
  }),
]);
export type Display = typeof Display.Type;

/** Local output, such as a command's answer. It is never drawn as a model's reply. */
export const Panel = Schema.Struct({ title: Schema.String, blocks: Schema.Array(Display) });
export type Panel = typeof Panel.Type;
