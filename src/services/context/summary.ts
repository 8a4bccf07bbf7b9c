import { Effect } from "effect";
import type { AssistantEntry, Message, NoteEntry } from "../../domain/entries/messages";
import type { Entry } from "../../domain/entry";
import { answerText, callsOf } from "../../domain/message-text";
import { estimateTokens, messageTokens, prefixTokens } from "../../domain/tokens";
import type { Transcript } from "../../domain/transcript";
import type { Provider } from "../provider/provider";
import { type Budget, densityOf } from "./budget";
import { summaryTokens } from "./digest";

export const MAX_FAILURES = 3;

export type Outcome = { readonly summary?: string; readonly failure?: string };

/** After three failures in a row, only `/compact` asks for a summary. It starts the count again. */
export function breakerIsOpen(entries: readonly Entry[]): boolean {
  let failures = 0;
  for (const entry of entries) {
    if (entry.type !== "compaction") continue;
    if (entry.summary || entry.trigger === "manual") failures = 0;
    if (entry.failure) failures++;
  }
  return failures >= MAX_FAILURES;
}

/**
 * Asks at the end of the history as it is, so that nearly all input comes from the cache. When that would not fit, the
 * newest steps are left off. `histories` are tried in order, and must reach past the `old` messages.
 */
export function summarise(
  provider: Provider["Service"],
  transcript: Transcript,
  {
    histories,
    old,
    budget,
    focus,
  }: { histories: readonly (readonly Message[])[]; old: number; budget: Budget; focus?: string },
): Effect.Effect<Outcome> {
  const { system, tools } = transcript.prefix ?? { system: "", tools: [] };
  const note = instruction(summaryTokens(budget), focus);
  const density = densityOf(transcript);
  const fixed = prefixTokens({ system, tools }) + messageTokens(note);
  // The last request was within the limit, so this leaves room for it and its reply.
  const room = (budget.limit + budget.window) / 2 / density - fixed;
  const fitting = histories
    .map((messages) => longestStart(messages, room))
    .find(({ messages }) => messages.length >= old);
  if (!fitting) return Effect.succeed({});
  const messages = [...fitting.messages, note];
  const tokens = Math.ceil((fixed + fitting.tokens) * density);
  return provider.complete({ system, tools, messages, cause: "summary", tokens, window: budget.window }).pipe(
    Effect.map((reply) => check(reply, budget)),
    Effect.catch(({ message }) => Effect.succeed({ failure: message })),
  );
}

/** As many messages as fit, with no call parted from its result. */
function longestStart(messages: readonly Message[], room: number): { messages: readonly Message[]; tokens: number } {
  let best = { count: 0, tokens: 0 };
  let tokens = 0;
  for (const [at, message] of messages.entries()) {
    if ((tokens += messageTokens(message)) > room) break;
    if (messages[at + 1]?.type !== "tool_result") best = { count: at + 1, tokens };
  }
  return { messages: messages.slice(0, best.count), tokens: best.tokens };
}

function instruction(tokens: number, focus: string | undefined): NoteEntry {
  const text = `Pause the work and call no tool. The history above is about to be replaced by your summary of it. The user's messages, the standing instructions and a list of changed files are kept apart, so do not repeat them. Carry over what still holds from any earlier summary. Keep exact names, paths, commands and errors. Use at most ${Math.floor(tokens / 2)} words, under exactly these headings:
## Done
## Learned
## Decided
## Next${focus ? `\nThe user wants it to focus on: ${focus}` : ""}`;
  return { type: "note", kind: "summarise", text, seq: -1, time: 0 };
}

function check(reply: Pick<AssistantEntry, "parts" | "stop">, { digest }: Budget): Outcome {
  const summary = answerText(reply).trim();
  const hasHeading = (name: string): boolean => new RegExp(`^[#* \\t]*${name}\\b`, "im").test(summary);
  if (callsOf(reply).length > 0) return { failure: "The model called a tool instead." };
  if (reply.stop !== "end") return { failure: "The model did not finish it." };
  if (!hasHeading("Done") || !hasHeading("Next")) return { failure: "The answer is not in the form of a summary." };
  if (summary.replace(/^#.*$/gm, "").trim() === "") return { failure: "It holds nothing but headings." };
  return estimateTokens(summary) > digest ? { failure: "It is too long." } : { summary };
}
