import { type OptimizedBuffer, RGBA, TextAttributes } from "@opentui/core";
import type { Line, Style } from "../draw/line";
import type { Palette } from "../theme";

const colors = new Map<string, RGBA>();
const OWN_COLOR = RGBA.defaultForeground();

function colorOf(name: Style["color"], palette: Palette | undefined): RGBA | undefined {
  const hex = name && palette?.[name];
  return hex ? colors.getOrInsertComputed(hex, RGBA.fromHex) : undefined;
}

function attributesOf({ bold, italic, underline, strike }: Style): number {
  const { BOLD, ITALIC, UNDERLINE, STRIKETHROUGH } = TextAttributes;
  return (bold ? BOLD : 0) | (italic ? ITALIC : 0) | (underline ? UNDERLINE : 0) | (strike ? STRIKETHROUGH : 0);
}

/** Each piece of text costs a call into OpenTUI, so neighbours that look the same go as one. */
export function fillCells(buffer: OptimizedBuffer, lines: readonly Line[], palette: Palette | undefined): void {
  lines.forEach((line, y) => {
    let [x, run] = [0, ""];
    line.forEach(({ text, style }, at) => {
      run += text;
      const next = line[at + 1]?.style;
      if (next === style || (next && isBare(style) && isBare(next) && !run.trim())) return;
      const [color, background] = [colorOf(style.color, palette), colorOf(style.background, palette)];
      if (run) buffer.drawText(run, x, y, color ?? OWN_COLOR, background, attributesOf(style));
      [x, run] = [x + Bun.stringWidth(run), ""];
    });
  });
}

/** A space in such a style looks like any other. */
function isBare({ background, underline, strike }: Style): boolean {
  return !background && !underline && !strike;
}
