import { Context, Effect, Exit, Fiber, Scope } from "effect";
import type { UserEntry } from "../domain/entries/messages";
import type { TurnEndEntry } from "../domain/entries/session";
import type { Draft } from "../domain/entry";
import { UserError } from "../domain/errors";
import { Config } from "../services/config/config";
import { Events, notify } from "../services/frontend/events";
import { Lifecycle } from "../services/lifecycle/lifecycle";
import { Project } from "../services/project/project";
import { findSession, listSessions, newSessionId, sessionPath } from "../services/session/locate";
import { isFromUser, Session, type SessionSource } from "../services/session/session";
import { type LoopServices, runTurn, stopOf } from "./loop";

/** The agent that the user talks to. It lasts for the whole run, and moves from session to session. */
export class MainAgent extends Context.Service<
  MainAgent,
  {
    busy(): boolean;
    /** Starts a turn, or steers the running one at its next step. Ends when that turn does. */
    send(message: Draft<UserEntry>): Effect.Effect<TurnEndEntry>;
    /** Ends the running turn, and returns the messages that it had not yet sent. */
    readonly interrupt: Effect.Effect<readonly Draft<UserEntry>[]>;
    /** Leaves the session for the stored one with this id, or for a new one. On failure nothing changes. */
    open(id?: string): Effect.Effect<void, UserError>;
  }
>()("bettercode/agent/MainAgent") {}

/** Builds an agent's services for a session, in the given scope. */
export type OpenAgent<R> = (source: SessionSource) => Effect.Effect<Context.Context<R>, UserError, Scope.Scope>;

/** The service, and the services of whichever session it is in now. */
export const makeMainAgent = Effect.fnUntraced(function* <R>(openAgent: OpenAgent<R | LoopServices>) {
  const project = yield* Project;
  const events = yield* Events;
  const { settings, flags } = yield* Config;
  // Made first, so that it closes last: a session is told of its end while its services still work.
  const sessions = yield* Scope.fork(yield* Effect.scope);
  const limits = { steps: settings.agent.max_consecutive_calls, cost: settings.agent.max_cost };

  const enter = Effect.fnUntraced(function* (id: string | undefined) {
    const path = id === undefined ? sessionPath(project, newSessionId()) : findSession(project, id);
    if (!path) return yield* new UserError({ message: `There is no session ${id}. /session lists them.` });
    const scope = yield* Scope.fork(sessions);
    const services = yield* openAgent({ path, resumed: id !== undefined }).pipe(
      Scope.provide(scope),
      Effect.onError(() => Scope.close(scope, Exit.void)),
    );
    return { scope, services, session: Context.get(services, Session), lifecycle: Context.get(services, Lifecycle) };
  });

  let current = yield* enter(flags.resume || (settings.session.continue ? listSessions(project)[0]?.id : undefined));
  if (flags.continue && !current.session.resumed) {
    yield* notify("info", "This project has no session to continue, so this is a new one.");
  }
  let turn: Fiber.Fiber<TurnEndEntry> | undefined;
  const running = (): typeof turn => (turn?.pollUnsafe() ? undefined : turn);

  /** A message that comes while a turn is already ending starts the next one. */
  const runTurns = Effect.fnUntraced(function* (first: Draft<UserEntry>) {
    let end = yield* runTurn(first, limits);
    while (end.reason === "completed" && current.session.hasPosted(isFromUser)) {
      const late = current.session.takePosted(isFromUser);
      for (const message of late.slice(0, -1)) current.session.post(message);
      end = yield* runTurn(late.at(-1) ?? first, limits);
    }
    return end;
  });

  const interrupt = Effect.gen(function* () {
    if (turn) yield* Fiber.interrupt(turn);
    return current.session.takePosted(isFromUser);
  });

  const begin = (reason: "startup" | "clear" | "resume"): Effect.Effect<void> =>
    Effect.forEach(current.lifecycle.at("sessionStart"), (handler) => handler(reason), { discard: true });

  const leave = Effect.fnUntraced(function* (reason: "shutdown" | "clear" | "resume") {
    yield* interrupt;
    for (const handler of current.lifecycle.at("sessionEnd")) yield* handler(reason);
    yield* Scope.close(current.scope, Exit.void);
  });

  const service: MainAgent["Service"] = {
    busy: () => running() !== undefined,
    interrupt,

    send: Effect.fnUntraced(function* (message) {
      const { scope, services, session } = current;
      let fiber = running();
      if (fiber) session.post(message);
      else
        fiber = turn = yield* Effect.forkIn(Effect.provideContext(runTurns(message), services), scope, {
          startImmediately: true,
        });
      const exit = yield* Fiber.await(fiber);
      if (Exit.isSuccess(exit)) return exit.value;
      const last = session.entries().findLast((entry) => entry.type === "turn_end");
      if (last && Exit.hasInterrupts(exit)) return last;
      // The log could not take the turn's end, so the front end is told directly.
      const end: TurnEndEntry = { type: "turn_end", ...stopOf(exit), steps: 0, seq: -1, time: Date.now() };
      events.emit(end);
      return end;
    }),

    open: Effect.fnUntraced(function* (id) {
      if (id === current.session.id) return;
      const next = yield* enter(id);
      const reason = id === undefined ? "clear" : "resume";
      yield* leave(reason);
      current = next;
      events.emit({ type: "conversation", id: next.session.id });
      yield* begin(reason);
    }),
  };
  yield* begin("startup");
  yield* Effect.addFinalizer(() => leave("shutdown"));
  return { service, services: () => current.services };
});
