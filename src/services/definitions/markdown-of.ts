import type { Stats } from "node:fs";
import { Effect } from "effect";
import type { UserError } from "../../domain/errors";
import { readText } from "../config/document";
import { type Markdown, parseMarkdown } from "../config/front-matter";
import type { DefinitionFile } from "./discover";

const known = new Map<string, { readonly stats: Stats; readonly markdown: Markdown }>();

const isSame = (a: Stats, b: Stats): boolean => a.ino === b.ino && a.ctimeMs === b.ctimeMs && a.size === b.size;

/** Reads a file once for Trust, the listing and its use, and again only when it has changed. */
export function markdownOf({ path, stats }: DefinitionFile): Effect.Effect<Markdown, UserError> {
  const before = known.get(path);
  if (before && isSame(before.stats, stats)) return Effect.succeed(before.markdown);
  return Effect.flatMap(readText(path, stats), (text) =>
    Effect.map(parseMarkdown(path, text ?? ""), (markdown) => (known.set(path, { stats, markdown }), markdown)),
  );
}
