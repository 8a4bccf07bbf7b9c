import { OpenAI } from "openai/client";
import { addressOf } from "../../domain/endpoint-request";
import type { Model } from "../../domain/model";
import { sdkOptions, withoutEnvironment } from "./sdk-options";
import type { Wire } from "./wire";

export function openAiPost(model: Model, path: string): Wire["post"] {
  const client = withoutEnvironment(() => new OpenAI(sdkOptions(model)));
  const address = addressOf(model, path);
  return (body, signal) => client.post(address, { body, signal }).asResponse();
}
