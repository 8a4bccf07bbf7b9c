import { Context as Services, type Effect } from "effect";
import type { AssistantEntry } from "../../domain/entries/messages";
import type { ProviderError } from "../../domain/errors";

/** Keeps one agent's history within its model's window. */
export class Context extends Services.Service<
  Context,
  {
    /** The size of the next request, in tokens. */
    size(): number;
    /** Sends the transcript, made to fit if need be, and records the reply. */
    readonly ask: Effect.Effect<AssistantEntry, ProviderError>;
  }
>()("bettercode/services/context/Context") {}
