import { countOld, isStandIn, pinned } from "../../domain/compaction";
import type { Message } from "../../domain/entries/messages";
import { estimateTokens, messageTokens, sumTokens } from "../../domain/tokens";

/** What a message costs once only the line that points to it is left. */
const POINTER_TOKENS = 35;
const LEAST_HIDDEN = 100;
/** A message of the user's or a standing note is long from here on, and keeps this many characters if it moves. */
const LONG = { tokens: 500, kept: 400 };

/** What to cut, before any text is written. Sizes are our own guesses, and leave out the prefix. */
export interface Plan {
  readonly keepFrom: number;
  /** The old messages give way to a digest. */
  readonly fold: boolean;
  /** The messages that move to the archive one by one, with how many characters stay. */
  readonly moved: ReadonlyMap<Message, number | "nothing">;
  /** The size afterwards, without the digest. */
  readonly tokens: number;
}

/** Where the newest work starts: whole steps up to `recent` tokens, and the last step or message in any case. */
export function boundary(messages: readonly Message[], recent: number): number {
  let keepFrom: number | undefined;
  let tokens = 0;
  for (let at = messages.length - 1; at >= 0 && !isStandIn(messages[at]!); at--) {
    const message = messages[at]!;
    tokens += messageTokens(message);
    if (tokens > recent && keepFrom !== undefined) break;
    if (message.type === "assistant" || message.type === "user") keepFrom = message.seq;
  }
  return keepFrom ?? endOf(messages);
}

/** A position after every message. */
export function endOf(messages: readonly Message[]): number {
  return messages.reduce((end, { seq }) => Math.max(end, seq + 1), 0);
}

/** The first step: old tool output and old reasoning go, and all else stays in its place. */
export function planHiding(messages: readonly Message[], keepFrom: number): Plan {
  const moved = new Map<Message, number>();
  let tokens = sumTokens(messages);
  for (const message of messages.slice(0, countOld(messages, keepFrom))) {
    if (message.type === "assistant") {
      for (const part of message.parts) if (part.type === "reasoning") tokens -= estimateTokens(part.text);
    } else if (message.type === "tool_result" && !isAnswerFromUser(message) && messageTokens(message) > LEAST_HIDDEN) {
      moved.set(message, 0);
      tokens -= messageTokens(message) - POINTER_TOKENS;
    }
  }
  return { keepFrom, fold: false, moved, tokens };
}

export const isAnswerFromUser = (message: Message): boolean =>
  message.type === "tool_result" && message.tool === "ask_user";

/** The second and third steps: of the old messages, only the pinned ones stay. */
export function planFolding(messages: readonly Message[], keepFrom: number): Plan {
  return { keepFrom, fold: true, moved: new Map(), tokens: sumTokens(survivors(messages, keepFrom)) };
}

export function survivors(messages: readonly Message[], keepFrom: number): Message[] {
  const old = countOld(messages, keepFrom);
  const stays = pinned(messages);
  return messages.filter((message, at) => at >= old || stays.has(message));
}

/**
 * The last resort, when what must stay is too large by itself. The newest results are shortened first, since the model
 * can read them again in pieces. What the user wrote moves only if it does not fit without them.
 */
export function squeeze(messages: readonly Message[], plan: Plan, room: number): Plan {
  const moved = new Map(plan.moved);
  const left = (plan.fold ? survivors(messages, plan.keepFrom) : messages).filter((message) => !moved.has(message));
  let { tokens } = plan;
  const sizeOf = (message: Message): number => {
    const kept = moved.get(message);
    if (kept === undefined) return messageTokens(message);
    return kept === "nothing" ? 0 : POINTER_TOKENS + estimateTokens(ownText(message).slice(0, kept));
  };
  const move = (message: Message, kept: number | "nothing"): void => {
    const before = sizeOf(message);
    moved.set(message, kept);
    tokens += sizeOf(message) - before;
  };

  const results = left.filter((it) => it.type === "tool_result" && messageTokens(it) > LEAST_HIDDEN);
  results.sort((a, b) => messageTokens(a) - messageTokens(b));
  // Small results stay whole, and the large ones share what is left evenly.
  let spare = room - (tokens - sumTokens(results));
  for (const [at, result] of results.entries()) {
    const share = Math.max(0, spare / (results.length - at) - POINTER_TOKENS);
    if (messageTokens(result) > share + POINTER_TOKENS) {
      move(result, Math.floor((ownText(result).length * share) / messageTokens(result)));
    }
    spare -= sizeOf(result);
  }
  if (!plan.fold || tokens <= room * 1.05) return { ...plan, moved, tokens };

  // It frees more than it must, or the next steps would each need a compaction of their own.
  const written = left.filter(({ type }) => type === "user" || type === "note");
  const newest = written.findLast(({ type }) => type === "user");
  const long = written.filter((it) => messageTokens(it) > LONG.tokens);
  for (const message of long) if (tokens > room * 0.7 && message !== newest) move(message, LONG.kept);
  if (newest && long.includes(newest) && tokens > room) move(newest, LONG.kept);
  // The first message often holds the rules for the whole session.
  const between = tokens > room ? written.filter(({ type }) => type === "user").slice(1, -1) : [];
  for (const message of between) if (tokens > room * 0.7) move(message, "nothing");
  return { ...plan, moved, tokens };
}

/** The text that a replacement takes the place of. */
export function ownText(message: Message): string {
  return message.type === "tool_result" ? message.output : message.type === "assistant" ? "" : message.text;
}
