import { Effect, Result } from "effect";
import { UserError } from "../../domain/errors";
import { type Document, parseDocument, readText } from "./document";

export interface Markdown {
  /** For `decodeDocument`. Its lines are numbered as in the file, and it is `{}` when the file has none. */
  readonly frontMatter: Document;
  readonly body: string;
}

/** Gives nothing when there is no such file. */
export function readMarkdown(path: string): Effect.Effect<Markdown | undefined, UserError> {
  return Effect.flatMap(readText(path), (text) => (text === undefined ? Effect.undefined : parseMarkdown(path, text)));
}

/** `yaml` starts with a blank line for each line above it. Gives nothing when the front matter never ends. */
function splitMarkdown(text: string): { readonly yaml: string; readonly body: string } | undefined {
  const opening = /^\s*---[ \t]*\n/.exec(text)?.[0];
  if (!opening) return { yaml: "", body: text.trim() };
  const rest = text.slice(opening.length);
  const closing = /(?<=^|\n)---[ \t]*(?=\n|$)/.exec(rest);
  if (!closing) return undefined;
  return {
    yaml: opening.replace(/[^\n]/g, "") + rest.slice(0, closing.index),
    body: rest.slice(closing.index + closing[0].length).trim(),
  };
}

/** `text` has `\n` line ends. */
export function parseMarkdown(path: string, text: string): Effect.Effect<Markdown, UserError> {
  const parts = splitMarkdown(text);
  if (!parts) {
    return Effect.fail(new UserError({ message: `${path}:1: The front matter never ends. Close it with a --- line.` }));
  }
  const mend = (yaml: string): string => yaml.replace(ONE_LINE_ENTRY, quoteProse);
  return Effect.map(parseDocument(path, parts.yaml, mend), (frontMatter) => ({ frontMatter, body: parts.body }));
}

const ONE_LINE_ENTRY = /(?<=^|\n)([\w-]+):[ \t]+(\S[^\n]*)(?=\n)(?!\s*\n[ \t]+[^\s#])/g;
const PROSE_KEYS = new Set(["description", "when_to_use", "argument-hint"]);

/** Other agents accept `description: Use when: …` and `argument-hint: [a] [b]`, which are not YAML. */
function quoteProse(line: string, key: string, value: string): string {
  // Taken for text, a list of tools with a slip in it would lose an item.
  const isProse = !isYaml(line) && (PROSE_KEYS.has(key) || !/^["'[{]/.test(value));
  return isProse ? `${key}: ${JSON.stringify(value.trim())}` : line;
}

function isYaml(text: string): boolean {
  return Result.isSuccess(Result.try(() => Bun.YAML.parse(text)));
}
