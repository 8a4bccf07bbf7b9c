import { isDeepSeek } from "./deepseek";
import type { Answer, Entry, Json, ToolDefinition, WireFormat } from "./types";
import { namedEvent, openAiError, openAiOverflow, segment, textOf, toolDefinition } from "./wire";

/** An output item as it opens, the events that fill it, and the item once complete. */
interface OutputItem {
  opening: object;
  events: object[];
  complete: { id: string };
}

export const responses: WireFormat = {
  protocol: "openai-responses",
  pathSuffix: "/responses",
  error: openAiError,
  frame: namedEvent,
  overflow: (_, inputTokens, window) => openAiOverflow(inputTokens, window),

  parse(body) {
    const input = itemsOf(body);
    const tools: Json[] = [body, ...input].flatMap((holder) => holder.tools ?? []);
    return {
      tools: tools.flatMap(definitionsOf),
      entries: [
        { kind: "message", role: "system", text: textOf(body.instructions) },
        ...input.filter((item) => item.type !== "additional_tools").map(entryOf),
      ],
    };
  },

  segments: (body) => [
    segment(body.tools ?? []),
    segment(body.instructions ?? ""),
    ...itemsOf(body).map((item) => segment(item, isFromModel(item))),
  ],

  *violations(body) {
    if (body.max_output_tokens < 16) yield "max_output_tokens must be at least 16";
    if (body.prompt_cache_key?.length > 64) yield "prompt_cache_key is over 64 characters";
    const items = itemsOf(body);
    for (const [index, item] of items.entries()) {
      if (item.call_id?.length > 64) yield `call_id is over 64 characters: ${item.call_id}`;
      if (item.type === "function_call" && item.id && !item.id.startsWith("fc"))
        yield `Invalid id '${item.id}'. Expected an ID that begins with 'fc'.`;
      if (item.type !== "reasoning") continue;
      const isPlain = isDeepSeek(body) && item.content?.[0]?.type === "reasoning_text";
      if (!isPlain && item.encrypted_content !== encrypted(item.id, body.model))
        yield `The encrypted content for item ${item.id} could not be verified.`;
      const next = items[index + 1];
      if (!next || !isFromModel(next))
        yield `Item '${item.id}' of type 'reasoning' was provided without its required following item.`;
    }
  },

  stream(answer, body) {
    const events = [
      { type: "response.created", response: { ...envelope(answer), status: "in_progress", output: [] } },
      ...outputItems(answer).flatMap(({ opening, events, complete }, output_index) => [
        { type: "response.output_item.added", output_index, item: opening },
        ...events.map((event) => ({ ...event, item_id: complete.id, output_index })),
        { type: "response.output_item.done", output_index, item: complete },
      ]),
      { type: `response.${status(answer)}`, response: responses.whole(answer, body) },
    ];
    return events.map((event, sequence_number) => ({ ...event, sequence_number }));
  },

  whole: (answer) => ({
    ...envelope(answer),
    status: status(answer),
    incomplete_details: status(answer) === "incomplete" ? { reason: answer.finishReason ?? "max_output_tokens" } : null,
    output: outputItems(answer).map((item) => item.complete),
    usage: answer.usage && {
      input_tokens: answer.usage.input,
      input_tokens_details: { cached_tokens: answer.usage.cached, cache_write_tokens: answer.usage.cacheWrite },
      output_tokens: answer.usage.output,
      output_tokens_details: { reasoning_tokens: answer.usage.reasoning },
      total_tokens: answer.usage.input + answer.usage.output,
    },
  }),
};

const itemsOf = ({ input }: Json): Json[] => (typeof input === "string" ? [{ role: "user", content: input }] : input);
const isFromModel = (item: Json): boolean => item.role === "assistant" || /(^reasoning|_call)$/.test(item.type);
const status = ({ truncated, finishReason }: Answer) => (truncated || finishReason ? "incomplete" : "completed");

/** Only the model that wrote a reasoning item can read it. */
const encrypted = (id: string, model: string): string => `encrypted.${id}.${model}`;

function definitionsOf(tool: Json): ToolDefinition[] {
  if (tool.defer_loading) return [];
  const own = toolDefinition(tool.name ?? tool.type, tool.description, tool.parameters ?? tool.format);
  return [own, ...(tool.tools ?? []).flatMap(definitionsOf)];
}

function entryOf(item: Json): Entry {
  switch (item.type) {
    case "function_call":
    case "custom_tool_call":
      return { kind: "call", id: item.call_id, name: item.name, text: item.arguments ?? item.input };
    case "function_call_output":
    case "custom_tool_call_output":
      return { kind: "result", id: item.call_id, text: textOf(item.output) };
    case "reasoning":
      return { kind: "reasoning", text: textOf(item.summary) };
    default:
      return { kind: "message", role: item.role ?? item.type, text: textOf(item.content) };
  }
}

function envelope({ id, model }: Answer) {
  return { id: `resp_${id}`, object: "response", created_at: Math.floor(Date.now() / 1000), model };
}

function outputItems(answer: Answer): OutputItem[] {
  return [
    ...(answer.reasoning === undefined ? [] : [reasoningItem(answer, answer.reasoning)]),
    ...(answer.text ? [messageItem(answer)] : []),
    ...answer.calls.map((call) => callItem(answer, call)),
  ];
}

function reasoningItem({ id, model, split }: Answer, text: string): OutputItem {
  const item = { id: `rs_${id}`, type: "reasoning" };
  const summary = text ? [{ type: "summary_text", text }] : [];
  const complete = { ...item, summary, encrypted_content: encrypted(item.id, model) };
  return {
    opening: { ...item, summary: [], encrypted_content: "partial" },
    events: split(text).map((delta) => ({ type: "response.reasoning_summary_text.delta", summary_index: 0, delta })),
    complete,
  };
}

function messageItem({ id, text, split }: Answer): OutputItem {
  const item = { id: `msg_${id}`, type: "message", role: "assistant" };
  const part = { type: "output_text", text, annotations: [] };
  const complete = { ...item, status: "completed", content: [part] };
  return {
    opening: { ...item, status: "in_progress", content: [] },
    events: [
      { type: "response.content_part.added", content_index: 0, part: { ...part, text: "" } },
      ...split(text).map((delta) => ({ type: "response.output_text.delta", content_index: 0, delta })),
      { type: "response.output_text.done", content_index: 0, text },
      { type: "response.content_part.done", content_index: 0, part },
    ],
    complete,
  };
}

function callItem({ split }: Answer, { id, name, input, freeform }: Answer["calls"][number]): OutputItem {
  const [type, field] = freeform ? ["custom_tool_call", "input"] : ["function_call", "arguments"];
  const item = { id: `${freeform ? "ctc" : "fc"}_${id}`, type, call_id: id, name };
  const complete = { ...item, status: "completed", [field]: input };
  return {
    opening: { ...item, status: "in_progress", [field]: "" },
    events: [
      ...split(input).map((delta) => ({ type: `response.${type}_${field}.delta`, delta })),
      { type: `response.${type}_${field}.done`, [field]: input },
    ],
    complete,
  };
}
