import type { CompactionEntry } from "./entries/compaction";
import type { AssistantEntry, Message, Part } from "./entries/messages";

/** The kind of the note that stands for the old messages. */
const STAND_IN = "history";

export const isStandIn = (message: Message): boolean => message.type === "note" && message.kind === STAND_IN;

/** How many of the messages are old. */
export function countOld(messages: readonly Message[], keepFrom: number): number {
  const first = messages.findIndex((message) => message.seq >= keepFrom && !isStandIn(message));
  return first < 0 ? messages.length : first;
}

/** What no digest or summary replaces: the user's own messages, and each standing note that still holds. */
export function pinned(messages: readonly Message[]): Set<Message> {
  const standing = new Map<string, Message>();
  for (const message of messages) if (message.type === "note" && message.key) standing.set(message.key, message);
  return new Set([...messages.filter(({ type }) => type === "user"), ...standing.values()]);
}

/** The messages after a compaction. Those that it leaves alone keep their identity. */
export function compacted(
  messages: readonly Message[],
  { keepFrom, text, replaced, seq, time }: Pick<CompactionEntry, "keepFrom" | "text" | "replaced" | "seq" | "time">,
): Message[] {
  const texts = new Map(replaced.map((change) => [change.seq, change.text]));
  const old = countOld(messages, keepFrom);
  const stays = pinned(messages);
  const rewrite = (message: Message, isOld: boolean): Message[] =>
    message.type === "assistant" ? [unsigned(message, isOld)] : withText(message, texts.get(message.seq));
  return [
    ...messages.slice(0, old).flatMap((it) => (text === undefined || stays.has(it) ? rewrite(it, true) : [])),
    ...(text === undefined ? [] : [{ type: "note", kind: STAND_IN, text, seq, time } as const]),
    ...messages.slice(old).flatMap((it) => rewrite(it, false)),
  ];
}

function withText(message: Exclude<Message, AssistantEntry>, text: string | undefined): Message[] {
  if (text === undefined) return [message];
  if (message.type === "tool_result") return [{ ...message, output: text, images: undefined }];
  if (text === "") return [];
  return [
    message.type === "user" ? { ...message, text, attached: undefined, images: undefined } : { ...message, text },
  ];
}

/** A signature covers all that came before it, so none outlives a compaction. Old reasoning goes altogether. */
function unsigned(message: AssistantEntry, isOld: boolean): AssistantEntry {
  if (!message.parts.some(({ type }) => type === "reasoning")) return message;
  const parts = message.parts.flatMap((part): Part[] =>
    part.type !== "reasoning"
      ? [part]
      : isOld
        ? []
        : [{ ...part, replay: part.replay?.field ? { field: part.replay.field } : undefined }],
  );
  return { ...message, parts };
}
