import { Effect } from "effect";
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

/** `text` has `\n` line ends. */
export const parseMarkdown = Effect.fnUntraced(function* (
  path: string,
  text: string,
): Effect.fn.Return<Markdown, UserError> {
  const opening = /^\s*---[ \t]*\n/.exec(text)?.[0];
  if (!opening) return { frontMatter: { path, text: "", data: {} }, body: text.trim() };
  const rest = text.slice(opening.length);
  const closing = /^---[ \t]*$/m.exec(rest);
  if (!closing)
    return yield* new UserError({
      message: `${path}:1: The front matter never ends. Close it with a --- line.`,
    });
  const yaml =
    opening.replace(/[^\n]/g, "") + rest.slice(0, closing.index).replace(/^([\w-]+: +)(\S.*)$(?!\n\s)/gm, quoteProse);
  return {
    frontMatter: yield* parseDocument(path, yaml),
    body: rest.slice(closing.index + closing[0].length).trim(),
  };
});

/** Other agents accept `description: Use when: …` and `argument-hint: [a] [b]`, which are not YAML. */
function quoteProse(line: string, key: string, value: string): string {
  const prose = /^[^"'[{|>#].*:(\s|$)|^[`@*%]|^\[[^\]]*\] *[^\s#,\]]|^"[^"\\]*" *[^\s#]/.test(
    value.replace(/ #.*/, ""),
  );
  return prose ? key + JSON.stringify(value.trim()) : line;
}
