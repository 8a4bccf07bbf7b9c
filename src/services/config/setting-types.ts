import { Schema } from "effect";

export const Text = Schema.NonEmptyString;
export const Texts = Schema.Array(Text);
export const Count = Schema.Int.check(Schema.isGreaterThan(0));
/** A timer set beyond 32 bits fires at once. */
export const Milliseconds = Count.check(Schema.isLessThan(2 ** 31));

/** A key without a default. */
export function maybe<S extends Schema.Top>(schema: S, description: string): Schema.optionalKey<S["Rebuild"]> {
  return Schema.optionalKey(schema.annotate({ description }));
}
