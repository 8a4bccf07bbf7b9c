import { Effect, Schedule, Schema } from "effect";
import { messageOf, UserError } from "../../../domain/errors";

/** A model that a server on this machine offers. */
export interface LocalModel {
  readonly server: ServerName;
  readonly origin: string;
  readonly id: string;
  readonly loaded: boolean;
  /** Has the server load the model if it must, since only then is the window known. */
  readonly load: Effect.Effect<LoadedModel, UserError>;
}

export interface LoadedModel {
  /** The window in force, which is often far below the one that the model was trained for. */
  readonly contextWindow: number;
  readonly images: boolean;
  readonly tools: boolean;
}

export type ServerName = "Ollama" | "llama.cpp" | "LM Studio" | "vLLM";

export interface Address {
  readonly origin: string;
  readonly apiKey?: string;
}

/** Ollama, llama.cpp (today's and the older one), LM Studio, vLLM. */
const PORTS = "11434,9931,8080,1234,8000";
const PATIENCE = "2 seconds";

/**
 * Every model on the usual ports, loaded ones first. A server is known by its answers and not by its port, because
 * anything may listen on 8080, also a gateway that would send the user's code off this machine.
 */
export const findLocalModels: Effect.Effect<LocalModel[]> = Effect.gen(function* () {
  const ports = (process.env.BETTERCODE_LOCAL_PORTS ?? PORTS).match(/\d+/g) ?? [];
  const probes = ports.flatMap((port) =>
    [ollama, llamaCpp, lmStudio, vllm].map((probe) => probe({ origin: `http://127.0.0.1:${port}` })),
  );
  const found = yield* Effect.forEach(probes, (probe) => Effect.orElseSucceed(probe, () => []), {
    concurrency: "unbounded",
  });
  return found.flat().toSorted((a, b) => Number(b.loaded) - Number(a.loaded));
});

type Probe = (address: Address) => Effect.Effect<LocalModel[], unknown>;

const { Struct, String: Text, Int, Boolean: Flag, Array: List, Literal, optionalKey: maybe } = Schema;

const OllamaTags = Struct({ models: List(Struct({ name: Text, digest: Text, remote_host: maybe(Text) })) });
const OllamaRunning = Struct({ models: List(Struct({ name: Text, context_length: maybe(Int) })) });
const OllamaDetails = Struct({ capabilities: List(Text) });

const ollama: Probe = Effect.fnUntraced(function* (address) {
  const tags = yield* ask(address, "/api/tags", OllamaTags);
  const running = ask(address, "/api/ps", OllamaRunning);
  const loaded = (yield* running).models.map(({ name }) => name);
  const models: LocalModel[] = [];
  // A model with a remote host runs in Ollama's cloud.
  for (const { name: id } of tags.models.filter(({ remote_host }) => !remote_host)) {
    const { capabilities } = yield* ask(address, "/api/show", OllamaDetails, { model: id });
    if (!capabilities.includes("tools")) continue;
    const load = Effect.gen(function* () {
      // Also when it is loaded: another client's window gives way to the default at our first request.
      yield* ask(address, "/api/generate", Schema.Unknown, { model: id });
      const window = (yield* running).models.find(({ name }) => name === id)?.context_length;
      return { contextWindow: yield* known(window, "Ollama"), images: capabilities.includes("vision"), tools: true };
    });
    models.push({ server: "Ollama", origin: address.origin, id, loaded: loaded.includes(id), load });
  }
  return models;
});

const LlamaCppModels = Struct({
  data: List(Struct({ id: Text, owned_by: Literal("llamacpp"), status: maybe(Struct({ value: Text })) })),
});
const LlamaCppProperties = Struct({
  default_generation_settings: Struct({ n_ctx: Int }),
  modalities: maybe(Struct({ vision: Flag })),
  chat_template_caps: maybe(Struct({ supports_tool_calls: maybe(Flag) })),
});

