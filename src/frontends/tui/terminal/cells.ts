import { type OptimizedBuffer, RGBA, TextAttributes } from "@opentui/core";
import { type Line, PLAIN, type Style } from "../draw/line";
import type { Palette } from "../theme";

const { BOLD, ITALIC, UNDERLINE, STRIKETHROUGH } = TextAttributes;
const colors = new Map<string, RGBA>();
const OWN_COLOR = RGBA.defaultForeground();

function colorOf(name: Style["color"], palette: Palette | undefined): RGBA | undefined {
  const hex = name && palette?.[name];
  return hex ? colors.getOrInsertComputed(hex, RGBA.fromHex) : undefined;
}

function attributesOf({ bold, italic, underline, strike }: Style): number {
  return (bold ? BOLD : 0) | (italic ? ITALIC : 0) | (underline ? UNDERLINE : 0) | (strike ? STRIKETHROUGH : 0);
}

/** Each piece of text costs a call into OpenTUI, so neighbours that look the same go as one. */
export function fillCells(buffer: OptimizedBuffer, lines: readonly Line[], palette: Palette | undefined): void {
  lines.forEach((line, y) => {
    let x = 0;
    let run = "";
    let look = PLAIN;
    const draw = (): void => {
      const color = colorOf(look.color, palette) ?? OWN_COLOR;
      buffer.drawText(run, x, y, color, colorOf(look.background, palette), attributesOf(look));
      x += Bun.stringWidth(run);
      run = "";
    };
    for (const { text, style } of line) {
      const blends = style === look || (isBare(style) && isBare(look) && (!text.trim() || !run.trim()));
      if (run && !blends) draw();
      if (!run.trim()) look = style;
      run += text;
    }
    if (run) draw();
  });
}

/** A space in such a style looks like any other. */
function isBare({ background, underline, strike }: Style): boolean {
  return !background && !underline && !strike;
}
