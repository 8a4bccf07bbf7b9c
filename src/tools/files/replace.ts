import { Result } from "effect";
import { ToolError } from "../../domain/errors";
import { matchesByLine } from "./indentation";
import { nearestText } from "./nearest";
import { countLines } from "./page";
import type { EditArguments } from "./tools";

/** A span of the text, and what takes its place. */
export interface Replacement {
  readonly start: number;
  readonly end: number;
  readonly text: string;
}

export interface Search {
  readonly from: string;
  readonly to: string;
  /** The most matches to look for. */
  readonly limit: number;
  /** Matches that overlap count too, since they make an edit just as ambiguous. */
  readonly overlaps: boolean;
}

export interface Replaced {
  readonly text: string;
  readonly count: number;
  /** The match was found only by passing over indentation. */
  readonly reindented: boolean;
}

const MAX_LISTED = 10;
const MAX_REPLACED = 100_000;
const withLf = (text: string): string => text.replaceAll("\r\n", "\n");

/** Makes one edit. Every character outside the matches stays, and new lines end as the line that they join does. */
export function replaceText(text: string, edit: Omit<EditArguments, "path">): Result.Result<Replaced, ToolError> {
  const fail = (code: string, message: string, output?: string): Result.Result<never, ToolError> =>
    Result.fail(new ToolError({ code, message, output }));
  // An edit that spells out the file's own carriage returns is taken at its word.
  const verbatim = edit.old_text.includes("\r") && text.includes(edit.old_text);
  const normal = verbatim ? (same: string): string => same : withLf;
  const [haystack, from, to] = [normal(text), normal(edit.old_text), normal(edit.new_text)];
  if (from === "") return fail("INVALID_ARGUMENTS", "old_text is empty. To create a file, use write_file.");
  if (from === to) return fail("INVALID_ARGUMENTS", "old_text and new_text are the same.");

  const search = { from, to, limit: (edit.replace_all ? MAX_REPLACED : MAX_LISTED) + 1, overlaps: !edit.replace_all };
  const exact = exactMatches(haystack, search);
  const found = exact.length > 0 ? exact : matchesByLine(haystack, search);
  if (found.length === 0) {
    const nearest = nearestText(withLf(text), from);
    return fail("MATCH_NOT_FOUND", `old_text is not in the file.${nearest ? " Nearest:" : " Read it again."}`, nearest);
  }
  if (found.length > 1 && !edit.replace_all) {
    const lines = found.slice(0, MAX_LISTED).map(({ start }) => countLines(haystack.slice(0, start + 1)));
    const where = `${found.length > MAX_LISTED ? "many" : found.length} times (lines ${lines.join(", ")}${found.length > MAX_LISTED ? ", …" : ""})`;
    return fail("MATCH_NOT_UNIQUE", `old_text occurs ${where}. Add lines around it, or set replace_all.`);
  }

  if (found.length > MAX_REPLACED) {
    return fail("INVALID_ARGUMENTS", `old_text occurs over ${MAX_REPLACED} times. Use a command such as sed.`);
  }

  const placed = haystack.length === text.length ? found : withOwnLineEnds(text, haystack, found);
  const pieces = placed.map(({ start, text: added }, index) => text.slice(placed[index - 1]?.end ?? 0, start) + added);
  const edited = pieces.join("") + text.slice(placed.at(-1)?.end);
  return Result.succeed({ text: edited, count: placed.length, reindented: exact.length === 0 });
}

function exactMatches(text: string, { from, to, limit, overlaps }: Search): Replacement[] {
  const found: Replacement[] = [];
  const step = overlaps ? 1 : from.length;
  for (let start = text.indexOf(from); start >= 0 && found.length < limit; start = text.indexOf(from, start + step)) {
    found.push({ start, end: start + from.length, text: to });
  }
  return found;
}

/** Takes replacements in `lfText`, in order, to `text`, which has CRLF in some places. */
function withOwnLineEnds(text: string, lfText: string, replacements: readonly Replacement[]): Replacement[] {
  let [passed, nextCrlf, lineEnd] = [0, text.indexOf("\r\n"), -1];
  function offsetOf(lfOffset: number): number {
    for (; nextCrlf >= 0 && nextCrlf - passed < lfOffset; passed++) nextCrlf = text.indexOf("\r\n", nextCrlf + 2);
    return lfOffset + passed;
  }
  const lastLineEnd = text.lastIndexOf("\n");

  return replacements.map((whole) => {
    const changed = narrowed(lfText, whole);
    const [start, end] = [offsetOf(changed.start), offsetOf(changed.end)];
    if (lineEnd < start) lineEnd = start > lastLineEnd ? lastLineEnd : text.indexOf("\n", start);
    return { start, end, text: text[lineEnd - 1] === "\r" ? changed.text.replaceAll("\n", "\r\n") : changed.text };
  });
}

/** Without the start and end that old and new text share, so that lines quoted as context keep their line ends. */
function narrowed(whole: string, { start, end, text }: Replacement): Replacement {
  const most = Math.min(end - start, text.length);
  let [head, tail] = [0, 0];
  while (head < most && whole[start + head] === text[head]) head++;
  while (head + tail < most && whole[end - 1 - tail] === text[text.length - 1 - tail]) tail++;
  return { start: start + head, end: end - tail, text: text.slice(head, text.length - tail) };
}
