import { BaseAnthropic } from "@anthropic-ai/sdk/client";
import type { Model } from "../../../domain/model";
import { addressOf, bearer, sdkOptions, withoutEnvironment } from "../sdk-options";
import type { Wire } from "../wire";
import { anthropicEncoder } from "./request";
import { anthropicReader } from "./stream";

/** Every relay knows this version, and the newer one adds nothing that we use. */
const API_VERSION = "2023-06-01";

/** Anthropic's Messages. */
export function anthropicWire(model: Model): Wire {
  const auth = model.authMode === "bearer" || !model.apiKey ? bearer(model) : { "x-api-key": model.apiKey };
  const options = sdkOptions(model, { ...auth, "anthropic-version": API_VERSION });
  const client = withoutEnvironment(() => new BaseAnthropic({ ...options, openTelemetry: false }));
  const address = addressOf(model, "/v1/messages");
  return {
    post: (body, signal) => client.post(address, { body, signal }).asResponse(),
    encode: anthropicEncoder(model),
    reader: anthropicReader,
  };
}
