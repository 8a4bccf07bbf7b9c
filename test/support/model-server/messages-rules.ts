import { isDeepSeek, missingReasoning, mustReplayReasoning } from "./deepseek";
import type { Json } from "./types";
import { digest, partsOf, segment, textOf } from "./wire";

/** What Anthropic's Messages API answers with a 400. */
export function* messagesViolations(body: Json): Iterable<string> {
  if (!Number.isInteger(body.max_tokens) || body.max_tokens < 1) yield "max_tokens: Field required";
  for (const field of ["temperature", "top_p", "top_k"]) if (field in body) yield `${field} is not supported`;
  const { type, budget_tokens: budget } = body.thinking ?? {};
  if (type === "enabled" && !isDeepSeek(body) && !(budget >= 1024 && budget < body.max_tokens))
    yield "thinking.budget_tokens must be at least 1024 and less than max_tokens";
  if (body.messages.at(-1)?.role !== "user") yield "This model does not support assistant message prefill.";
  for (const { name, input_schema: schema } of body.tools ?? []) {
    if (schema.type !== "object" || schema.oneOf || schema.anyOf || schema.allOf)
      yield `${name}: input_schema must be an object, without oneOf, anyOf or allOf at the top level`;
  }
  for (const block of partsOf(body.system)) yield* blockViolations(block);
  for (const message of body.messages) yield* messageViolations(message, body);
  yield* cacheMarkViolations(body);
  if (!isDeepSeek(body)) yield* signatureViolations(body);
}

/** The signature of a thinking block that answers `body`. It binds the block's text and all that precedes it. */
export function sign(body: Json, thinking: string): string {
  const { context, lastThinking } = [...positions(body)].at(-1)!;
  return ["signed", digest(thinking), context, lastThinking].join(".");
}

const isThinking = (block: Json): boolean => block.type === "thinking" || block.type === "redacted_thinking";

function* messageViolations({ role, content }: Json, body: Json): Iterable<string> {
  const blocks = partsOf(content);
  if (role !== "user" && role !== "assistant") yield `Unexpected role "${role}"`;
  if (blocks.length === 0) return yield "messages must have non-empty content";
  for (const block of blocks) yield* blockViolations(block);
  if (role !== "assistant") return;
  if (isThinking(blocks.at(-1))) yield "The final block in an assistant message cannot be `thinking`.";
  if (mustReplayReasoning(body) && !blocks.some(isThinking)) yield missingReasoning("content[].thinking");
}

function* blockViolations(block: Json): Iterable<string> {
  if (block.type === "text" && !block.text.trim()) yield "text content blocks must be non-empty";
  if (block.type === "tool_use" && !/^[\w-]{1,64}$/.test(block.id))
    yield `tool_use.id should match the pattern '^[a-zA-Z0-9_-]{1,64}$': ${block.id}`;
  if (isThinking(block) && block.cache_control) yield "a thinking block cannot have cache_control";
  if (block.type !== "tool_result") return;
  if (Array.isArray(block.content)) for (const part of block.content) yield* blockViolations(part);
  if (block.is_error && (!textOf(block.content) || partsOf(block.content).some(({ type }) => type !== "text")))
    yield "tool_result: with is_error, content must be non-empty and text only";
}

function* cacheMarkViolations(body: Json): Iterable<string> {
  const blocks = body.messages.flatMap((message: Json) => partsOf(message.content));
  const holders = [...(body.tools ?? []), ...partsOf(body.system), ...blocks, body];
  const lives = holders.flatMap(({ cache_control }) => (cache_control ? [cache_control.ttl ?? "5m"] : []));
  if (lives.length > 4) yield `A maximum of 4 blocks with cache_control may be provided. Found ${lives.length}.`;
  if (lives.join().includes("5m,1h")) yield "a ttl='1h' cache_control block must not come after a ttl='5m' one";
}

function* signatureViolations(body: Json): Iterable<string> {
  for (const { block, context, lastThinking } of positions(body)) {
    if (block?.type !== "thinking") continue;
    const [mark, text, signedContext, signedLastThinking] = String(block.signature).split(".");
    if (mark !== "signed" || text !== digest(block.thinking)) yield "Invalid `signature` in `thinking` block";
    // Thinking may be dropped from the start of a history, but not from its middle.
    else if (signedContext !== context || (lastThinking && lastThinking !== signedLastThinking))
      yield "The `thinking` block is bound to a different conversation";
  }
}

/** Each block, and at last the end of the history, with digests of what precedes it. */
function* positions(body: Json): Iterable<{ block?: Json; context: string; lastThinking: string }> {
  let context = digest(segment([body.tools ?? [], partsOf(body.system)]).json);
  let lastThinking = "";
  for (const { role, content } of body.messages) {
    for (const block of partsOf(content)) {
      yield { block, context, lastThinking };
      if (block.type === "thinking") lastThinking = digest(String(block.signature));
      if (!isThinking(block)) context = digest(context + segment([role, block]).json);
    }
  }
  yield { context, lastThinking };
}
