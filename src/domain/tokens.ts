import type { Message } from "./entries/messages";
import type { PrefixEntry } from "./entries/session";
import { modelText } from "./message-text";

/** Providers scale large images down to about this. */
const IMAGE_TOKENS = 1600;
/** The role and delimiters around a message or a call. */
const FRAME_TOKENS = 6;

/** A guess that leans high: four ASCII characters or one Chinese character to a token, plus a tenth. */
export function estimateTokens(text: string): number {
  const wide = (Buffer.byteLength(text) - text.length) / 2;
  return Math.ceil(((text.length - wide) / 4 + wide) * 1.1);
}

export function prefixTokens({ system, tools }: Pick<PrefixEntry, "system" | "tools">): number {
  return estimateTokens(system) + estimateTokens(JSON.stringify(tools));
}

const known = new WeakMap<Message, number>();

export function messageTokens(message: Message): number {
  let tokens = known.get(message);
  if (tokens === undefined) known.set(message, (tokens = FRAME_TOKENS + contentTokens(message)));
  return tokens;
}

export function sumTokens(messages: readonly Message[]): number {
  return messages.reduce((sum, message) => sum + messageTokens(message), 0);
}

function contentTokens(message: Message): number {
  if (message.type === "assistant") {
    return message.parts.reduce(
      (sum, part) =>
        sum +
        (part.type === "call" ? FRAME_TOKENS + estimateTokens(part.name + part.arguments) : estimateTokens(part.text)),
      0,
    );
  }
  const images = message.type === "note" ? 0 : (message.images?.length ?? 0);
  return estimateTokens(modelText(message)) + images * IMAGE_TOKENS;
}

/** `950`, `12.3K`, `1.05M` */
export function formatTokens(tokens: number): string {
  if (tokens < 1000) return String(Math.round(tokens));
  return tokens < 999_500 ? `${Number((tokens / 1e3).toPrecision(3))}K` : `${Number((tokens / 1e6).toPrecision(3))}M`;
}
