import { existsSync } from "node:fs";
import { resolve } from "node:path";
import { Effect, type Scope } from "effect";
import { UserError } from "../../../domain/errors";
import type { Endpoint } from "../../../domain/model";
import { type Events, notify } from "../../frontend/events";
import type { Prompter } from "../../frontend/prompter";
import { findLlamaServer, obtainWeights, startLlamaServer } from "./llama-server";
import { findLocalModels, type LocalModel, type ServerName } from "./servers";

/** Below this, a few files fill the window. */
const SMALL_WINDOW = 16_000;

/** A CPU reads some tens of tokens a second, and the server is silent until it has read the whole prompt. */
const PATIENCE = 12;

const TO_WIDEN: Record<ServerName, string> = {
  Ollama: "start Ollama with OLLAMA_CONTEXT_LENGTH=32768",
  "llama.cpp": "start llama-server with --ctx-size 32768",
  "LM Studio": "raise the model's context length in LM Studio",
  vLLM: "start vLLM with --max-model-len 32768",
};

/** What `--local` would use here, in words, if anything. */
export const localOffer: Effect.Effect<string | undefined> = Effect.map(findLocalModels, ([first]) =>
  first ? describe(first) : findLlamaServer() && "a model that llama-server can run here",
);

/** `wanted` is the id of a served model, or a GGUF file. A server that this starts ends with the scope. */
export const localEndpoint = Effect.fnUntraced(function* (
  wanted?: string,
): Effect.fn.Return<Endpoint, UserError, Prompter | Events | Scope.Scope> {
  const { model, apiKey } = yield* chooseModel(wanted);
  if (!model.loaded) yield* notify("info", `Loading ${describe(model)}`);
  const { contextWindow, images, tools } = yield* model.load;

  yield* notify("info", `Using ${describe(model)}, with a window of ${contextWindow} tokens`);
  if (contextWindow < SMALL_WINDOW) yield* notify("warning", `That is little. For more, ${TO_WIDEN[model.server]}.`);
  if (!tools) yield* notify("warning", `${model.id} is not made to call tools, so it may only talk.`);
  return {
    provider: "local",
    protocol: "openai",
    baseUrl: `${model.origin}/v1`,
    apiKey,
    model: model.id,
    contextWindow,
    images,
    prices: { input: 0, output: 0 },
    patience: PATIENCE,
  };
});

/** Only a server that is still loading its model takes longer to answer. */
const explainWait = notify("info", "Waiting for a local server to load its model").pipe(
  Effect.delay("2500 millis"),
  Effect.andThen(Effect.never),
);

const chooseModel = Effect.fnUntraced(function* (wanted: string | undefined) {
  const running = yield* Effect.raceFirst(findLocalModels, explainWait);
  const model = running.find(({ id }) => wanted === undefined || id === wanted || id === `${wanted}:latest`);
  if (model) return { model, apiKey: "no-key-needed" };

  const program = findLlamaServer();
  const isFile = wanted?.toLowerCase().endsWith(".gguf");
  if (running.length > 0 && !isFile) {
    const message = `No local server offers ${wanted}. Found: ${running.map(describe).join(", ")}.`;
    return yield* new UserError({ message });
  }
  if (!program) {
    const message = isFile
      ? `Running ${wanted} needs llama-server on PATH. Install llama.cpp.`
      : "No local server offers a model that calls tools. Start Ollama, LM Studio or vLLM with one, or install llama.cpp.";
    return yield* new UserError({ message });
  }
  const weights = wanted && isFile && existsSync(wanted) ? resolve(wanted) : yield* obtainWeights(wanted);
  return yield* startLlamaServer(program, weights);
});

function describe({ id, server, origin }: LocalModel): string {
  return `${id} on ${server} (port ${new URL(origin).port})`;
}
