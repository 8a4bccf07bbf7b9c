import type { IBufferCell, Terminal } from "@xterm/headless";

export interface Colors {
  readonly text: string;
  readonly background: string;
}

const [CELL, ROW, MARGIN] = [9, 20, 18];
const FONTS = "'DejaVu Sans Mono', Menlo, Consolas, monospace";
/** Drawn as shapes, since fonts leave gaps between them: x, y, width and height within a cell. */
const SHAPES: Readonly<Record<string, readonly [number, number, number, number]>> = {
  "█": [0, 0, CELL, ROW],
  "▀": [0, 0, CELL, ROW / 2],
  "▄": [0, ROW / 2, CELL, ROW / 2],
  "─": [0, ROW / 2, CELL, 1],
  "│": [4, 0, 1, ROW],
};

const hex = (color: number): string => `#${color.toString(16).padStart(6, "0")}`;
const box = (x: number, y: number, width: number, height: number): string => `M${x} ${y}h${width}v${height}h-${width}z`;

function attributesOf(cell: IBufferCell, fill: string): string {
  const decoration = cell.isUnderline() ? "underline" : cell.isStrikethrough() ? "line-through" : "";
  return [
    `fill="${fill}"`,
    cell.isBold() ? ' font-weight="bold"' : "",
    cell.isItalic() ? ' font-style="italic"' : "",
    decoration && ` text-decoration="${decoration}"`,
  ].join("");
}

/** What an emulated terminal holds, scrollback included, as SVG. */
export function pictureOf(terminal: Terminal, colors: Colors): string {
  const buffer = terminal.buffer.active;
  let rows = buffer.length;
  while (
    rows > 1 &&
    !buffer
      .getLine(rows - 1)
      ?.translateToString()
      .trim()
  )
    rows--;
  const shapes = new Map<string, string>();
  const texts = new Map<string, string>();
  const add = (to: Map<string, string>, key: string, value: string): unknown =>
    to.set(key, (to.get(key) ?? "") + value);

  for (let row = 0; row < rows; row++) {
    for (let column = 0; column < terminal.cols; column++) {
      const cell = buffer.getLine(row)?.getCell(column);
      if (!cell) continue;
      const [x, y] = [MARGIN + column * CELL, MARGIN + row * ROW];
      const fill = cell.isFgRGB() ? hex(cell.getFgColor()) : colors.text;
      const shape = SHAPES[cell.getChars()];
      if (cell.isBgRGB()) add(shapes, hex(cell.getBgColor()), box(x, y, CELL * cell.getWidth(), ROW));
      if (shape) add(shapes, fill, box(x + shape[0], y + shape[1], shape[2], shape[3]));
      else if (cell.getChars().trim()) {
        add(texts, attributesOf(cell, fill), `<text x="${x}" y="${y + 15}">${Bun.escapeHTML(cell.getChars())}</text>`);
      }
    }
  }

  const [width, height] = [terminal.cols * CELL + 2 * MARGIN, rows * ROW + 2 * MARGIN];
  return [
    `<svg xmlns="http://www.w3.org/2000/svg" width="${width}" height="${height}" viewBox="0 0 ${width} ${height}" font-family="${FONTS}" font-size="15">`,
    `<rect width="${width}" height="${height}" rx="10" fill="${colors.background}"/>`,
    ...[...shapes].map(([fill, path]) => `<path fill="${fill}" d="${path}"/>`),
    ...[...texts].map(([attributes, characters]) => `<g ${attributes}>${characters}</g>`),
    "</svg>\n",
  ].join("\n");
}
