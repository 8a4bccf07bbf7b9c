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

/** The width of the widest text that fits in `limit`, so that one long text does not push a whole column aside. */
export function columnOf(texts: readonly string[], limit: number): number {
  const widths = texts.map((text) => Bun.stringWidth(text)).filter((width) => width <= limit);
  return widths.length > 0 ? widths.reduce((most, width) => Math.max(most, width)) : limit;
}

/** A key that is too long for the column has its value on the next line. */
export function drawFields(fields: readonly (readonly [string, string])[], { width }: Look): Line[] {
  const names = fields.map(([key]) => key);
  const limit = Math.floor(width / 2) - GAP;
  const isStacked = width < MIN_WIDTH && names.some((key) => Bun.stringWidth(key) > limit);
  const keys = isStacked ? 0 : columnOf(names, limit);
  return fields.flatMap(([name, text]) => {
    const [key, value] = [[span(name, DIM)], [span(text)]];
    if (keys > 0 && widthOf(key) <= keys) return drawRow([key, value], [keys, width - keys - GAP]);
    return [...wrap(key, width), ...prefixed(wrap(value, width - keys - GAP), spaces(keys + GAP))];
  });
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
