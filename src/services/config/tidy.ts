import type { SchemaAST } from "effect";

export const [ON, OFF] = [/^(true|yes|on)$/i, /^(false|no|off)$/i];

/**
 * Mends values whose meaning is plain: `OpenAI` for `openai`, `"100"` for 100, `yes` for true, and a key with no value
 * for none. Keys stay as they are, since Trust reads files without their schemas.
 */
export function tidy(value: unknown, expected: readonly SchemaAST.AST[]): unknown {
  const kinds = expected.flatMap(members);
  if (typeof value === "string") return tidyText(value, kinds);
  if (typeof value !== "object" || value === null) return value;
  if (Array.isArray(value)) {
    const items = kinds.flatMap((kind) => (kind._tag === "Arrays" ? kind.rest : []));
    return value.map((item) => tidy(item, items));
  }
  const under = (key: string): SchemaAST.AST[] =>
    kinds
      .flatMap((kind) =>
        kind._tag === "Objects"
          ? [...kind.propertySignatures.filter(({ name }) => name === key), ...kind.indexSignatures]
          : [],
      )
      .map(({ type }) => type);
  return Object.fromEntries(
    Object.entries(value).flatMap(([key, it]) => (it === null ? [] : [[key, tidy(it, under(key))]])),
  );
}

function members(kind: SchemaAST.AST): readonly SchemaAST.AST[] {
  return kind._tag === "Union" ? kind.types.flatMap(members) : [kind];
}

function tidyText(text: string, kinds: readonly SchemaAST.AST[]): unknown {
  if (kinds.some(({ _tag }) => _tag === "String" || _tag === "Unknown")) return text;
  const word = text.trim().toLowerCase();
  for (const kind of kinds) {
    if (kind._tag === "Literal" && String(kind.literal).toLowerCase() === word) return kind.literal;
    if (kind._tag === "Number" && /^\d+(_\d{3})*(\.\d+)?$/.test(word)) return Number(word.replaceAll("_", ""));
    if (kind._tag === "Boolean" && (ON.test(word) || OFF.test(word))) return ON.test(word);
  }
  return text;
}
