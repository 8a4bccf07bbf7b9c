import type { AssistantEntry, Message } from "../../../domain/entries/messages";
import { answerText, callsOf } from "../../../domain/message-text";
import type { Model } from "../../../domain/model";
import { type Content, contentOf, dataUrl, type Inbound, isOwn, items, reasoningText, wireName } from "../encoding";
import { hostOf, isDeepSeek, reasoningWish } from "../model-data";
import type { Wire } from "../wire";

/** Stands where roles must alternate and the model has said nothing. */
const FILLER = { role: "assistant", content: "Let me go on." };

export function chatEncoder(model: Model): Wire["encode"] {
  const limitField = /^(gpt-[^o]|o\d)/.test(model.model) ? "max_completion_tokens" : "max_tokens";
  const vendorFields = fieldsFor(model);

  return ({ system, tools, messages, room, alternate }) => {
    const fields = {
      model: model.model,
      stream: true,
      stream_options: { include_usage: true },
      [limitField]: model.maxOutput && Math.min(model.maxOutput, room),
      ...vendorFields,
      tools: tools.length > 0 ? tools.map((tool) => ({ type: "function", function: tool })) : undefined,
    };
    const lead = items(system.trim() ? [{ role: "system", content: system }] : []);
    return { fields, key: "messages", lead, itemsAt: (at) => items(messagesAt(messages, at, model, alternate)) };
  };
}

/** All that lies between two replies is laid out at its last message, since those before it may be merged. */
function messagesAt(messages: readonly Message[], at: number, model: Model, alternate?: boolean): object[] {
  const message = messages[at]!;
  if (message.type === "assistant") return assistantMessage(message, model) ?? (alternate ? [FILLER] : []);
  if (at + 1 < messages.length && messages[at + 1]!.type !== "assistant") return [];
  let first = at;
  while (first > 0 && messages[first - 1]!.type !== "assistant") first--;

  const results: object[] = [];
  const said: Content[] = [];
  for (const inbound of messages.slice(first, at + 1) as Inbound[]) {
    const { text, images } = contentOf(inbound, model);
    if (inbound.type !== "tool_result") said.push({ text, images });
    else {
      results.push({ role: "tool", tool_call_id: inbound.callId, content: text });
      // A tool message holds only text, and nothing may come between the results of one step.
      if (images.length > 0) said.push({ text: "The image from the call above:", images });
    }
  }
  if (!alternate || said.length === 0) return [...results, ...said.map(userMessage)];
  const merged = { text: said.map(({ text }) => text).join("\n\n"), images: said.flatMap(({ images }) => images) };
  return [...results, ...(results.length > 0 ? [FILLER] : []), userMessage(merged)];
}

/** Every vendor has its own switch for reasoning. */
function fieldsFor(model: Model): object {
  const { on, effort } = reasoningWish(model);
  const host = hostOf(model);
  if (host === "openrouter.ai") {
    return {
      reasoning: on === undefined ? undefined : effort ? { effort } : { enabled: on },
      cache_control: /claude/i.test(model.model) ? { type: "ephemeral" } : undefined,
    };
  }
  if (on === undefined) return {};
  const type = on ? "enabled" : "disabled";
  if (host.endsWith(".aliyuncs.com")) return { enable_thinking: on };
  if (isDeepSeek(model) || /^kimi/i.test(model.model)) return { thinking: { type }, reasoning_effort: effort };
  if (/^glm/i.test(model.model)) return { thinking: { type, clear_thinking: false } };
  return { reasoning_effort: on || !model.effort ? effort : "none" };
}

function userMessage({ text, images }: Content): object {
  const blocks = images.map((image) => ({ type: "image_url", image_url: { url: dataUrl(image) } }));
  return { role: "user", content: blocks.length > 0 ? [{ type: "text", text }, ...blocks] : text };
}

function assistantMessage(message: AssistantEntry, model: Model): object[] | undefined {
  const own = isOwn(message, model);
  const content = answerText(message);
  const calls = callsOf(message).map(({ id, name, arguments: args, replay }) => ({
    id,
    type: "function",
    function: { name: wireName(name), arguments: args },
    extra_content: own ? replay?.extra_content : undefined,
  }));
  if (calls.length === 0 && !content.trim()) return undefined;
  const replay = own ? message.parts.find((part) => part.type === "reasoning")?.replay : undefined;
  return [
    {
      role: "assistant",
      content,
      ...(typeof replay?.field === "string" && { [replay.field]: reasoningText(message) }),
      // DeepSeek refuses a history in which any reply lacks this.
      ...(isDeepSeek(model) &&
        replay?.field !== "reasoning" && { reasoning_content: own ? reasoningText(message) : "" }),
      reasoning_details: replay?.details,
      tool_calls: calls.length > 0 ? calls : undefined,
    },
  ];
}
