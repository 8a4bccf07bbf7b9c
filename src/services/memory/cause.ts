import type { UserEntry } from "../../domain/entries/messages";
import type { Entry } from "../../domain/entry";

const MIN_TURNS_APART = 4;
const MUCH_WORK = 20;

const PREFERENCE =
  /\b(remember|from now on|in (the )?future|next time|always|never|I (prefer|like|hate|want you to)|we (use|prefer))\b|记住|以后|今后|下次|总是|永远|每次|一律|我(更)?(喜欢|习惯|偏好|希望)/i;
const CORRECTION =
  /^\s*(no[,.!]|nope|wrong|actually|stop\b|don'?t\b|do not\b|that'?s (not|wrong))|\bI (told|asked) you\b|^\s*(不对|不是|错了|不要|别)|我说过/i;

/** Every turn asks again about the same messages. */
const judged = new WeakMap<UserEntry, boolean>();

/** Whether what happened since the last extraction is worth a request. */
export function hasCause(entries: readonly Entry[]): boolean {
  const last = entries.findLastIndex(
    (entry) =>
      (entry.type === "usage" && entry.cause === "memory") ||
      (entry.type === "tool_result" && entry.metadata?.saved !== undefined && entry.tool === "memory"),
  );
  const since = entries.slice(last + 1);
  const typed = since.filter((entry) => entry.type === "user");
  if (last >= 0 && typed.length < MIN_TURNS_APART) return false;
  const edits = since.filter((entry) => entry.type === "tool_result" && entry.display?.kind === "diff");
  return edits.length >= MUCH_WORK || typed.some((entry) => judged.getOrInsertComputed(entry, isTelling));
}

function isTelling({ text }: UserEntry): boolean {
  const start = text.slice(0, 2000);
  return PREFERENCE.test(start) || CORRECTION.test(start);
}
