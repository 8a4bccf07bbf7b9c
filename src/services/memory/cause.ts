import type { UserEntry } from "../../domain/entries/messages";
import type { Entry } from "../../domain/entry";
import { logFold } from "../../domain/log-fold";

const MIN_TURNS_APART = 4;
const MUCH_WORK = 20;

const PREFERENCE =
  /\b(remember|from now on|in (the )?future|next time|always|never|I (prefer|like|hate|want you to)|we (use|prefer))\b|记住|以后|今后|下次|总是|永远|每次|一律|我(更)?(喜欢|习惯|偏好|希望)/i;
const CORRECTION =
  /^\s*(no[,.!]|nope|wrong|actually|stop\b|don'?t\b|do not\b|that'?s (not|wrong))|\bI (told|asked) you\b|^\s*(不对|不是|错了|不要|别)|我说过/i;

const sinceExtraction = logFold(
  () => ({ extracted: false, typed: 0, edits: 0, telling: false }),
  (since, entry) => {
    if (isExtraction(entry)) Object.assign(since, { extracted: true, typed: 0, edits: 0, telling: false });
    else if (entry.type === "tool_result" && entry.display?.kind === "diff") since.edits++;
    else if (entry.type === "user") {
      since.typed++;
      since.telling ||= isTelling(entry);
    }
  },
);

/** Whether what happened since the last extraction is worth a request. */
export function hasCause(entries: readonly Entry[]): boolean {
  const { extracted, typed, edits, telling } = sinceExtraction(entries);
  return (!extracted || typed >= MIN_TURNS_APART) && (edits >= MUCH_WORK || telling);
}

function isExtraction(entry: Entry): boolean {
  if (entry.type === "usage") return entry.cause === "memory";
  return entry.type === "tool_result" && entry.tool === "memory" && entry.metadata?.saved !== undefined;
}

function isTelling({ text }: UserEntry): boolean {
  const start = text.slice(0, 2000);
  return PREFERENCE.test(start) || CORRECTION.test(start);
}
