import type { AssistantEntry, Message, Part } from "../../../domain/entries/messages";
import type { ToolSpec } from "../../../domain/entries/session";
import type { Model } from "../../../domain/model";
import { lastExchange } from "../body";
import { contentOf, type Inbound, isOwn, items, reasoningText, wireName } from "../encoding";
import { isDeepSeek, reasoningWish } from "../model-data";
import type { Wire } from "../wire";

/** The protocol demands a limit. Relays are built to take this one. */
const UNKNOWN_MAX_OUTPUT = 32_000;
const LEAST_BUDGET = 1024;
const BUDGETS: Readonly<Record<string, number>> = {
  minimal: 1024,
  low: 2048,
  medium: 8192,
  xhigh: 31_000,
  max: 31_000,
};
const DEFAULT_BUDGET = 16_384;

const CACHE_MARK = { type: "ephemeral" };

export function anthropicEncoder(model: Model): Wire["encode"] {
  return ({ system, tools, messages, room }) => {
    // One mark writes this request to the cache. The other finds the previous one, however much was added since.
    const marks = [messages.length - 1, lastExchange(messages)];
    const maxTokens = Math.min(model.maxOutput ?? UNKNOWN_MAX_OUTPUT, room);
    const fields = {
      model: model.model,
      stream: true,
      max_tokens: maxTokens,
      ...thinkingFields(model, maxTokens),
      tools: tools.length > 0 ? tools.map(toolOf) : undefined,
      system: system.trim() ? [{ type: "text", text: system, cache_control: CACHE_MARK }] : undefined,
    };
    return { fields, key: "messages", itemsAt: (at) => messageAt(messages, at, marks.includes(at), model) };
  };
}

/** The results of one step share a message, which the first of them opens and the last closes. */
function messageAt(messages: readonly Message[], at: number, marked: boolean, model: Model): string {
  const message = messages[at]!;
  const blocks: object[] =
    message.type === "assistant" ? assistantBlocks(message, model) : inboundBlocks(message, model);
  if (blocks.length === 0) return "";
  if (marked) blocks.push({ ...blocks.pop(), cache_control: CACHE_MARK });
  const shares = (other: number): boolean => message.type === "tool_result" && messages[other]?.type === "tool_result";
  const role = message.type === "assistant" ? "assistant" : "user";
  const open = shares(at - 1) ? "," : `,{"role":"${role}","content":[`;
  return `${open}${items(blocks).slice(1)}${shares(at + 1) ? "" : "]}"}`;
}

function thinkingFields(model: Model, maxTokens: number): object {
  const { on, effort } = reasoningWish(model);
  const output_config = effort ? { effort: effort === "minimal" ? "low" : effort } : undefined;
  if (isDeepSeek(model))
    return on === undefined ? {} : { thinking: { type: on ? "enabled" : "disabled" }, output_config };
  // A Claude that the data file lacks is most likely newer than it. Other vendors copy the older form.
  const form = model.reasoning ?? (/claude/i.test(model.model) ? "adaptive" : "budget");
  if (on === false) return model.effort && form === "default" ? { thinking: { type: "disabled" } } : {};
  if (!on && form !== "always" && form !== "default") return {};
  if (form !== "budget") return { thinking: { type: "adaptive", display: "summarized" }, output_config };
  const budget = Math.min(BUDGETS[effort ?? ""] ?? DEFAULT_BUDGET, maxTokens - LEAST_BUDGET);
  return budget < LEAST_BUDGET ? {} : { thinking: { type: "enabled", budget_tokens: budget } };
}

/** A schema may not start with a choice. The tool checks its own arguments in any case. */
function toolOf({ name, description, parameters }: ToolSpec): object {
  const { oneOf: _one, anyOf: _any, allOf: _all, ...schema } = parameters;
  return { name, description, input_schema: { type: "object", ...schema } };
}

function inboundBlocks(message: Inbound, model: Model): object[] {
  const { text, images } = contentOf(message, model);
  const blocks = [
    { type: "text", text },
    ...images.map(({ mediaType, base64 }) => ({
      type: "image",
      source: { type: "base64", media_type: mediaType, data: base64 },
    })),
  ];
  if (message.type !== "tool_result") return blocks;
  const content = images.length > 0 && !message.error ? blocks : text;
  return [{ type: "tool_result", tool_use_id: message.callId, content, is_error: message.error ? true : undefined }];
}

function assistantBlocks(message: AssistantEntry, model: Model): object[] {
  const own = isOwn(message, model);
  const all = message.parts.flatMap((part) => blocksOf(part, own));
  // A message may not end in thinking.
  const blocks = all.slice(0, all.findLastIndex(({ type }) => type === "text" || type === "tool_use") + 1);
  if (!isDeepSeek(model) || blocks.length === 0 || blocks.some(({ type }) => type === "thinking")) return blocks;
  // DeepSeek checks no signature, and refuses a reply that has no thinking.
  return [{ type: "thinking", thinking: own ? reasoningText(message) : "", signature: "" }, ...blocks];
}

function blocksOf(part: Part, own: boolean): { readonly type: string; readonly [field: string]: unknown }[] {
  switch (part.type) {
    case "text":
      return part.text.trim() ? [{ type: "text", text: part.text }] : [];
    case "call":
      return [{ type: "tool_use", id: part.id, name: wireName(part.name), input: JSON.parse(part.arguments) }];
    case "reasoning": {
      const { signature, redacted } = (own && part.replay) || {};
      if (redacted) return [{ type: "redacted_thinking", data: redacted }];
      return signature ? [{ type: "thinking", thinking: part.text, signature }] : [];
    }
  }
}
