import { type Line, type Span, span, type Style, textOf } from "./line";

/** Where a row starts and ends in its text. */
export type Row = readonly [start: number, end: number];

const WIDE = String.raw`\u2e80-\u9fff\uf900-\ufaff\uff00-\uff60\u{20000}-\u{3ffff}`;
/** Chinese and Japanese may break between any two characters, but never just inside a bracket or before punctuation. */
const PIECE = new RegExp(
  String.raw` +|[（「『《【“]*(?:[${WIDE}]\p{M}*|[^ ${WIDE}]+)[，。、；：！？）」』》】”]*`,
  "gu",
);

let segmenter: Intl.Segmenter | undefined;

export function graphemes(text: string): Intl.Segments {
  return (segmenter ??= new Intl.Segmenter()).segment(text);
}

/** Breaks text into rows of at most `width` cells. With `anywhere`, as for code, words and spaces count for nothing. */
export function rowsOf(text: string, width: number, anywhere = false): Row[] {
  const rows: Row[] = [];
  let at = 0;
  for (const line of text.split("\n")) {
    let [start, end, used] = [at, at, 0];
    const place = (piece: string, cells: number): void => {
      if (used > 0 && used + cells > width) {
        rows.push([start, end]);
        [start, used] = [at, 0];
      }
      at += piece.length;
      used += cells;
      end = at;
    };
    const whole = anywhere || Bun.stringWidth(line) <= width;
    for (const piece of whole ? [line] : (line.match(PIECE) ?? [])) {
      const cells = Bun.stringWidth(piece);
      if (!whole && piece[0] === " " && used > 0) [at, used] = [at + piece.length, used + cells];
      else if (cells <= width) place(piece, cells);
      else if (/^[ -~]*$/.test(piece)) for (const character of piece) place(character, 1);
      else for (const { segment } of graphemes(piece)) place(segment, Bun.stringWidth(segment));
    }
    rows.push([start, end]);
    at++;
  }
  return rows;
}

export function wrap(line: Line, width: number, anywhere = false): Line[] {
  let [index, offset] = [0, 0];
  return rowsOf(textOf(line), width, anywhere).map(([start, end]) => {
    const row: Span[] = [];
    for (let piece = line[index]; piece && offset < end; piece = line[++index]) {
      const text = piece.text.slice(Math.max(0, start - offset), end - offset);
      if (text) row.push({ text, style: piece.style });
      if (offset + piece.text.length > end) break;
      offset += piece.text.length;
    }
    return row;
  });
}

export function paragraph(text: string, width: number, style?: Style): Line[] {
  return wrap([span(text, style)], width);
}

const TAIL_STEP = 2000;

/** The last rows of a text that keeps growing, at a cost that does not grow with it. */
export function lastRows(text: string, count: number, width: number, style?: Style): Line[] {
  if (count < 1) return [];
  // A start that moved with every character would move the line breaks too.
  const start = Math.floor(Math.max(0, text.length - count * width) / TAIL_STEP) * TAIL_STEP;
  const tail = text.slice(start).trimEnd().split("\n").slice(-count).join("\n");
  return tail ? paragraph(tail, width, style).slice(-count) : [];
}
