import type { Message } from "../../src/domain/entries/messages";
import { messageTokens } from "../../src/domain/tokens";

/** A start of a request. Two have the same key when their messages are the same. */
interface Prefix {
  key: number | bigint;
  tokens: number;
}

export interface PromptCache {
  /** How a request's input is charged. */
  send(messages: readonly Message[], now: number): { input: number; cacheRead: number; cacheWrite: number };
}

const ids = new WeakMap<Message, number>();
let nextId = 0;

/** The system text and tools, then one more message at a time. */
function prefixesOf(messages: readonly Message[], fixed: number): Prefix[] {
  const prefixes: Prefix[] = [{ key: 0, tokens: fixed }];
  for (const message of messages) {
    if (!ids.has(message)) ids.set(message, nextId++);
    const { key, tokens } = prefixes.at(-1)!;
    prefixes.push({ key: Bun.hash(`${key} ${ids.get(message)}`), tokens: tokens + messageTokens(message) });
  }
  return prefixes;
}

/** A hit needs a whole earlier request, counts in blocks of 128 tokens, and lasts a day. Writing is free. */
export function deepSeekCache(fixed: number): PromptCache {
  const stored = new Map<Prefix["key"], number>();
  return {
    send(messages, now) {
      const prefixes = prefixesOf(messages, fixed);
      const hit = prefixes.findLast(({ key }) => now - (stored.get(key) ?? -Infinity) < 24 * 3_600_000);
      for (const { key } of [prefixes[0]!, prefixes.at(-1)!]) stored.set(key, now);
      const cacheRead = Math.floor((hit?.tokens ?? 0) / 128) * 128;
      return { input: prefixes.at(-1)!.tokens - cacheRead, cacheRead, cacheWrite: 0 };
    },
  };
}

/** Entries are written at our three marks, found up to 20 positions before one, and last five minutes from their last use. */
export function anthropicCache(fixed: number): PromptCache {
  const stored = new Map<Prefix["key"], number>();
  return {
    send(messages, now) {
      const prefixes = prefixesOf(messages, fixed);
      const marks = [
        0,
        Math.max(
          0,
          messages.findLastIndex(({ type }) => type === "assistant"),
        ),
        messages.length,
      ];
      const hit = prefixes.findLast(
        ({ key }, at) =>
          marks.some((mark) => at <= mark && mark - at < 20) && now - (stored.get(key) ?? -Infinity) < 300_000,
      );
      for (const prefix of [hit, ...marks.map((mark) => prefixes[mark])]) if (prefix) stored.set(prefix.key, now);
      const cacheRead = hit?.tokens ?? 0;
      return { input: 0, cacheRead, cacheWrite: prefixes.at(-1)!.tokens - cacheRead };
    },
  };
}
