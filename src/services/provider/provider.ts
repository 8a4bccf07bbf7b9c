import { Context, type Effect } from "effect";
import type { AssistantEntry, Message } from "../../domain/entries/messages";
import type { UsageEntry } from "../../domain/entries/requests";
import type { ToolSpec } from "../../domain/entries/session";
import type { Draft } from "../../domain/entry";
import type { ProviderError, UserError } from "../../domain/errors";
import type { Model, ModelChoice } from "../../domain/model";

export interface ModelRequest {
  readonly system: string;
  readonly tools: readonly ToolSpec[];
  readonly messages: readonly Message[];
  /** Only an `answer` is streamed to the front end. */
  readonly cause: UsageEntry["cause"];
}

/** One agent's line to its model. */
export class Provider extends Context.Service<
  Provider,
  {
    model(): Model;
    /** Sends later requests to another model, and records that. */
    select(choice: ModelChoice): Effect.Effect<Model, UserError>;
    /** One whole reply, after any retries, an empty reply's included. Every attempt goes on the session's bill. */
    complete(request: ModelRequest): Effect.Effect<Draft<AssistantEntry>, ProviderError>;
  }
>()("bettercode/services/provider/Provider") {}
