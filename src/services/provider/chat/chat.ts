import type { Model } from "../../../domain/model";
import { openAiTransport } from "../openai-transport";
import type { Wire } from "../wire";
import { chatEncoder } from "./request";
import { chatReader } from "./stream";

/** OpenAI's Chat Completions, which most other servers speak too. */
export function chatWire(model: Model): Wire {
  return { transport: openAiTransport(model, "/chat/completions"), encode: chatEncoder(model), reader: chatReader };
}
