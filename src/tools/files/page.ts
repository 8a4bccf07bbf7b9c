import { OUTPUT_LIMIT } from "../../services/tool-registry/outputs";

/** Leaves room for the lines about the page, so that the pipeline never has to cut one. */
export const PAGE_CHARACTERS = OUTPUT_LIMIT - 1000;
const PAGE_LINES = 2000;

export interface Page {
  readonly text: string;
  /** The line that follows the page, unless it reaches the end. */
  readonly next?: number;
}

export function numbered(line: number, text: string): string {
  return `${line}\t${text}`;
}

/** Where the text goes on after `count` lines. Past the end, that is its length. */
export function skipLines(text: string, count: number): number {
  let at = 0;
  for (let line = 0; line < count && at < text.length; line++) at = text.indexOf("\n", at) + 1 || text.length;
  return at;
}

export function countLines(text: string): number {
  let count = 0;
  for (let at = 0; at < text.length; at = text.indexOf("\n", at) + 1 || text.length) count++;
  return count;
}

/** The first lines of `text`, numbered from `first`. Only a line that is longer than a whole page is cut. */
export function pageOf(text: string, first: number, limit = PAGE_LINES): Page {
  const lines: string[] = [];
  let [at, room] = [0, PAGE_CHARACTERS];
  while (at < text.length && lines.length < limit) {
    const end = text.indexOf("\n", at) + 1 || text.length;
    const line = numbered(first + lines.length, text.slice(at, end).replace(/\r?\n$/, ""));
    if (line.length > room && lines.length > 0) break;
    lines.push(
      line.length > room
        ? `${line.slice(0, room).toWellFormed()}\n[the rest of this line is cut; search_code shows any part of it]`
        : line,
    );
    room -= line.length + 1;
    at = end;
  }
  return { text: lines.join("\n"), next: at < text.length ? first + lines.length : undefined };
}
