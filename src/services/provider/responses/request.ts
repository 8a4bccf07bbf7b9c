import type { AssistantEntry, Message, Part } from "../../../domain/entries/messages";
import type { Model } from "../../../domain/model";
import { contentOf, dataUrl, type Inbound, isOwn, items, reasoningText, wireName } from "../encoding";
import { isDeepSeek, reasoningWish } from "../model-data";
import type { Wire } from "../wire";

export function responsesEncoder(model: Model): Wire["encode"] {
  const reasoning = reasoningField(model);

  return ({ system, tools, messages, room, cacheKey }) => {
    const fields = {
      model: model.model,
      stream: true,
      store: false,
      // A model that does not reason refuses this, and one that we do not know sends it unasked.
      include: reasoning && ["reasoning.encrypted_content"],
      prompt_cache_key: cacheKey.slice(-64),
      max_output_tokens: model.maxOutput && Math.max(16, Math.min(model.maxOutput, room)),
      reasoning,
      instructions: system.trim() ? system : undefined,
      tools: tools.length > 0 ? tools.map((tool) => ({ type: "function", ...tool, strict: false })) : undefined,
    };
    return { fields, key: "input", itemsAt: (at) => items(itemsFor(messages[at]!, model)) };
  };
}

function itemsFor(message: Message, model: Model): object[] {
  return message.type === "assistant" ? assistantItems(message, model) : [inboundItem(message, model)];
}

function reasoningField(model: Model): object | undefined {
  const { on, effort } = reasoningWish(model);
  if (on === false) return model.effort || model.reasoning === "default" ? { effort: "none" } : undefined;
  return on || model.reasoning ? { effort, summary: "auto" } : undefined;
}

function inboundItem(message: Inbound, model: Model): object {
  const { text, images } = contentOf(message, model);
  const blocks = [
    { type: "input_text", text },
    ...images.map((image) => ({ type: "input_image", image_url: dataUrl(image), detail: "auto" })),
  ];
  if (message.type !== "tool_result") return { role: "user", content: blocks };
  return { type: "function_call_output", call_id: message.callId, output: images.length > 0 ? blocks : text };
}

function assistantItems(message: AssistantEntry, model: Model): object[] {
  const own = isOwn(message, model);
  // A reasoning item is refused without the item that followed it, and that item's id is refused without it.
  const last = message.parts.findLastIndex(
    (part) => part.type === "call" || (part.type === "text" && part.text.trim()),
  );
  const parts = message.parts.slice(0, last + 1);
  const replayed = own && parts.some((part) => part.type === "reasoning" && part.replay?.item);
  const output = parts.flatMap((part) => itemsOf(part, own, replayed));
  if (replayed || output.length === 0 || !isDeepSeek(model)) return output;
  const content = [{ type: "reasoning_text", text: own ? reasoningText(message) : "" }];
  return [{ type: "reasoning", summary: [], content }, ...output];
}

function itemsOf(part: Part, own: boolean, replayed: boolean): object[] {
  const id = replayed ? part.replay?.id : undefined;
  switch (part.type) {
    case "reasoning":
      return replayed && part.replay?.item ? [part.replay.item] : [];
    case "text": {
      if (!part.text.trim() && !id) return [];
      const content = [{ type: "output_text", text: part.text, annotations: [] }];
      const phase = own ? part.replay?.phase : undefined;
      return [{ type: "message", role: "assistant", id, status: "completed", phase, content }];
    }
    case "call": {
      const name = wireName(part.name);
      return [{ type: "function_call", id, call_id: part.id, name, arguments: part.arguments, status: "completed" }];
    }
  }
}
