import { inert } from "./plain-text";

/** Collapsing must save more than the note that says where the original is. */
const WORTH_COLLAPSING = 200;
const MIN_RUN = 4;
/** A return to the start of the line, by itself or as the escape sequence that npm and ninja use. */
const LINE_START = /\r|\x1b\[[01]?G/;
const PROGRESS_BAR = /[=#█━■]{3}|[[|][=#> -]{8}/;

export interface Condensed {
  readonly text: string;
  /** More than colour was left out. */
  readonly collapsed: boolean;
}

/** Output as a terminal would leave it, without colours, and with runs of one line or one progress bar told once. */
export function condense(output: string): Condensed {
  // NUL separates names, as after `find -print0`.
  const text = output.replaceAll("\0", "␀");
  const plain = redrawn(text, (frames) => frames.join("\n"));
  const short = collapseRuns(LINE_START.test(text) ? redrawn(text, (frames) => frames.at(-1) ?? "") : plain);
  const collapsed = plain.length - short.length > WORTH_COLLAPSING;
  return { text: collapsed ? short : plain, collapsed };
}

/** Inert text. `pick` says what is left of a line that was drawn several times. */
function redrawn(text: string, pick: (frames: string[]) => string): string {
  const unix = text.replaceAll("\r\n", "\n");
  if (!LINE_START.test(unix)) return inert(unix);
  const framesOf = (line: string): string[] => line.split(LINE_START).filter((frame) => inert(frame).trim());
  return inert(unix.replace(/[^\n]+/g, (line) => (LINE_START.test(line) ? pick(framesOf(line)) : line)));
}

/** It walks the text in place: a list of a million short lines would take fifty times their size. */
function collapseRuns(text: string): string {
  const lineAt = (at: number): string => text.slice(at, (text.indexOf("\n", at) + 1 || text.length + 1) - 1);
  let kept = "";
  let copied = 0;
  for (let start = 0, end = 0; start < text.length; start = end) {
    const first = lineAt(start);
    const shape = shapeOf(first);
    let [count, last] = [0, first];
    for (let line = first; end < text.length && (line === first || shapeOf(line) === shape); line = lineAt(end)) {
      count++;
      last = line;
      end += line.length + 1;
    }
    if (count < MIN_RUN) continue;
    kept += text.slice(copied, start) + (last === first ? `${last}\n[that line ${count} times]` : last);
    copied = end - 1;
  }
  return kept + text.slice(copied);
}

/** The steps of one progress bar have the same shape. Any other line is its own. */
function shapeOf(line: string): string {
  return /\d%/.test(line) && PROGRESS_BAR.test(line) ? `\0${line.replace(/[\d\s.=#>\u2580-\u25a0━╸-]+/g, "")}` : line;
}
