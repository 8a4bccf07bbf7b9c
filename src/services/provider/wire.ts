import type { Message } from "../../domain/entries/messages";
import type { ToolSpec } from "../../domain/entries/session";
import type { Model } from "../../domain/model";
import type { Layout } from "./body";
import type { Reply } from "./reply";

export interface WireRequest {
  readonly system: string;
  readonly tools: readonly ToolSpec[];
  readonly messages: readonly Message[];
  /** The tokens left in the window for the reply. */
  readonly room: number;
  /** The same for every request of a conversation. */
  readonly cacheKey: string;
  /** The model's chat template takes no two user messages without a reply in words between them. */
  readonly alternate?: boolean;
}

/** One protocol, set up for one model. */
export interface Wire {
  /** Rejects with the SDK's error unless the status is 2xx. */
  post(body: Uint8Array, signal: AbortSignal): Promise<Response>;
  encode(request: WireRequest): Layout;
  /** Returns what takes each event of one stream into the reply. It throws what the server reports as an error. */
  reader(reply: Reply): (event: never) => void;
}

export async function loadWire(model: Model): Promise<Wire> {
  switch (model.protocol) {
    case "openai":
      return (await import("./chat/chat")).chatWire(model);
    case "openai-responses":
      return (await import("./responses/responses")).responsesWire(model);
    case "anthropic":
      return (await import("./anthropic/anthropic")).anthropicWire(model);
  }
}
