import { deepSeekOverflow, isDeepSeek, missingReasoning, mustReplayReasoning } from "./deepseek";
import type { Answer, Entry, Json, WireFormat } from "./types";
import { openAiError, openAiOverflow, partsOf, segment, textOf, toolDefinition } from "./wire";

export const chatCompletions: WireFormat = {
  protocol: "openai",
  pathSuffix: "/chat/completions",
  error: openAiError,
  frame: (event) => `data: ${JSON.stringify(event)}\n\n`,

  parse: (body) => ({
    tools: (body.tools ?? []).map(({ function: tool }: Json) =>
      toolDefinition(tool.name, tool.description, tool.parameters),
    ),
    entries: body.messages.flatMap(entriesOf),
  }),

  segments: (body) => [
    segment(body.tools ?? []),
    ...body.messages.map((message: Json) =>
      segment({ ...message, content: partsOf(message.content) }, message.role === "assistant"),
    ),
  ],

  *violations(body) {
    if (body.stream_options && !body.stream) yield "stream_options is only allowed when stream is true";
    if (body.tools?.length === 0) yield "tools: empty array";
    if (/^gpt-[5-9]/.test(body.model) && "max_tokens" in body) yield "max_tokens is not supported with this model";
    if (/^gpt-(5\.[4-9]|[6-9])/.test(body.model) && body.tools && body.reasoning_effort !== "none")
      yield "Function tools with reasoning_effort are not supported";
    if (isDeepSeek(body) && body.max_tokens > 393_216) yield "Invalid max_tokens value";
    for (const message of body.messages) yield* messageViolations(message, body);
  },

  overflow: (body, inputTokens, window) =>
    isDeepSeek(body) ? deepSeekOverflow(body, inputTokens, window) : openAiOverflow(inputTokens, window),

  stream(answer, body) {
    const chunk = (fields: object) => ({ ...envelope(answer, "chat.completion.chunk"), ...fields });
    const delta = (fields: object, finish_reason: string | null = null) =>
      chunk({ choices: [{ index: 0, delta: fields, finish_reason }] });
    return [
      delta({ role: "assistant", content: "" }),
      ...answer.split(answer.reasoning ?? "").map((reasoning_content) => delta({ content: null, reasoning_content })),
      ...answer.split(answer.text).map((content) => delta({ content })),
      ...answer.calls.flatMap((call, index) => [
        delta({ tool_calls: [{ index, ...wireCall({ ...call, input: "" }, body) }] }),
        ...answer.split(call.input).map((part) => delta({ tool_calls: [{ index, function: { arguments: part } }] })),
      ]),
      delta({}, finishReason(answer)),
      ...(answer.usage && body.stream_options?.include_usage
        ? [chunk({ choices: [], usage: usage(answer, body) })]
        : []),
      "data: [DONE]\n\n",
    ];
  },

  whole(answer, body) {
    const message = {
      role: "assistant",
      content: answer.text || null,
      reasoning_content: answer.reasoning,
      tool_calls: answer.calls.length ? answer.calls.map((call) => wireCall(call, body)) : undefined,
    };
    return {
      ...envelope(answer, "chat.completion"),
      choices: [{ index: 0, message, finish_reason: finishReason(answer) }],
      usage: usage(answer, body),
    };
  },
};

const isGemini = (body: Json): boolean => /^gemini/.test(body.model);

function* messageViolations(message: Json, body: Json): Iterable<string> {
  if (message.role === "user" && !textOf(message.content)) yield "a user message must have non-empty content";
  if (message.role === "tool" && /\[image\]/.test(textOf(partsOf(message.content).filter((part) => !part.text))))
    yield "Image URLs are only allowed for messages with role 'user'";
  if (message.role !== "assistant") return;
  if (message.content == null && !message.tool_calls) yield "content or tool_calls must be set";
  if (message.tool_calls?.length === 0) yield "tool_calls: empty array";
  if (mustReplayReasoning(body) && typeof message.reasoning_content !== "string")
    yield missingReasoning("reasoning_content");
  for (const { id } of message.tool_calls ?? []) if (id.length > 40) yield `tool call id is over 40 characters: ${id}`;
  if (isGemini(body) && message.tool_calls && !message.tool_calls[0].extra_content?.google?.thought_signature)
    yield "Function call is missing a thought_signature";
}

function entriesOf(message: Json): Entry[] {
  const text = textOf(message.content);
  if (message.role === "tool") return [{ kind: "result", id: message.tool_call_id, text }];
  const reasoning = message.reasoning_content ?? message.reasoning;
  return [
    ...(reasoning ? [{ kind: "reasoning", text: reasoning }] : []),
    { kind: "message", role: message.role, text },
    ...(message.tool_calls ?? []).map(({ id, function: call }: Json) => ({
      kind: "call",
      id,
      name: call.name,
      text: call.arguments,
    })),
  ];
}

function wireCall({ id, name, input }: Answer["calls"][number], body: Json) {
  const extra_content = isGemini(body) ? { google: { thought_signature: `signed-${id}` } } : undefined;
  return { id, type: "function", function: { name, arguments: input }, extra_content };
}

function envelope({ id, model }: Answer, object: string) {
  return { id: `chatcmpl-${id}`, object, created: Math.floor(Date.now() / 1000), model };
}

function finishReason({ finishReason, truncated, calls }: Answer): string {
  return finishReason ?? (truncated ? "length" : calls.length ? "tool_calls" : "stop");
}

function usage({ usage }: Answer, body: Json) {
  if (!usage) return undefined;
  const { input, cached, cacheWrite, output, reasoning } = usage;
  return {
    prompt_tokens: input,
    completion_tokens: output,
    total_tokens: input + output,
    prompt_tokens_details: { cached_tokens: cached, cache_write_tokens: cacheWrite || undefined },
    completion_tokens_details: { reasoning_tokens: reasoning },
    ...(isDeepSeek(body) && { prompt_cache_hit_tokens: cached, prompt_cache_miss_tokens: input - cached }),
  };
}
