import { numbered } from "./page";

const MAX_LINES = 30;
const MAX_LINE_LENGTH = 400;
const wordsOf = (text: string): string[] => text.match(/[\p{sc=Han}]|[\p{L}\p{N}_]+|\S/gu) ?? [];

/** The numbered lines of `text` that share the most words with `wanted`, or nothing when none come close. */
export function nearestText(text: string, wanted: string): string | undefined {
  const wantedLines = wanted.trim().split("\n");
  const whole = new Set(wantedLines.map((line) => line.trim()));
  const words = new Set(wordsOf(wanted));
  const lines = text.replace(/\n$/, "").split("\n");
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
  const clip = (line: string): string =>
    line.length > MAX_LINE_LENGTH ? `${line.slice(0, MAX_LINE_LENGTH).toWellFormed()}…` : line;
  return shown.map((line, at) => numbered(start + at + 1, clip(line))).join("\n");
}
