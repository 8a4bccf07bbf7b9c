import { Context, Effect, Layer } from "effect";
import type { AssistantEntry, ResultEntry, UserEntry } from "../../domain/entries/messages";
import type { StopReason, TurnEndEntry } from "../../domain/entries/session";
import type { Draft } from "../../domain/entry";
import type { ToolError } from "../../domain/errors";
import type { Call, ToolOutput } from "../../domain/tool";
import type { Concern } from "../permission/permission";

export interface Stop {
  readonly reason: StopReason;
  readonly message?: string;
}

/** The moments at which a feature joins the loop and the pipeline. Features are called in the order they joined. */
export interface Handlers<R = never> {
  /** For the main agent only, once every feature has joined. */
  sessionStart?(reason: "startup" | "clear" | "resume"): Effect.Effect<void, never, R>;
  sessionEnd?(reason: "shutdown" | "clear" | "resume"): Effect.Effect<void, never, R>;
  /** The task is not yet in the log. */
  turnStart?(task: Draft<UserEntry>): Effect.Effect<void, never, R>;
  /** Runs at every step, so it must be quick. The place for `Session.state`. */
  beforeRequest?(): Effect.Effect<void, never, R>;
  afterReply?(reply: AssistantEntry): Effect.Effect<void, never, R>;
  /** The model is done. To send it back to work, post a note and answer `continue`. */
  beforeFinish?(): Effect.Effect<"continue" | Stop | undefined, never, R>;
  /** Runs for every turn, an interrupted one too, just before its end is recorded. */
  turnEnd?(end: Draft<TurnEndEntry>): Effect.Effect<void, never, R>;
  /** After Plan Mode and before permission. Failing refuses the call. */
  beforeCall?(call: Call): Effect.Effect<Concern | undefined, ToolError, R>;
  /** Brackets a permitted call. */
  aroundCall?(call: Call, run: Effect.Effect<ToolOutput, ToolError>): Effect.Effect<ToolOutput, ToolError, R>;
  /** Sees the result of a call that ran, before it is bounded and recorded, and may add to it. */
  afterCall?(call: Call, result: Draft<ResultEntry>): Effect.Effect<Draft<ResultEntry>, never, R>;
}

type Moment = keyof Handlers;
type Handler<M extends Moment, R = never> = NonNullable<Handlers<R>[M]>;
type AnyHandler<R> = (...args: never[]) => Effect.Effect<unknown, unknown, R>;

/** One agent's list of who is called when. A feature that is not in use does not join, and so costs nothing. */
export class Lifecycle extends Context.Service<
  Lifecycle,
  {
    /** Handlers later run with the services that are present now. */
    join<R = never>(handlers: Handlers<R>): Effect.Effect<void, never, R>;
    at<M extends Moment>(moment: M): readonly Handler<M>[];
  }
>()("bettercode/services/lifecycle/Lifecycle") {
  static readonly layer = Layer.sync(Lifecycle, () => {
    const joined = new Map<string, AnyHandler<never>[]>();
    return {
      join: <R>(handlers: Handlers<R>) =>
        Effect.map(Effect.context<R>(), (services) => {
          for (const [moment, handler] of Object.entries(handlers) as [Moment, AnyHandler<R>][]) {
            // Merging with the caller's services would copy them all, a dozen times in each step.
            const bound: AnyHandler<never> = (...args) => Effect.setContext(handler(...args), services);
            joined.set(moment, [...(joined.get(moment) ?? []), bound]);
          }
        }),
      at: <M extends Moment>(moment: M) => (joined.get(moment) ?? []) as Handler<M>[],
    };
  });
}
