import type { Replacement, Search } from "./replace";

/** The indentation of one line, as the model quoted it and as the file has it. */
type Level = readonly [quoted: string, actual: string];

const USUAL_TAB_WIDTH = 4;
/** In a text that repeats itself beyond this, indentation must be quoted exactly. */
const MAX_COMPARED_LINES = 200_000;
const indentOf = (line: string): string => /^[ \t]*/.exec(line)?.[0] ?? "";
const bodyOf = (line: string): string => line.slice(indentOf(line).length);

/** Finds whole lines that differ from `from` only in indentation, and indents `to` as the file does there. */
export function matchesByLine(text: string, { from, to, limit, overlaps }: Search): Replacement[] {
  const takesLineEnd = from.endsWith("\n");
  const quoted = (takesLineEnd ? from.slice(0, -1) : from).split("\n");
  const wanted = quoted.map(bodyOf);
  if (!wanted.some(Boolean)) return [];
  // Both get a line end on each side, so that only whole lines match.
  const bodies = `\n${text}\n`.replace(/\n[ \t]+/g, "\n");
  const needle = `\n${wanted.join("\n")}\n`;

  const found: Replacement[] = [];
  let [passed, start, compared] = [0, 0, 0];
  for (let at = bodies.indexOf(needle); at >= 0 && found.length < limit; at = bodies.indexOf(needle, at + 1)) {
    for (; passed < at; passed = bodies.indexOf("\n", passed + 1)) start = text.indexOf("\n", start) + 1;
    if (!overlaps && start < (found.at(-1)?.end ?? 0)) continue;
    if ((compared += wanted.length) > MAX_COMPARED_LINES) return [];
    const actual = text.slice(start).split("\n", wanted.length);
    const indented = reindent(quoted, actual, to);
    const end = start + actual.join("\n").length + +takesLineEnd;
    if (indented !== undefined && end <= text.length) found.push({ start, end, text: indented });
  }
  return found;
}

/** Nothing when the two nest differently, which in Python or YAML makes them different code. */
function reindent(quoted: readonly string[], actual: readonly string[], to: string): string | undefined {
  const levels = quoted.flatMap((line, at): Level[] =>
    bodyOf(line) ? [[indentOf(line), indentOf(actual[at] ?? "")]] : [],
  );
  const lines = to.split("\n");
  const indentAll = (convert: (indent: string) => string): string[] =>
    lines.map((line) => (bodyOf(line) ? convert(indentOf(line)) + bodyOf(line) : line));
  if (nestsAlike(levels)) return indentAll(converter(levels, lines)).join("\n");

  // A quotation often starts at its first word, and leaves out the first line's indentation alone.
  const startsAtWord = /^\S/.test(quoted[0] ?? "") && /^\S/.test(to);
  const [first, ...rest] = levels;
  if (!startsAtWord || !first || !nestsAlike(rest) || rest.some(([indent]) => indent === "")) return undefined;
  return [first[1] + lines[0], ...indentAll(converter(rest, lines)).slice(1)].join("\n");
}

function nestsAlike(levels: readonly Level[]): boolean {
  const sorted = levels.toSorted((a, b) => a[0].length - b[0].length);
  return sorted.every((level, at) => {
    const previous = sorted[at - 1] ?? level;
    return Math.sign(level[0].length - previous[0].length) === Math.sign(level[1].length - previous[1].length);
  });
}

/** Levels that the match shows are looked up. Others keep their distance from the nearest one, in the file's unit. */
function converter(levels: readonly Level[], lines: readonly string[]): (indent: string) => string {
  const known = [...new Map(levels)].sort((a, b) => a[0].length - b[0].length);
  const [least = ["", ""], most = least] = [known[0], known.at(-1)];
  const ownUnit = (most[0] || lines.map(indentOf).find(Boolean))?.[0] ?? " ";
  const unit = most[1][0] ?? ownUnit;
  const scale =
    most !== least
      ? (most[1].length - least[1].length) / (most[0].length - least[0].length)
      : unit === ownUnit
        ? 1
        : most[0] && most[1]
          ? most[1].length / most[0].length
          : USUAL_TAB_WIDTH ** (unit === "\t" ? -1 : 1);

  return (indent) => {
    const [quoted, actual] = known.findLast(([level]) => level.length <= indent.length) ?? least;
    const distance = indent.length - quoted.length;
    const steps = Math.floor(distance * scale);
    if (distance < 0) return actual.slice(0, Math.max(0, actual.length + steps));
    // What is less than one step is alignment, as in the lines of a block comment.
    return actual + unit.repeat(steps) + " ".repeat(Math.round(distance - steps / scale));
  };
}
