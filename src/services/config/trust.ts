import { Context, type Effect } from "effect";

/** Whether the project's own files may run code, name endpoints, read variables or widen permissions. */
export class Trust extends Context.Service<
  Trust,
  {
    /** Settled at start-up, with one notice that names all that is ignored. Only `request` can change it. */
    trusted(): boolean;
    /** For a need that no settings file shows, such as a language server. Asks at most once in a run. */
    request(need: string): Effect.Effect<boolean>;
    /** Wraps our own change to a file that trust covers, so that trust does not lapse. */
    ownChange<A, E, R>(change: Effect.Effect<A, E, R>): Effect.Effect<A, E, R>;
  }
>()("bettercode/services/config/Trust") {}
