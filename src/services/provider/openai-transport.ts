import { OpenAI } from "openai/client";
import { Stream } from "openai/core/streaming";
import type { Model } from "../../domain/model";
import { addressOf, bearer, sdkOptions } from "./sdk-options";
import type { Transport } from "./wire";

export function openAiTransport(model: Model, path: string): Transport {
  const client = new OpenAI(sdkOptions(model, bearer(model)));
  const address = addressOf(model, path);
  return {
    post: (body, signal) => client.post(address, { body, signal }).asResponse(),
    events: (response, controller) => Stream.fromSSEResponse(response, controller, client),
  };
}
