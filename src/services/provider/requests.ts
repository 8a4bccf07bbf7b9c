import { Clock, Effect } from "effect";
import { inputTokens, NO_USAGE } from "../../domain/bill";
import type { AssistantEntry, Part } from "../../domain/entries/messages";
import type { Usage, UsageEntry } from "../../domain/entries/requests";
import type { Draft } from "../../domain/entry";
import { ProviderError } from "../../domain/errors";
import { answerText, callsOf } from "../../domain/message-text";
import type { Model } from "../../domain/model";
import { estimateTokens, prefixTokens, sumTokens } from "../../domain/tokens";
import { collectNowAndThen } from "../../host/garbage";
import { rootOf, type SessionLog } from "../session/session";
import { Body } from "./body";
import { Failure, RETRIES, retryWait } from "./failure";
import { costOf } from "./pricing";
import { Reply } from "./reply";
import { streamReply } from "./stream-reply";
import { loadWire, type Wire, type WireRequest } from "./wire";

export interface ModelRequest extends Pick<WireRequest, "system" | "tools" | "messages"> {
  /** Only an `answer` is streamed to the front end. */
  readonly cause: UsageEntry["cause"];
  /** The size of the input, when the caller knows it better than an estimate does. */
  readonly tokens?: number;
  /** The window, when the server has shown it to be smaller than the model's. */
  readonly window?: number;
}

export type Complete = (request: ModelRequest) => Effect.Effect<Draft<AssistantEntry>, ProviderError>;

/** Sends requests to one model: retries them, shows them and bills them. */
export function requestsTo(model: Model, session: SessionLog, stallMs: number): Complete {
  const origin = { provider: model.provider, model: model.model };
  let answers = new Body();
  /** Learnt from a refusal, since a local model can go by any name. */
  let alternate = false;
  let wire: Wire | undefined;
  let usedIds: Set<string> | undefined;
  let reached = false;
  /** How much input the server last showed to be in its cache. */
  let cached = 0;

  function bill(reply: Reply, cause: UsageEntry["cause"], tokens: number, time: number): Effect.Effect<unknown> {
    const reported = reply.usage && inputTokens(reply.usage) > 0 ? reply.usage : undefined;
    if (reported) cached = inputTokens(reported) > reported.input ? inputTokens(reported) : 0;
    const whole = reported && reply.stop ? reported : undefined;
    const usage = whole ?? estimateUsage(reply, reported, tokens, cached);
    const cost = costOf(model, usage, time);
    return session.append({ type: "usage", cause, ...origin, usage, ...(!whole && { estimated: true }), cost });
  }

  /** What the user has read stays in the conversation. Unfinished calls and unsigned reasoning cannot. */
  function keepShown({ parts }: Reply): Effect.Effect<unknown> {
    const text = answerText({ parts });
    if (!text.trim()) return Effect.void;
    return session.append({ type: "assistant", ...origin, parts: [{ type: "text", text }], stop: "interrupted" });
  }

  return Effect.fnUntraced(function* (request) {
    const { cause, system, tools, messages } = request;
    const shown = cause === "answer";
    if (shown) session.signal({ type: "activity", what: "requesting" });
    const line = (wire ??= yield* Effect.promise(() => loadWire(model)));
    const tokens = request.tokens ?? prefixTokens(request) + sumTokens(messages);
    const room = roomFor(request.window ?? model.contextWindow, tokens);
    const cacheKey = rootOf(session).id;

    for (let attempt = 1; ; attempt++) {
      const layout = line.encode({ system, tools, messages, room, cacheKey, alternate });
      // Answers come one at a time. Any other request may run beside one.
      const body = (shown ? answers : new Body()).render(layout, messages);
      const time = yield* Clock.currentTimeMillis;
      collectNowAndThen();
      const reply = new Reply((type, text) => shown && session.signal({ type: `${type}_delta`, text }));
      const billed = Effect.suspend(() => bill(reply, cause, tokens, time));
      let failure = yield* Effect.promise((signal) => streamReply(line, body, reply, { stallMs, signal })).pipe(
        Effect.onInterrupt(() => (shown ? Effect.andThen(billed, keepShown(reply)) : billed)),
      );
      const worked = reply.usage || reply.parts.length > 0 || (reply.opened && failure?.kind === "broken");
      if (!failure || worked) yield* billed;
      reached ||= failure?.kind !== "unreachable";
      if (!failure && reply.stop === "end" && reply.isEmpty()) failure = new Failure("empty", "The reply was empty");

      if (!failure) {
        usedIds ??= callIds(session);
        const parts: Part[] = reply.settle(usedIds);
        return { type: "assistant", ...origin, parts, stop: reply.stop ?? "end" } as const;
      }
      if (failure.kind === "roles" && !alternate) {
        [alternate, answers] = [true, new Body()];
        continue;
      }
      // A server can close the kept connection just as it is used again, as llama.cpp does. That is not worth a wait.
      if (failure.kind === "unreachable" && reached && attempt === 1) continue;
      // A server may quote the key that it refuses.
      const reason = model.apiKey.length < 8 ? failure.message : failure.message.replaceAll(model.apiKey, "[key]");
      const waitMs = retryWait(failure, attempt, reached, Math.random());
      // Context asks again after an overflow, so what was shown of this reply is void as well.
      if (shown && failure.kind === "overflow" && reply.parts.length > 0)
        session.signal({ type: "retry", attempt, waitMs: 0, reason });
      if (waitMs === undefined) return yield* giveUp(model, failure, reason, attempt);
      if (cause !== "memory") session.signal({ type: "retry", attempt, waitMs, reason });
      yield* Effect.sleep(waitMs);
      if (shown) session.signal({ type: "activity", what: "requesting" });
    }
  });
}

/** Servers count the output allowance against the window, and the input's size is partly a guess. */
function roomFor(window: number, tokens: number): number {
  return Math.max(256, Math.floor(window - tokens * 1.03 - 64));
}

function estimateUsage({ parts }: Reply, reported: Usage | undefined, tokens: number, cached: number): Usage {
  const output = estimateTokens(parts.map((part) => (part.type === "call" ? part.arguments : part.text)).join(""));
  if (reported) return { ...reported, output: Math.max(reported.output, output) };
  const cacheRead = Math.min(tokens, cached);
  return { ...NO_USAGE, input: tokens - cacheRead, cacheRead, output };
}

function callIds(session: SessionLog): Set<string> {
  const calls = session.entries().flatMap((entry) => (entry.type === "assistant" ? callsOf(entry) : []));
  return new Set(calls.map(({ id }) => id));
}

function giveUp(model: Model, { kind, details }: Failure, reason: string, attempts: number): ProviderError {
  const tries = attempts > 1 ? ` after ${attempts} attempts` : "";
  const advice = details.advice ?? (RETRIES[kind] > 0 ? "Try again later." : "");
  const message = `${model.provider} (${model.model}) failed${tries}. ${reason.replace(/[.。]$/, "")}. ${advice}`;
  return new ProviderError({
    kind: kind === "overflow" || kind === "signature" ? kind : "failed",
    message: message.trim(),
  });
}
