import { Context as Services, Effect, Layer } from "effect";
import type { AssistantEntry } from "../../domain/entries/messages";
import type { ProviderError } from "../../domain/errors";
import { prefixTokens, sumTokens } from "../../domain/tokens";
import { Provider } from "../provider/provider";
import { Session } from "../session/session";

/** Keeps one agent's history within its model's window. */
export class Context extends Services.Service<
  Context,
  {
    /** The size of the next request, in tokens. */
    size(): number;
    /** Sends the transcript, made to fit if need be, and records the reply. */
    readonly ask: Effect.Effect<AssistantEntry, ProviderError>;
  }
>()("bettercode/services/context/Context") {
  static readonly layer = Layer.effect(
    Context,
    Effect.gen(function* () {
      const session = yield* Session;
      const provider = yield* Provider;
      const size = (): number => {
        const { prefix, messages } = session.transcript();
        return (prefix ? prefixTokens(prefix) : 0) + sumTokens(messages);
      };
      const ask = Effect.suspend(() => {
        const { prefix: { system, tools } = { system: "", tools: [] }, messages } = session.transcript();
        return Effect.flatMap(provider.complete({ system, tools, messages, cause: "answer" }), session.append);
      });
      return { size, ask };
    }),
  );
}
