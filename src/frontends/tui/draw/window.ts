import { clipped, DIM, type Line, type Look, span } from "./line";

/** A part of some lines that PageUp and PageDown move. */
export interface Window {
  readonly lines: readonly Line[];
  /** The first line shown, and how many a key moves by. */
  readonly top: number;
  readonly page: number;
}

export function windowOf(lines: readonly Line[], height: number, wanted: number, look: Look): Window {
  if (lines.length <= height) return { lines, top: 0, page: 0 };
  const page = Math.max(1, height - 1);
  const top = Math.max(0, Math.min(wanted, lines.length - page));
  const position = `Lines ${top + 1}-${top + page} of ${lines.length} ${look.glyphs.dot} PageUp, PageDown`;
  const style = top + page < lines.length ? ({ color: "warning" } as const) : DIM;
  return { lines: [...lines.slice(top, top + page), clipped([span(position, style)], look)], top, page };
}

/** At most `height` items, with the selected one among them. */
export function aroundSelected<T>(items: readonly T[], selected: number, height: number): readonly T[] {
  const top = Math.max(0, Math.min(items.length - height, selected - Math.floor(height / 2)));
  return items.slice(top, top + height);
}
