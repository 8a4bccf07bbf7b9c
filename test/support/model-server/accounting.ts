import type { Conversation, Entry } from "./types";

/** The one rule for everyone, in bytes of UTF-8. */
export const BYTES_PER_TOKEN = 4;

export function estimateTokens(text: string): number {
  return Math.ceil(Buffer.byteLength(text) / BYTES_PER_TOKEN);
}

/** Tools, then system text, then messages, without the protocol's JSON framing, ids or cache marks. */
export function visibleInput({ tools, entries }: Conversation): string {
  return [
    ...tools.map(({ name, text }) => `${name}: ${text}\n`),
    ...entries.filter(({ text }) => text).map((entry) => `${label(entry)}: ${entry.text}\n`),
  ].join("");
}

function label(entry: Entry): string {
  return entry.kind === "message" ? entry.role : entry.kind === "call" ? entry.name : entry.kind;
}
