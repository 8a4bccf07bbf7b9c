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
  const frames = output.split("\n").map((line) => {
    // NUL separates names, as after `find -print0`.
    const drawn = line.split(LINE_START).map((frame) => inert(frame.replaceAll("\0", "␀")));
    return drawn.length === 1 ? drawn : drawn.filter((frame) => frame.trim());
  });
  const plain = frames.map((drawn) => drawn.join("\n")).join("\n");
  const short = collapseRuns(frames.map((drawn) => drawn.at(-1) ?? "")).join("\n");
  const collapsed = plain.length - short.length > WORTH_COLLAPSING;
  return { text: collapsed ? short : plain, collapsed };
}

function collapseRuns(lines: readonly string[]): string[] {
  const shapes = lines.map(shapeOf);
  const kept: string[] = [];
  for (let start = 0, end = 1; start < lines.length; start = end++) {
    while (end < lines.length && shapes[end] === shapes[start]) end++;
    const last = lines[end - 1] ?? "";
    if (end - start < MIN_RUN) kept.push(...lines.slice(start, end));
    else if (last === lines[start]) kept.push(last, `[that line ${end - start} times]`);
    else kept.push(last);
  }
  return kept;
}

/** The steps of one progress bar have the same shape. Any other line is its own. */
function shapeOf(line: string): string {
  return /\d%/.test(line) && PROGRESS_BAR.test(line) ? `\0${line.replace(/[\d\s.=#>\u2580-\u25a0━╸-]+/g, "")}` : line;
}
