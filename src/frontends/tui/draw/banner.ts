import type { Color } from "../theme";
import { DIM, type Line, type Look, span } from "./line";
import { paragraph } from "./wrap";

const NAME = "BETTERCODE";
const LETTERS: Readonly<Record<string, readonly string[]>> = {
  B: ["### ", "#  #", "### ", "#  #", "### "],
  E: ["####", "#   ", "### ", "#   ", "####"],
  T: ["#####", "  #  ", "  #  ", "  #  ", "  #  "],
  R: ["### ", "#  #", "### ", "# # ", "#  #"],
  C: [" ###", "#   ", "#   ", "#   ", " ###"],
  O: [" ## ", "#  #", "#  #", "#  #", " ## "],
  D: ["### ", "#  #", "#  #", "#  #", "### "],
};
const WIDTH = 52;

const colorAt = (letter: number): Color => (letter < "BETTER".length ? "accent" : "keyword");

export function drawBanner(caption: string, { width, glyphs }: Look): Line[] {
  const pixels = (letter: string, row: number): string => LETTERS[letter]?.[row] ?? "";
  const doubled = (letter: string, row: number): string =>
    pixels(letter, 2 * row).replace(/./g, (upper, x: number) =>
      glyphs.pixels.charAt(Number(upper === "#") + 2 * Number(pixels(letter, 2 * row + 1)[x] === "#")),
    );
  const [height, draw] = width < WIDTH ? [1, String] : glyphs.pixels ? [3, doubled] : [5, pixels];
  const picture = Array.from({ length: height }, (_, row) =>
    Array.from(NAME, (letter, at) =>
      span(draw(letter, row) + (height > 1 ? " " : ""), { color: colorAt(at), bold: height === 1 }),
    ),
  );
  return [...picture, ...paragraph(caption, width, DIM)];
}
