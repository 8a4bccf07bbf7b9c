import { OpenAI } from "openai/client";
import type { Model } from "../../domain/model";
import { addressOf, bearer, sdkOptions, withoutEnvironment } from "./sdk-options";
import type { Wire } from "./wire";

export function openAiPost(model: Model, path: string): Wire["post"] {
  const client = withoutEnvironment(() => new OpenAI(sdkOptions(model, bearer(model))));
  const address = addressOf(model, path);
  return (body, signal) => client.post(address, { body, signal }).asResponse();
}
