import { BaseAnthropic } from "@anthropic-ai/sdk/client";
import { addressOf } from "../../../domain/endpoint-request";
import type { Model } from "../../../domain/model";
import { sdkOptions, withoutEnvironment } from "../sdk-options";
import type { Wire } from "../wire";
import { anthropicEncoder } from "./request";
import { anthropicReader } from "./stream";

/** Anthropic's Messages. */
export function anthropicWire(model: Model): Wire {
  const client = withoutEnvironment(() => new BaseAnthropic({ ...sdkOptions(model), openTelemetry: false }));
  const address = addressOf(model, "/v1/messages");
  return {
    post: (body, signal) => client.post(address, { body, signal }).asResponse(),
    encode: anthropicEncoder(model),
    reader: anthropicReader,
  };
}
