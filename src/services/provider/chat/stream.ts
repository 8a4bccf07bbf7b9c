import type { Usage } from "../../../domain/entries/requests";
import { argumentsText } from "../call-arguments";
import { Failure } from "../failure";
import { count, type OpenCall, type OpenText, type Reply, splitUsage } from "../reply";
import { thinkTagSplitter } from "./think-tag";

/** Compatible servers leave out or null any field, so the SDK's types promise too much. */
type Loose<T> = { readonly [K in keyof T]?: T[K] | null };

type CallDelta = Loose<{
  index: number;
  id: string;
  function: Loose<{ name: string; arguments: string | object }>;
  extra_content: object;
}>;
type Detail = Record<string, unknown>;
type Counts = Loose<{
  prompt_tokens: number;
  completion_tokens: number;
  prompt_cache_hit_tokens: number;
  cached_tokens: number;
  prompt_tokens_details: Loose<{ cached_tokens: number; cache_write_tokens: number }>;
  completion_tokens_details: Loose<{ reasoning_tokens: number }>;
}>;
type Delta = Loose<{
  content: string;
  refusal: string;
  reasoning_content: string;
  reasoning: string;
  reasoning_details: Detail[];
  tool_calls: CallDelta[];
}>;
type Chunk = Loose<{ usage: Counts; choices: Loose<{ delta: Delta; finish_reason: string; usage: Counts }>[] }>;

const UNFINISHED = new Set(["insufficient_system_resource", "aborted", "network_error", "error"]);

export function chatReader(reply: Reply): (chunk: Chunk) => void {
  const open: Partial<Record<OpenText["type"], OpenText>> = {};
  const part = (type: OpenText["type"]): OpenText => (open[type] ??= reply.open(type));
  const content = thinkTagSplitter((type, text) => reply.write(part(type), text));
  const addToCall = callJoiner(reply);
  const details: Detail[] = [];

  function readDelta(delta: Delta): void {
    const field = delta.reasoning_content ? "reasoning_content" : "reasoning";
    if (typeof delta[field] === "string" && delta[field]) {
      const reasoning = part("reasoning");
      (reasoning.replay ??= {}).field ??= field;
      reply.write(reasoning, delta[field]);
    }
    for (const detail of delta.reasoning_details ?? []) {
      (part("reasoning").replay ??= {}).details = details;
      mergeDetail(details, detail);
    }
    const text = delta.content || delta.refusal;
    if (typeof text === "string") content.push(text);
    for (const piece of delta.tool_calls ?? []) addToCall(piece);
  }

  return (chunk) => {
    const choice = chunk.choices?.[0];
    const counts = chunk.usage ?? choice?.usage;
    if (counts && count(counts.prompt_tokens) > 0) reply.usage = usageOf(counts);
    if (choice?.delta) readDelta(choice.delta);
    const reason = choice?.finish_reason;
    if (!reason) return;
    content.end();
    if (UNFINISHED.has(reason)) throw new Failure("busy", `The server gave up on the reply (${reason})`);
    if (reason === "model_context_window_exceeded") throw new Failure("overflow", "The reply outgrew the window");
    if (reason === "length" || reason === "max_tokens") reply.stop = "length";
    else reply.stop ??= reason === "content_filter" || reason === "sensitive" ? "refusal" : "end";
  };
}

/** Servers omit, repeat and share both `index` and `id`, so a piece starts a call only when it cannot continue one. */
function callJoiner(reply: Reply): (piece: CallDelta) => void {
  const calls: { readonly index: CallDelta["index"]; readonly call: OpenCall }[] = [];
  return ({ index, id, function: target, extra_content }) => {
    const name = target?.name;
    const args = argumentsText(target?.arguments);
    const peers = calls.filter((known) => typeof index !== "number" || known.index === index);
    let call = (peers.findLast((known) => id && known.call.id === id) ?? peers.at(-1))?.call;
    const differs = (id && call?.id && id !== call.id) || (name && call?.name && name !== call.name);
    if (!call || differs || (name && call.name && startsAnother(call.arguments, args))) {
      calls.push({ index, call: (call = reply.openCall()) });
    }
    call.id ||= id ?? "";
    call.name ||= name ?? "";
    call.arguments += args;
    if (extra_content) call.replay = { extra_content };
  };
}

/** Whole, different arguments under a repeated name are a second call. The same ones are an echo. */
function startsAnother(soFar: string, next: string): boolean {
  if (!next.startsWith("{") || !soFar.endsWith("}") || soFar === "{}") return false;
  try {
    return !Bun.deepEquals(JSON.parse(soFar), JSON.parse(next));
  } catch {
    return false;
  }
}

/** OpenRouter streams each reasoning block in pieces, and wants it back whole. */
function mergeDetail(details: Detail[], piece: Detail): void {
  const last = details.at(-1);
  if (!last || last.type !== piece.type || last.index !== piece.index || piece.data) return void details.push(piece);
  for (const [key, value] of Object.entries(piece)) {
    if ((key === "text" || key === "summary") && typeof last[key] === "string") last[key] += String(value ?? "");
    else last[key] = value || (last[key] ?? value);
  }
}

function usageOf(counts: Counts): Usage {
  const details = counts.prompt_tokens_details;
  return splitUsage(count(counts.prompt_tokens), {
    cacheRead: count(details?.cached_tokens) || count(counts.prompt_cache_hit_tokens) || count(counts.cached_tokens),
    cacheWrite: count(details?.cache_write_tokens),
    output: count(counts.completion_tokens),
    reasoning: count(counts.completion_tokens_details?.reasoning_tokens),
  });
}
