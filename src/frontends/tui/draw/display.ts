import type { Display, Panel } from "../../../domain/display";
import type { Color } from "../theme";
import { drawDiff } from "./diff";
import { highlighted } from "./highlight";
import { ACCENT, BOLD, DIM, FAINT, type Line, type Look, narrowed, PLAIN, prefixed, spaced, span } from "./line";
import { drawMarkdown } from "./markdown";
import { drawFields, drawTable } from "./table";
import { paragraph, wrap } from "./wrap";

type Of<Kind> = Extract<Display, { readonly kind: Kind }>;

/** A bar down the side sets local output apart from a model's reply. */
export function drawPanel({ title, blocks }: Panel, look: Look): Line[] {
  const inner = narrowed(look, 2);
  const heading = title ? paragraph(title, inner.width, { ...ACCENT, bold: true }) : [];
  const bar = span(`${look.glyphs.bar} `, FAINT);
  return prefixed([...heading, ...spaced(blocks.map((block) => drawDisplay(block, inner)))], bar, bar);
}

export function drawDisplay(display: Display, look: Look): Line[] {
  switch (display.kind) {
    case "text":
      return paragraph(display.text, look.width, { color: display.tone });
    case "markdown":
      return drawMarkdown(display.text, look);
    case "code":
      return wrap(highlighted(display.text.trimEnd(), display.language), look.width, true);
    case "diff":
      return drawDiff(display, look);
    case "fields":
      return drawFields(display.fields, look);
    case "table": {
      const cells = (row: readonly string[]): Line[] => row.map((text) => [span(text)]);
      return drawTable({ head: cells(display.columns), rows: display.rows.map(cells) }, look);
    }
    case "grid":
      return drawGrid(display, look);
    case "todo":
      return display.items.flatMap((item) => drawTodo(item, look));
  }
}

const TODO_STYLES = {
  open: [DIM, PLAIN],
  active: [ACCENT, BOLD],
  done: [{ color: "good" }, DIM],
} as const;

function drawTodo({ text, state }: Of<"todo">["items"][number], look: Look): Line[] {
  const [marker, body] = TODO_STYLES[state];
  return prefixed(paragraph(text, narrowed(look, 2).width, body), span(`${look.glyphs[state]} `, marker));
}

const GRID_CELLS = 100;
const GRID_COLORS: readonly Color[] = ["accent", "keyword", "good", "warning", "type", "number", "error"];

function drawGrid({ total, shares }: Of<"grid">, { width, glyphs }: Look): Line[] {
  const free = span(`${glyphs.cells.charAt(0)} `, FAINT);
  const marked = shares.map(({ label, amount }, at) => {
    const glyph = glyphs.cells.charAt(1 + (at % (glyphs.cells.length - 1)));
    const mark = /^free\b/i.test(label) ? free : span(`${glyph} `, { color: GRID_COLORS[at % GRID_COLORS.length] });
    return { label, amount, mark, share: Math.min(1, Math.max(0, amount / Math.max(1, total))) };
  });
  const used = marked.flatMap(({ mark, share }) =>
    Array.from({ length: Math.max(Math.sign(share), Math.round(share * GRID_CELLS)) }, () => mark),
  );
  const cells = Array.from({ length: GRID_CELLS }, (_, at) => used[at] ?? free);
  const labels = marked.reduce((most, { label }) => Math.max(most, Bun.stringWidth(label)), 0);
  const legend = marked.flatMap(({ label, amount, mark, share }) => {
    const figure = amount.toLocaleString("en-US").padStart(10 + labels - Bun.stringWidth(label));
    return wrap([mark, span(label + figure), span(`${(100 * share).toFixed(1)}%`.padStart(7), DIM)], width);
  });
  return spaced([wrap(cells, width >= 40 ? 40 : Math.max(2, Math.min(20, width - (width % 2))), true), legend]);
}
