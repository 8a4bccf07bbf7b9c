import { Cause, Effect, Exit } from "effect";
import type { UserEntry } from "../domain/entries/messages";
import type { TurnEndEntry } from "../domain/entries/session";
import type { Draft } from "../domain/entry";
import { messageOf, ProviderError } from "../domain/errors";
import { callsOf } from "../domain/message-text";
import { Context } from "../services/context/context";
import { Lifecycle, type Stop } from "../services/lifecycle/lifecycle";
import { isFromUser, rootOf, Session } from "../services/session/session";
import { ToolRegistry } from "../services/tool-registry/tool-registry";
import { type Limits, StopRules } from "./stop-rules";
import { SYSTEM_PROMPT } from "./system-prompt";

export type LoopServices = Session | Lifecycle | Context | ToolRegistry;

/** One turn of any agent: from a task until the model is done or a rule stops it. Its end is always recorded. */
export const runTurn = Effect.fnUntraced(function* (
  task: Draft<UserEntry>,
  limits: Limits,
): Effect.fn.Return<TurnEndEntry, never, LoopServices> {
  const session = yield* Session;
  const lifecycle = yield* Lifecycle;
  const context = yield* Context;
  const tools = yield* ToolRegistry;
  const rules = new StopRules(limits);

  const steps = Effect.gen(function* (): Effect.gen.Return<Stop, ProviderError> {
    session.post(task);
    session.signal({ type: "turn_start" });
    yield* session.closeCalls;
    if (!session.transcript().prefix) {
      yield* session.append({ type: "prefix", system: SYSTEM_PROMPT, tools: yield* tools.declare });
    }
    for (const handler of lifecycle.at("turnStart")) yield* handler(task);

    while (true) {
      const limit = rules.beforeStep(rootOf(session).bill());
      if (limit) return limit;
      for (const handler of lifecycle.at("beforeRequest")) yield* handler();
      yield* session.deliver;

      const reply = yield* context.ask;
      for (const handler of lifecycle.at("afterReply")) yield* handler(reply);
      const verdict = rules.afterStep(reply, yield* tools.run(callsOf(reply)));

      if (verdict === "done") {
        const stop = yield* finish;
        if (stop) return stop;
      } else if (verdict !== "go on") {
        if ("stop" in verdict) return verdict.stop;
        session.post({ type: "note", kind: "advice", text: verdict.advice });
      }
    }
  });

  /** Nothing, when a feature or the user has more for the model. */
  const finish = Effect.gen(function* (): Effect.gen.Return<Stop | undefined> {
    for (const handler of lifecycle.at("beforeFinish")) {
      if (session.hasPosted(isFromUser)) return undefined;
      const answer = yield* handler();
      if (answer) return answer === "continue" ? undefined : answer;
    }
    return session.hasPosted(isFromUser) ? undefined : { reason: "completed" };
  });

  return yield* Effect.uninterruptibleMask(
    Effect.fnUntraced(function* (restore) {
      const end = { type: "turn_end", ...stopOf(yield* Effect.exit(restore(steps))), steps: rules.steps } as const;
      for (const handler of lifecycle.at("turnEnd")) yield* handler(end);
      return yield* session.append(end);
    }),
  );
});

export function stopOf(exit: Exit.Exit<Stop, unknown>): Stop {
  if (Exit.isSuccess(exit)) return exit.value;
  if (Cause.hasInterruptsOnly(exit.cause)) return { reason: "interrupted" };
  const error = Cause.squash(exit.cause);
  if (!(error instanceof ProviderError)) return { reason: "internal_error", message: messageOf(error) };
  return { reason: error.kind === "overflow" ? "context_error" : "provider_error", message: error.message };
}
