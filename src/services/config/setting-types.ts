import { Schema } from "effect";
import { isMapping } from "./document";

export const Text = Schema.NonEmptyString;
export const Texts = Schema.Array(Text);
/** Text, which YAML may have read as a number or a boolean. */
export const Scalar = Schema.Union([Schema.String, Schema.Finite, Schema.Boolean]);
export const Count = Schema.Int.check(Schema.isGreaterThan(0));
/** A timer set beyond 32 bits fires at once. */
export const Milliseconds = Count.check(Schema.isLessThan(2 ** 31));

type Fields = Readonly<Record<string, Key>>;
type Form = "one" | "list" | "byName";

/**
 * Keys, as plain data with a schema at each leaf. Building and compiling one schema for all of them would take a third
 * of start-up, so that is left to `schemaOf`, for errors and for the reference.
 */
export interface Table<F extends Fields = Fields, How extends Form = Form> {
  readonly fields: F;
  readonly form: How;
}
type Kind = Table | Schema.Decoder<unknown>;

interface Key<K extends Kind = Kind, Need extends string = "required" | "optional" | "defaulted"> {
  readonly kind: K;
  readonly need: Need;
  readonly description?: string;
  readonly fallback?: unknown;
}

type Row<F extends Fields> = {
  readonly [N in keyof F as F[N]["need"] extends "optional" ? never : N]: ValueOf<F[N]["kind"]>;
} & {
  readonly [N in keyof F as F[N]["need"] extends "optional" ? N : never]?: ValueOf<F[N]["kind"]>;
};

/** With every default filled in. */
export type ValueOf<K> = K extends Schema.Top
  ? K["Type"]
  : K extends Table<infer F, infer How>
    ? { one: Row<F>; list: readonly Row<F>[]; byName: Readonly<Record<string, Row<F>>> }[How]
    : never;

export function table<F extends Fields, How extends Form>(form: How, fields: F): Table<F, How> {
  return { form, fields };
}

export function required<K extends Kind>(kind: K, description: string): Key<K, "required"> {
  return { kind, need: "required", description };
}

export function maybe<K extends Kind>(kind: K, description: string): Key<K, "optional"> {
  return { kind, need: "optional", description };
}

export function setting<K extends Kind>(kind: K, fallback: ValueOf<K>, description: string): Key<K, "defaulted"> {
  return { kind, need: "defaulted", description, fallback };
}

export function section<F extends Fields>(fields: F): Key<Table<F, "one">, "defaulted"> {
  return { kind: table("one", fields), need: "defaulted" };
}

/** Whether `schemaOf(kind)` takes the value as it is. */
export function fits(kind: Kind, value: unknown): boolean {
  if (Schema.isSchema(kind)) return Schema.is(kind)(value);
  const { form, fields } = kind;
  if (form === "list" ? !Array.isArray(value) : !isMapping(value)) return false;
  const rows = form === "one" ? [value] : Object.values(value as object);
  return rows.every(
    (row) =>
      isMapping(row) &&
      Object.keys(row).every((name) => Object.hasOwn(fields, name)) &&
      Object.entries(fields).every(([name, key]) =>
        name in row ? fits(key.kind, row[name]) : key.need !== "required",
      ),
  );
}

/** `written` fits the table. */
export function withDefaults<T extends Table<Fields, "one">>({ fields }: T, written: unknown): ValueOf<T> {
  const row: Record<string, unknown> = { ...(written as object) };
  for (const [name, { kind, need, fallback }] of Object.entries(fields)) {
    if (need !== "defaulted") continue;
    row[name] =
      fallback === undefined ? withDefaults(kind as Table<Fields, "one">, row[name]) : (row[name] ?? fallback);
  }
  return row as ValueOf<T>;
}

export function schemaOf(kind: Kind): Schema.Decoder<unknown> {
  if (Schema.isSchema(kind)) return kind;
  const fields = Object.entries(kind.fields).map(([name, { kind: inner, need, description, fallback }]) => {
    const schema = schemaOf(inner).annotate({ description, default: fallback });
    return [name, need === "required" ? schema : Schema.optionalKey(schema)] as const;
  });
  const row = Schema.Struct(Object.fromEntries(fields));
  return kind.form === "one" ? row : kind.form === "list" ? Schema.Array(row) : Schema.Record(Schema.String, row);
}
