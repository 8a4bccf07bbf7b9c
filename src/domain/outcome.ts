import type { ResultEntry } from "./entries/messages";
import type { Entry } from "./entry";
import { answerText } from "./message-text";

/** What the model said last: its replies since the last tool result, joined where the output limit cut them. */
export function finalAnswer(entries: readonly Entry[]): string {
  const since = entries.findLastIndex(({ type }) => type === "tool_result" || type === "user");
  return entries
    .slice(since + 1)
    .flatMap((entry) =>
      entry.type === "assistant" ? [answerText(entry) + (entry.stop === "length" ? "" : "\n\n")] : [],
    )
    .join("")
    .trim();
}

/** Whether the call needed an approval that nobody was there to give. */
export function lackedApproval(entry: Entry): entry is ResultEntry {
  return entry.type === "tool_result" && entry.error?.code === "PERMISSION_UNAVAILABLE";
}
