import { countLines, numbered } from "./page";

const MAX_LINES = 30;
const MAX_LINE_LENGTH = 400;
/** Scoring is slow, so of a longer text only this much is scored. */
const MAX_SCORED = 256 * 1024;
const MAX_ANCHORS = 16;
const wordsOf = (text: string): string[] => text.match(/[\p{sc=Han}]|[\p{L}\p{N}_]+|\S/gu) ?? [];

/** The numbered lines of `text` that share the most words with `wanted`, or nothing when none come close. */
export function nearestText(text: string, wanted: string): string | undefined {
  const wantedLines = wanted.trim().split("\n");
  const whole = new Set(wantedLines.map((line) => line.trim()));
  const words = new Set(wordsOf(wanted));
  const from = text.length > MAX_SCORED ? text.lastIndexOf("\n", rarestAt(text, words) - MAX_SCORED / 2) + 1 : 0;
  const lines = text
    .slice(from, from + MAX_SCORED)
    .replace(/\n$/, "")
    .split("\n");
  const scores = lines.map((line) => {
    const clipped = line.slice(0, MAX_LINE_LENGTH).trim();
    const lengths = [...new Set(wordsOf(clipped))].map((word) => (words.has(word) ? word.length : -word.length / 4));
    return lengths.reduce((sum, length) => sum + length, whole.has(clipped) ? clipped.length : 0);
  });

  const size = wantedLines.length;
  let [sum, best, bestEnd] = [0, 0, -1];
  for (const [at, score] of scores.entries()) {
    sum += score - (scores[at - size] ?? 0);
    if (sum > best) [best, bestEnd] = [sum, at + 1];
  }
  if (bestEnd < 0) return undefined;
  const start = Math.max(0, bestEnd - size - 1);
  const shown = lines.slice(start, Math.min(bestEnd + 1, start + MAX_LINES));
  const first = countLines(text.slice(0, from)) + start + 1;
  const clip = (line: string): string =>
    line.length > MAX_LINE_LENGTH ? `${line.slice(0, MAX_LINE_LENGTH).toWellFormed()}…` : line;
  return shown.map((line, at) => numbered(first + at, clip(line))).join("\n");
}

/** Where the text first has the one among the longer words that it has least often. */
function rarestAt(text: string, words: ReadonlySet<string>): number {
  const longest = [...words].sort((a, b) => b.length - a.length).slice(0, MAX_ANCHORS);
  const counted = longest.map((word) => ({ word, pieces: text.split(word, 100).length }));
  const [rarest] = counted.filter(({ pieces }) => pieces > 1).sort((a, b) => a.pieces - b.pieces);
  return rarest ? text.indexOf(rarest.word) : 0;
}
