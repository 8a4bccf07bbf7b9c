import { BOLD, DIM, FAINT, type Line, type Look, prefixed, spaced, spaces, span, widthOf } from "./line";
import { wrap } from "./wrap";

export interface Table {
  readonly head: readonly Line[];
  readonly rows: readonly (readonly Line[])[];
  readonly aligns?: readonly (string | undefined)[];
}

const GAP = 2;
/** A terminal of 55 columns, less the margin that replies and panels have. */
const MIN_WIDTH = 53;
const MIN_COLUMN = 8;

/** In a narrow terminal, each row becomes lines of keys and values. */
export function drawTable({ head, rows, aligns }: Table, look: Look): Line[] {
  const widths = columnWidths([head, ...rows], look.width);
  if (!widths || (look.width < MIN_WIDTH && rows.length > 0)) {
    const item = (cell: Line, at: number): Line[] =>
      wrap(
        widthOf(head[at] ?? []) > 0 ? [...restyled(head[at] ?? [], DIM), span(": ", DIM), ...cell] : cell,
        look.width,
      );
    return spaced((rows.length > 0 ? rows : [head.map(() => [])]).map((row) => row.flatMap(item)));
  }
  const body = rows.flatMap((row) => drawRow(row, widths, aligns));
  if (head.every((cell) => widthOf(cell) === 0)) return body;
  const titles = head.map((cell) => restyled(cell, BOLD));
  const rules = widths.map((width) => [span(look.glyphs.rule.repeat(width), FAINT)]);
  return [...drawRow(titles, widths, aligns), ...drawRow(rules, widths), ...body];
}

export function drawFields(fields: readonly (readonly [string, string])[], { width }: Look): Line[] {
  const rows = fields.map(([key, value]) => [[span(key, DIM)], [span(value)]] as const);
  const keys = rows.reduce((most, [key]) => Math.max(most, widthOf(key)), 1);
  if (keys + GAP <= width / 2) return rows.flatMap((row) => drawRow(row, [keys, width - keys - GAP]));
  return rows.flatMap(([key, value]) => [...wrap(key, width), ...prefixed(wrap(value, width - GAP), spaces(GAP))]);
}

/** Narrow columns keep their width, and the others share the rest. Nothing, when that would leave slivers. */
function columnWidths(rows: readonly (readonly Line[])[], total: number): number[] | undefined {
  const wanted: number[] = [];
  for (const row of rows) row.forEach((cell, at) => (wanted[at] = Math.max(wanted[at] ?? 1, widthOf(cell))));
  let room = total - GAP * (wanted.length - 1);
  for (const [at, width] of wanted.toSorted((a, b) => a - b).entries()) {
    const share = Math.floor(room / (wanted.length - at));
    if (width > share) return share < MIN_COLUMN ? undefined : wanted.map((one) => Math.min(one, share));
    room -= width;
  }
  return wanted;
}

function drawRow(cells: readonly Line[], widths: readonly number[], aligns?: Table["aligns"]): Line[] {
  const wrapped = widths.map((width, at) => wrap(cells[at] ?? [], width));
  return Array.from({ length: Math.max(...wrapped.map((lines) => lines.length)) }, (_, row) =>
    widths.flatMap((width, at) => {
      const line = wrapped[at]?.[row] ?? [];
      const slack = width - widthOf(line);
      const before = aligns?.[at] === "right" ? slack : aligns?.[at] === "center" ? Math.floor(slack / 2) : 0;
      return [spaces(before), ...line, spaces(at === widths.length - 1 ? 0 : slack - before + GAP)];
    }),
  );
}

function restyled(line: Line, base: typeof BOLD): Line {
  return line.map(({ text, style }) => ({ text, style: { ...base, ...style } }));
}
