import type { Model } from "../../../domain/model";
import { openAiPost } from "../openai-post";
import type { Wire } from "../wire";
import { chatEncoder } from "./request";
import { chatReader } from "./stream";

/** OpenAI's Chat Completions, which most other servers speak too. */
export function chatWire(model: Model): Wire {
  return { post: openAiPost(model, "/chat/completions"), encode: chatEncoder(model), reader: chatReader };
}
