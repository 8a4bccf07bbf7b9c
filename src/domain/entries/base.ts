import { Schema } from "effect";

/** What the log adds to every entry: its position, and the time in milliseconds since 1970. */
const Stamp = { seq: Schema.Int, time: Schema.Finite };

export function entry<const Type extends string, const Fields extends Schema.Struct.Fields>(
  type: Type,
  fields: Fields,
): Schema.Struct<{ readonly type: Schema.Literal<Type> } & typeof Stamp & Fields> {
  return Schema.Struct({ type: Schema.Literal(type), ...Stamp, ...fields });
}
