import type { Model } from "../../../domain/model";
import { openAiPost } from "../openai-post";
import type { Wire } from "../wire";
import { responsesEncoder } from "./request";
import { responsesReader } from "./stream";

/** OpenAI's Responses, with the whole history sent each time and nothing stored by the server. */
export function responsesWire(model: Model): Wire {
  return { post: openAiPost(model, "/responses"), encode: responsesEncoder(model), reader: responsesReader };
}
