import { inert } from "../../../domain/plain-text";
import type { Color, Glyphs } from "../theme";

export interface Style {
  readonly color?: Color;
  readonly background?: Color;
  readonly bold?: boolean;
  readonly italic?: boolean;
  readonly underline?: boolean;
  readonly strike?: boolean;
}

export interface Span {
  readonly text: string;
  readonly style: Style;
}

/** One row of the terminal. Before `wrap`, it may be longer than a row and hold line breaks. */
export type Line = readonly Span[];

/** The room to draw in, and the characters to draw with. */
export interface Look {
  readonly width: number;
  readonly glyphs: Glyphs;
}

export const PLAIN: Style = {};
export const BOLD: Style = { bold: true };
export const DIM: Style = { color: "dim" };
export const FAINT: Style = { color: "faint" };
export const ACCENT: Style = { color: "accent" };
export const TAB = "    ";

/** The one way for text to reach the screen, and so the place where control sequences are removed. */
export function span(text: string, style = PLAIN): Span {
  return { text: /[^ -~]/.test(text) ? inert(text).replaceAll("\t", TAB) : text, style };
}

export function spaces(count: number, style = PLAIN): Span {
  return { text: " ".repeat(Math.max(0, count)), style };
}

export function widthOf(line: Line): number {
  return line.reduce((sum, { text }) => sum + Bun.stringWidth(text), 0);
}

export function textOf(line: Line): string {
  return line.map(({ text }) => text).join("");
}

export function narrowed(look: Look, by: number): Look {
  return { ...look, width: Math.max(2, look.width - by) };
}

/** Puts `first` before the first line, and `rest` before the others. */
export function prefixed(lines: readonly Line[], first: Span, rest = spaces(Bun.stringWidth(first.text))): Line[] {
  return lines.map((line, row) => {
    const prefix = row === 0 ? first : rest;
    return line.length === 0 && !prefix.text.trim() ? line : [prefix, ...line];
  });
}

/** Joins groups of lines with an empty line between them. */
export function spaced(groups: readonly (readonly Line[])[]): Line[] {
  return groups.filter((group) => group.length > 0).flatMap((group, at) => (at === 0 ? group : [[], ...group]));
}

/** Extends a line to `width` on a background colour. */
export function filled(line: Line, width: number, background: Color): Line {
  return [...line, spaces(width - widthOf(line))].map(({ text, style }) => ({
    text,
    style: { ...style, color: style.color ?? "ink", background },
  }));
}

/** One row: line breaks become spaces, and what does not fit is cut. */
export function clipped(line: Line, { width, glyphs }: Look): Line {
  const flat = line.map(({ text, style }) => ({ text: text.replace(/\n\s*/g, " "), style }));
  if (widthOf(flat) <= width) return flat;
  let room = width - glyphs.more.length;
  const kept = flat.map(({ text, style }) => {
    const head = room > 0 ? Bun.sliceAnsi(text, 0, room) : "";
    // A wide character may straddle the edge.
    const fitting = Bun.stringWidth(head) > room ? Bun.sliceAnsi(text, 0, Math.max(0, room - 1)) : head;
    room -= Bun.stringWidth(text);
    return { text: fitting, style };
  });
  return [...kept, span(glyphs.more.slice(0, width), DIM)];
}

export function moreLines(count: number, { glyphs }: Look): Line {
  return [span(`${glyphs.more} ${count} more ${count === 1 ? "line" : "lines"}`, DIM)];
}

/** Remembers the drawing of a value that never changes, for as long as the width stays the same. */
export function remembered<T extends object>(draw: (value: T, look: Look) => Line[]): typeof draw {
  const drawings = new WeakMap<T, { readonly width: number; readonly lines: Line[] }>();
  return (value, look) => {
    const known = drawings.get(value);
    if (known?.width === look.width) return known.lines;
    const lines = draw(value, look);
    drawings.set(value, { width: look.width, lines });
    return lines;
  };
}