export const llamaCpp = Effect.fnUntraced(function* (address: Address) {
  const { data } = yield* ask(address, "/v1/models", LlamaCppModels);
  return data.map(({ id, status }): LocalModel => {
    // With several models, asking for one's properties loads it.
    const path = `/props?model=${encodeURIComponent(id)}`;
    const load = Effect.map(ask(address, path, LlamaCppProperties), (properties) => ({
      contextWindow: properties.default_generation_settings.n_ctx,
      images: properties.modalities?.vision ?? false,
      tools: properties.chat_template_caps?.supports_tool_calls ?? true,
    }));
    return { server: "llama.cpp", origin: address.origin, id, loaded: (status?.value ?? "loaded") === "loaded", load };
  });
});

const LmStudioModels = Struct({
  models: List(
    Struct({
      type: Text,
      key: Text,
      loaded_instances: List(Struct({ config: Struct({ context_length: maybe(Int) }) })),
      capabilities: maybe(Struct({ vision: Flag, trained_for_tool_use: Flag })),
    }),
  ),
});

const lmStudio: Probe = Effect.fnUntraced(function* (address) {
  const list = ask(address, "/api/v1/models", LmStudioModels);
  const chatModels = (yield* list).models.filter(({ type }) => type === "llm");
  return chatModels.map(({ key: id, loaded_instances, capabilities }): LocalModel => {
    const loaded = loaded_instances.length > 0;
    const load = Effect.gen(function* () {
      if (!loaded) yield* ask(address, "/api/v1/models/load", Schema.Unknown, { model: id });
      const window = (yield* list).models.find(({ key }) => key === id)?.loaded_instances[0]?.config.context_length;
      return {
        contextWindow: yield* known(window, "LM Studio"),
        images: capabilities?.vision ?? false,
        tools: capabilities?.trained_for_tool_use ?? true,
      };
    });
    return { server: "LM Studio", origin: address.origin, id, loaded, load };
  });
});

const VllmModels = Struct({
  data: List(Struct({ id: Text, owned_by: Literal("vllm"), max_model_len: Schema.NullOr(Int) })),
});

const vllm: Probe = Effect.fnUntraced(function* (address) {
  const { data } = yield* ask(address, "/v1/models", VllmModels);
  return data.map(({ id, max_model_len }): LocalModel => {
    // An adapter has the window of the model that it is applied to, which is listed first.
    const window = known(max_model_len ?? data[0]?.max_model_len, "vLLM");
    const load = Effect.map(window, (contextWindow) => ({ contextWindow, images: false, tools: true }));
    return { server: "vLLM", origin: address.origin, id, loaded: true, load };
  });
});

function known(window: number | null | undefined, server: ServerName): Effect.Effect<number, UserError> {
  const message = `${server} did not say what context size is in force. Update it, or configure it as a provider.`;
  return window ? Effect.succeed(window) : Effect.fail(new UserError({ message }));
}

/** Requests that may load a model, and so take minutes. */
const LOADS = /^\/(api\/generate|api\/v1\/models\/load|props)/;

function ask<A>(address: Address, path: string, schema: Schema.Decoder<A>, body?: object): Effect.Effect<A, UserError> {
  const url = address.origin + path;
  const request = Effect.tryPromise({
    async try(signal) {
      const response = await fetch(url, {
        signal,
        proxy: false,
        redirect: "error",
        method: body ? "POST" : "GET",
        body: body && JSON.stringify(body),
        headers: { "content-type": "application/json", authorization: `Bearer ${address.apiKey ?? "none"}` },
      });
      if (!response.ok) throw new Error(`${response.status} ${(await response.text()).slice(0, 300)}`);
      return Schema.decodeUnknownSync(schema)(await response.json());
    },
    catch: messageOf,
  });
  return (LOADS.test(path) ? request : Effect.mapError(Effect.timeout(request, PATIENCE), messageOf)).pipe(
    Effect.retry({ while: (cause) => /^503 .*Loading model/.test(cause), schedule: Schedule.spaced("100 millis") }),
    Effect.mapError((cause) => new UserError({ message: `${url} failed: ${cause}. See that server's log.` })),
  );
}
