import { Effect } from "effect";
import type { UserError } from "../../domain/errors";
import { stampFrom } from "../../host/quiet-reads";
import { readText } from "../config/document";
import { type Markdown, parseMarkdown } from "../config/front-matter";
import type { DefinitionFile } from "./discover";

const known = new Map<string, { readonly stamp: string; readonly markdown: Markdown }>();

/** Reads a file once for Trust, the listing and its use, and again only when it has changed. */
export function markdownOf({ path, stats }: DefinitionFile): Effect.Effect<Markdown, UserError> {
  const stamp = stampFrom(stats);
  const before = known.get(path);
  if (before?.stamp === stamp) return Effect.succeed(before.markdown);
  return Effect.flatMap(readText(path, stats), (text) =>
    Effect.map(parseMarkdown(path, text ?? ""), (markdown) => (known.set(path, { stamp, markdown }), markdown)),
  );
}
