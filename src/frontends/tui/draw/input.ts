import { type Draft, FOLD } from "../state/draft";
import { ACCENT, type Line, type Span, span, TAB, textOf } from "./line";
import { graphemes, rowsOf, wrap } from "./wrap";

export interface Point {
  readonly x: number;
  readonly y: number;
}

/** Lines, and where in them the terminal's cursor belongs. */
export interface Drawing {
  readonly lines: readonly Line[];
  readonly caret?: Point;
}

function foldLabel(paste: string): string {
  const lines = paste.trimEnd().split("\n", 100_000).length;
  return lines > 1 && lines < 100_000 ? `[Pasted ${lines} lines]` : `[Pasted ${paste.length} characters]`;
}

const labels = new WeakMap<Draft["pastes"], readonly string[]>();

/** The draft as it is shown, up to an offset in its text. */
function shown({ text, pastes }: Draft, end = text.length): Span[] {
  const folds = labels.getOrInsertComputed(pastes, () => pastes.map(foldLabel));
  return text
    .slice(0, end)
    .split(FOLD)
    .flatMap((piece, at) => (at === 0 ? [span(piece)] : [span(folds[at - 1] ?? "", ACCENT), span(piece)]));
}

export function drawDraft(draft: Draft, width: number): Required<Drawing> {
  const line = shown(draft);
  const before = textOf(shown(draft, draft.caret));
  const rows = rowsOf(textOf(line), width);
  const y = rows.findLastIndex(([start]) => start <= before.length);
  const x = Math.min(width, Bun.stringWidth(before.slice(rows[y]?.[0])));
  return { lines: wrap(line, width), caret: { x, y } };
}

/** Where the caret lands one row up or down, or nothing when there is no such row. */
export function caretInRow(draft: Draft, width: number, step: 1 | -1): number | undefined {
  const { x, y } = drawDraft(draft, width).caret;
  const text = textOf(shown(draft));
  const [start, end] = rowsOf(text, width)[y + step] ?? [];
  if (start === undefined) return undefined;
  let [target, cells] = [start, 0];
  for (const { segment } of graphemes(text.slice(start, end))) {
    cells += Bun.stringWidth(segment);
    if (cells <= x) target += segment.length;
  }
  let [caret, offset, fold] = [0, 0, 0];
  for (; offset < target; caret++) {
    const character = draft.text[caret];
    offset += character === FOLD ? foldLabel(draft.pastes[fold++] ?? "").length : character === "\t" ? TAB.length : 1;
  }
  // Inside a fold or a tab there is no place to stand.
  return offset > target && step < 0 ? caret - 1 : caret;
}

/** At most `height` rows, with the caret among them. */
export function aroundCaret({ lines, caret }: Required<Drawing>, height: number): Required<Drawing> {
  const top = Math.max(0, Math.min(lines.length - height, caret.y - Math.floor(height / 2)));
  return { lines: lines.slice(top, top + height), caret: { x: caret.x, y: caret.y - top } };
}

/** Drawings, one under the other. */
export function stacked(parts: readonly Drawing[]): Drawing {
  const lines: Line[] = [];
  let caret: Point | undefined;
  for (const part of parts) {
    if (part.caret) caret = { x: part.caret.x, y: lines.length + part.caret.y };
    lines.push(...part.lines);
  }
  return { lines, caret };
}
