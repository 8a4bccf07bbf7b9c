import { Context, Effect, Layer } from "effect";
import type { ModelEntry } from "../../domain/entries/requests";
import { UserError } from "../../domain/errors";
import type { Endpoint, Model, ModelChoice } from "../../domain/model";
import { Config } from "../config/config";
import { LOCAL } from "../config/provider-list";
import { Events, notify } from "../frontend/events";
import { Session } from "../session/session";
import { describeModel } from "./model-data";
import { type Complete, requestsTo } from "./requests";

export type { ModelRequest } from "./requests";

/** One agent's line to its model. */
export class Provider extends Context.Service<
  Provider,
  {
    model(): Model;
    /** Sends later requests to another model, and records that. */
    select(choice: ModelChoice): Effect.Effect<Model, UserError>;
    /** One whole reply, after any retries, an empty reply's included. Every attempt goes on the session's bill. */
    readonly complete: Complete;
  }
>()("bettercode/services/provider/Provider") {
  /** Without a choice, a resumed session keeps its model unless the flags name another. */
  static layer(choice?: ModelChoice): Layer.Layer<Provider, UserError, Config | Session | Events> {
    return Layer.effect(Provider, make(choice));
  }
}

/** The models whose assumed window each front end has heard of, so that new sessions and sub-agents do not repeat it. */
const mentioned = new WeakMap<object, Set<string>>();

const make = Effect.fnUntraced(function* (choice: ModelChoice | undefined) {
  const config = yield* Config;
  const session = yield* Session;
  const events = yield* Events;

  const connect = Effect.fnUntraced(function* (endpoint: Endpoint) {
    const model = describeModel(endpoint);
    const recorded = session.transcript().model;
    if (recorded?.provider !== model.provider || recorded.model !== model.model || recorded.effort !== model.effort) {
      yield* session.append({ type: "model", provider: model.provider, model: model.model, effort: model.effort });
    }
    const stallMs = Math.min(config.settings.provider_stall_ms * (model.patience ?? 1), 2 ** 31 - 1);
    return { model, complete: requestsTo(model, session, stallMs) };
  });

  function mentionAssumedWindow({ provider, model, windowAssumed }: Model): void {
    const heard = mentioned.get(events) ?? new Set();
    if (!windowAssumed || heard.has(model)) return;
    mentioned.set(events, heard.add(model));
    const text = `Assuming a 128K window for ${model}. Set context_window on provider ${provider} if that is wrong.`;
    events.emit({ type: "notice", level: "info", text });
  }

  const recorded = choice ? undefined : session.transcript().model;
  let line = yield* connect(yield* recorded ? resumedEndpoint(recorded) : config.endpoint(choice));

  return Provider.of({
    model: () => line.model,
    select: (next) => Effect.map(Effect.flatMap(config.endpoint(next), connect), (made) => (line = made).model),
    complete: (request) =>
      Effect.suspend(() => {
        mentionAssumedWindow(line.model);
        return line.complete(request);
      }),
  });
});

const resumedEndpoint = Effect.fnUntraced(function* (recorded: ModelEntry) {
  const config = yield* Config;
  const { provider = recorded.provider, model, effort, local } = config.flags;
  if (local || provider !== recorded.provider) return yield* config.endpoint();
  const kept = { provider, model: model ?? recorded.model, effort: effort ?? recorded.effort };
  // What was kept on this machine does not go elsewhere unasked.
  if (provider === LOCAL.name) {
    const advice = "Start it, or choose another with --local or --provider.";
    return yield* Effect.mapError(
      config.endpoint(kept),
      ({ message }) =>
        new UserError({ message: `This session used the local model ${kept.model}. ${advice} ${message}` }),
    );
  }
  return yield* Effect.catch(config.endpoint(kept), ({ message }) =>
    Effect.tap(config.endpoint(), (other) =>
      notify(
        "warning",
        `This session used ${provider}, and goes on with ${other.provider} (${other.model}). ${message}`,
      ),
    ),
  );
});
