import type { Diff } from "../../../domain/diff";
import { highlighted } from "./highlight";
import { BOLD, DIM, filled, type Line, type Look, moreLines, narrowed, PLAIN, prefixed, span } from "./line";
import { wrap } from "./wrap";

const CHANGES = {
  "+": { color: "good", row: "addedRow" },
  "-": { color: "error", row: "removedRow" },
} as const;

/** A file's changes with their line numbers, cut after `limit` lines. */
export function drawDiff({ path, patch, added, removed }: Diff, look: Look, limit = Infinity): Line[] {
  const all = patch ? patch.replace(/\n$/, "").split("\n") : [];
  const shown = all.slice(0, limit);
  const language = /[^./]*$/.exec(path)?.[0];
  const starts = shown.flatMap((line, at) => (at === 0 || line.startsWith("@@") ? [at] : []));
  const hunks = starts.map((start, at) => hunkOf(shown.slice(start, starts[at + 1])));
  const digits = String(
    hunks.reduce((most, { old, next, lines }) => Math.max(most, Math.max(old, next) + lines.length - 1), 0),
  ).length;

  const title = [span(path, BOLD), span(` +${added}`, { color: "good" }), span(` -${removed}`, { color: "error" })];
  const gap = [span(look.glyphs.more.padStart(digits), DIM)];
  return [
    ...wrap(title, look.width),
    ...hunks.flatMap((hunk, at) => [...(at > 0 ? [gap] : []), ...drawHunk(hunk, language, digits, look)]),
    ...(all.length > shown.length ? [moreLines(all.length - shown.length, look)] : []),
  ];
}

interface Hunk {
  readonly old: number;
  readonly next: number;
  readonly lines: readonly string[];
}

function hunkOf(lines: readonly string[]): Hunk {
  const header = /^@@ -(\d+)\S* \+(\d+)/.exec(lines[0] ?? "");
  return { old: Number(header?.[1] ?? 1), next: Number(header?.[2] ?? 1), lines: lines.slice(header ? 1 : 0) };
}

function drawHunk({ old, next, lines }: Hunk, language: string | undefined, digits: number, look: Look): Line[] {
  const { width } = narrowed(look, digits + 3);
  const source = lines.map((line) => (line[0] === "\\" ? "" : line.slice(1))).join("\n");
  const code = wrap(highlighted(source, language), Infinity);
  return lines.flatMap((line, at) => {
    const sign = line[0] ?? " ";
    if (sign === "\\") return wrap([span(line, DIM)], look.width);
    const number = sign === "-" ? old : next;
    if (sign !== "+") old++;
    if (sign !== "-") next++;
    const change = sign === "+" || sign === "-" ? CHANGES[sign] : undefined;
    const signed = prefixed(
      wrap(code[at] ?? [], width, true),
      span(`${sign} `, change ? { color: change.color } : PLAIN),
    );
    const rows = prefixed(signed, span(`${String(number).padStart(digits)} `, DIM));
    return change ? rows.map((row) => filled(row, look.width, change.row)) : rows;
  });
}
