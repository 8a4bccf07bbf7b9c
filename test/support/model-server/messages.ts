import { deepSeekOverflow, isDeepSeek } from "./deepseek";
import { messagesViolations, sign } from "./messages-rules";
import type { Answer, Entry, Json, WireFormat } from "./types";
import { namedEvent, parseObject, partsOf, segment, textOf, toolDefinition } from "./wire";

const ERROR_TYPES: Record<number, string> = {
  400: "invalid_request_error",
  401: "authentication_error",
  402: "billing_error",
  403: "permission_error",
  404: "not_found_error",
  413: "request_too_large",
  429: "rate_limit_error",
  529: "overloaded_error",
};

export const messages: WireFormat = {
  protocol: "anthropic",
  pathSuffix: "/messages",
  frame: namedEvent,
  violations: messagesViolations,

  error: ({ status, message }) => ({ type: "error", error: { type: ERROR_TYPES[status] ?? "api_error", message } }),

  parse: (body) => ({
    tools: (body.tools ?? [])
      .filter((tool: Json) => !tool.defer_loading)
      .map((tool: Json) => toolDefinition(tool.name, tool.description, tool.input_schema)),
    entries: [{ kind: "message", role: "system", text: textOf(body.system) }, ...body.messages.flatMap(entriesOf)],
  }),

  // Block by block, since neighbouring messages of one role count as one.
  segments: (body) => [
    segment(body.tools ?? []),
    segment(partsOf(body.system)),
    ...body.messages.flatMap(({ role, content }: Json) =>
      partsOf(content).map((block) => segment([role, block], role === "assistant")),
    ),
  ],

  overflow(body, inputTokens, window) {
    if (isDeepSeek(body)) return deepSeekOverflow(body, inputTokens, window);
    if (inputTokens <= window) return undefined;
    return { status: 400, message: `prompt is too long: ${inputTokens} tokens > ${window} maximum` };
  },

  stream(answer, body) {
    const { usage: _, ...opening } = message(answer, [], null);
    return [
      { type: "message_start", message: { ...opening, usage: answer.usage && { ...usage(answer), output_tokens: 1 } } },
      ...blocks(answer, body).flatMap(({ start, deltas }, index) => [
        { type: "content_block_start", index, content_block: start },
        ...deltas.map((delta) => ({ type: "content_block_delta", index, delta })),
        { type: "content_block_stop", index },
      ]),
      {
        type: "message_delta",
        delta: { stop_reason: stopReason(answer), stop_sequence: null },
        usage: answer.usage && { output_tokens: answer.usage.output },
      },
      { type: "message_stop" },
    ];
  },

  whole(answer, body) {
    const content = blocks(answer, body).map(({ complete }) => complete);
    return message(answer, content, stopReason(answer));
  },
};

function entriesOf({ role, content }: Json): Entry[] {
  return partsOf(content).map((block): Entry => {
    if (block.type === "tool_use")
      return { kind: "call", id: block.id, name: block.name, text: JSON.stringify(block.input) };
    if (block.type === "tool_result") return { kind: "result", id: block.tool_use_id, text: textOf(block.content) };
    if (/thinking$/.test(block.type)) return { kind: "reasoning", text: block.thinking ?? "" };
    return { kind: "message", role, text: textOf(block) };
  });
}

/** Each content block as it opens, the deltas that fill it, and the block once complete. */
function* eachBlock({ reasoning, text, calls, split }: Answer, body: Json) {
  if (reasoning !== undefined) {
    const signature = sign(body, reasoning);
    yield {
      start: { type: "thinking", thinking: "", signature: "" },
      deltas: [
        ...split(reasoning).map((thinking) => ({ type: "thinking_delta", thinking })),
        { type: "signature_delta", signature },
      ],
      complete: { type: "thinking", thinking: reasoning, signature },
    };
  }
  if (text) {
    yield {
      start: { type: "text", text: "" },
      deltas: split(text).map((part) => ({ type: "text_delta", text: part })),
      complete: { type: "text", text },
    };
  }
  for (const { id, name, input } of calls) {
    yield {
      start: { type: "tool_use", id, name, input: {} },
      deltas: split(input).map((partial_json) => ({ type: "input_json_delta", partial_json })),
      complete: { type: "tool_use", id, name, input: parseObject(input) ?? {} },
    };
  }
}

const blocks = (answer: Answer, body: Json) => [...eachBlock(answer, body)];

function message(answer: Answer, content: object[], stop_reason: string | null) {
  const { id, model } = answer;
  const envelope = { id: `msg_${id}`, type: "message", role: "assistant", model };
  return { ...envelope, content, stop_reason, stop_sequence: null, usage: usage(answer) };
}

function usage({ usage }: Answer) {
  if (!usage) return undefined;
  return {
    input_tokens: usage.input - usage.cached - usage.cacheWrite,
    cache_read_input_tokens: usage.cached,
    cache_creation_input_tokens: usage.cacheWrite,
    output_tokens: usage.output,
  };
}

function stopReason({ finishReason, truncated, calls }: Answer): string {
  return finishReason ?? (truncated ? "max_tokens" : calls.length ? "tool_use" : "end_turn");
}
