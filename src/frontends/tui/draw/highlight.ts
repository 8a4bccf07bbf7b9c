import { inert } from "../../../domain/plain-text";
import { grammarOf, type Token, type Tokens } from "./grammars";
import { DIM, type Line, PLAIN, type Span, span, type Style } from "./line";

const TOKENS: Readonly<Record<string, Style>> = {
  "comment prolog doctype shebang coord decorator annotation attribute": DIM,
  "keyword selector atrule tag directive important": { color: "keyword" },
  "string char regex attr-value": { color: "string" },
  "number boolean constant symbol variable null": { color: "number" },
  "class-name builtin type-definition": { color: "type" },
  "function function-definition macro property attr-name key section table": { color: "name" },
  inserted: { color: "good" },
  deleted: { color: "error" },
  interpolation: PLAIN,
};
const STYLES = new Map(
  Object.entries(TOKENS).flatMap(([names, style]) => names.split(" ").map((name) => [name, style] as const)),
);

/** Grammars are regular expressions, some of them quadratic in the text's length. Larger code is drawn without colour. */
const MAX_CHARACTERS = 20_000;
const MAX_LINE = 1000;

/** Code in colour. `language` is a name or a file extension. */
export function highlighted(code: string, language = ""): Line {
  const isLarge = code.length > MAX_CHARACTERS || code.split("\n").some((line) => line.length > MAX_LINE);
  const tokenize = isLarge ? undefined : grammarOf(language.toLowerCase());
  if (!tokenize) return [span(code)];

  const spans: Span[] = [];
  const add = (tokens: Tokens, style: Style): void => {
    if (typeof tokens === "string") spans.push(span(tokens, style));
    else if ("type" in tokens) add(tokens.content, styleOf(tokens) ?? style);
    else for (const part of tokens) add(part, style);
  };
  add(tokenize(inert(code)), PLAIN);
  return spans;
}

function styleOf({ type, alias }: Token): Style | undefined {
  return STYLES.get(type) ?? STYLES.get((typeof alias === "string" ? alias : alias?.[0]) ?? "");
}
