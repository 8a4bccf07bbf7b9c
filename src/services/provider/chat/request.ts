import type { AssistantEntry, Image, Message } from "../../../domain/entries/messages";
import { answerText, callsOf } from "../../../domain/message-text";
import type { Model } from "../../../domain/model";
import { contentOf, dataUrl, type Inbound, isOwn, items, reasoningText, wireName } from "../encoding";
import { hostOf, isDeepSeek, reasoningWish } from "../model-data";
import type { Wire } from "../wire";

export function chatEncoder(model: Model): Wire["encode"] {
  const limitField = /^(gpt-[^o]|o\d)/.test(model.model) ? "max_completion_tokens" : "max_tokens";
  const vendorFields = fieldsFor(model);

  return ({ system, tools, messages, room }) => {
    const fields = {
      model: model.model,
      stream: true,
      stream_options: { include_usage: true },
      [limitField]: model.maxOutput && Math.min(model.maxOutput, room),
      ...vendorFields,
      tools: tools.length > 0 ? tools.map((tool) => ({ type: "function", function: tool })) : undefined,
    };
    const lead = items(system.trim() ? [{ role: "system", content: system }] : []);
    return { fields, key: "messages", lead, itemsAt: (at) => items(messagesAt(messages, at, model)) };
  };
}

function messagesAt(messages: readonly Message[], at: number, model: Model): object[] {
  const message = messages[at]!;
  if (message.type === "assistant") return assistantMessage(message, model);
  const shown: object[] = [];
  // A tool message holds only text, and nothing may come between the results of one step. So images follow the last.
  for (let back = at; messages[at + 1]?.type !== "tool_result" && messages[back]?.type === "tool_result"; back--) {
    const { images } = contentOf(messages[back] as Inbound, model);
    if (images.length > 0)
      shown.unshift({ role: "user", content: withImages("The image from the call above:", images) });
  }
  return [inboundMessage(message, model), ...shown];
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

function inboundMessage(message: Inbound, model: Model): object {
  const { text, images } = contentOf(message, model);
  if (message.type === "tool_result") return { role: "tool", tool_call_id: message.callId, content: text };
  return { role: "user", content: images.length > 0 ? withImages(text, images) : text };
}

function withImages(text: string, images: readonly Image[]): object[] {
  return [
    { type: "text", text },
    ...images.map((image) => ({ type: "image_url", image_url: { url: dataUrl(image) } })),
  ];
}

function assistantMessage(message: AssistantEntry, model: Model): object[] {
  const own = isOwn(message, model);
  const content = answerText(message);
  const calls = callsOf(message).map(({ id, name, arguments: args, replay }) => ({
    id,
    type: "function",
    function: { name: wireName(name), arguments: args },
    extra_content: own ? replay?.extra_content : undefined,
  }));
  if (calls.length === 0 && !content.trim()) return [];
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
