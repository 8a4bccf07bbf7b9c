import { existsSync } from "node:fs";
import { join } from "node:path";
import { Context, Effect, Layer, Scope, Semaphore } from "effect";
import { Access, isWithin, mayChangeFiles } from "../../domain/access";
import { cannot, type UserError } from "../../domain/errors";
import type { Call } from "../../domain/tool";
import { Events } from "../frontend/events";
import { Lifecycle } from "../lifecycle/lifecycle";
import { Permission } from "../permission/permission";
import { Project } from "../project/project";
import { Session } from "../session/session";
import type { Surroundings } from "./bracket";
import type { Turn } from "./journal";
import type { Recorder } from "./recorder";
import type { TurnChanges } from "./turn-changes";

const loadRecorder = Effect.promise(() => import("./recorder"));
const loadBracket = Effect.promise(() => import("./bracket"));
const loadChanges = Effect.promise(() => import("./turn-changes"));

/** The project's snapshots. Nothing is loaded or opened until something needs it. */
export class Checkpoints extends Context.Service<
  Checkpoints,
  Surroundings & {
    /** The main agent's latest turn, to which the changes of every agent belong. */
    turn: Turn | undefined;
    /** The recorder, if it is open already. */
    opened(): Recorder | undefined;
    /** Works with an up-to-date journal. Gives nothing when the project has none. */
    use<A, E, R>(work: (recorder: Recorder) => Effect.Effect<A, E, R>): Effect.Effect<A | undefined, E | UserError, R>;
    /** Of that session's latest turn that changed files and is not undone. */
    changes(session: string): Effect.Effect<TurnChanges>;
  }
>()("bettercode/services/checkpoint/Checkpoints") {
  static readonly layer = Layer.effect(
    Checkpoints,
    Effect.gen(function* () {
      const places = yield* Project;
      const events = yield* Events;
      // Made in this order, so that work in the background ends before the store closes.
      const storeScope = yield* Scope.fork(yield* Effect.scope);
      const scope = yield* Scope.fork(yield* Effect.scope);
      const folder = join(places.userFolder, "snapshots", places.key);
      let opened: Recorder | undefined;
      const open = Effect.gen(function* () {
        return (opened ??= yield* Scope.provide((yield* loadRecorder).Recorder.open(places, folder), storeScope));
      });
      const unusable = (defect: unknown): UserError =>
        cannot(`use the snapshots in ${folder}`, defect, "Check free space, or delete that folder to start afresh.");

      const service: Checkpoints["Service"] = {
        places,
        folder,
        scope,
        turn: undefined,
        recorder: Semaphore.makeUnsafe(1).withPermit(open),
        opened: () => opened,
        warn: (text) => events.emit({ type: "notice", level: "warning", text }),
        use: (work) =>
          Effect.suspend(() =>
            existsSync(folder) ? Effect.tap(service.recorder, (it) => it.catchUp()) : Effect.undefined,
          ).pipe(
            Effect.flatMap((recorder) => (recorder ? work(recorder) : Effect.undefined)),
            Effect.catchDefect((defect) => Effect.fail(unusable(defect))),
          ),
        changes: (session) =>
          Effect.suspend(() =>
            !opened && service.turn?.session === session
              ? Effect.undefined
              : service.use(({ store }) =>
                  Effect.map(loadChanges, (it) => it.turnChanges(store, session, service.turn)),
                ),
          ).pipe(Effect.match({ onSuccess: (found) => found ?? NO_CHANGES, onFailure: () => NO_CHANGES })),
      };
      return service;
    }),
  );
}

const NO_CHANGES: TurnChanges = { current: false, files: [] };

/** A reply that takes this long has time to spare for the first snapshot. */
const IDLE_MS = 150;

/** Runs what follows up on a file tool's call, such as a formatter, so that undo takes its changes to those files too. */
export const asPartOf = Effect.fnUntraced(function* (call: Call, work: Effect.Effect<unknown>) {
  const checkpoints = yield* Checkpoints;
  const accesses = call.accesses.filter((access) => access.kind === "write" && !access.by);
  if (!checkpoints.turn || accesses.length === 0 || (yield* Project).root !== checkpoints.places.root) yield* work;
  else yield* (yield* loadBracket).bracket(checkpoints, checkpoints.turn, { ...call, accesses }, Effect.as(work, {}));
});

/** The turns that have run a call that can change files. */
const changing = new WeakSet<Turn>();

/** Gives a bracket for a command that finishes the turn's work, so that undo takes its changes back with the turn. */
export const asPartOfTurn = Effect.fnUntraced(function* (label: string) {
  const checkpoints = yield* Checkpoints;
  const { turn } = checkpoints;
  // Or a mere question would become the turn that undo takes back.
  if (!turn || !changing.has(turn) || (yield* Project).root !== checkpoints.places.root) return undefined;
  const { bracket } = yield* loadBracket;
  const step = { id: label, tool: label, args: {}, accesses: [Access.command(label)] };
  return <A, E>(work: Effect.Effect<A, E>): Effect.Effect<A, E> =>
    bracket(
      checkpoints,
      turn,
      step,
      Effect.map(work, (value) => ({ value, settled: undefined })),
    ).pipe(Effect.map(({ value }) => value));
});

/** Brackets each call that can change files. An agent in a worktree of its own has git for that. */
export const snapshots = Effect.gen(function* () {
  const checkpoints = yield* Checkpoints;
  if ((yield* Project).root !== checkpoints.places.root) return;
  const session = yield* Session;
  const permission = yield* Permission;
  const lifecycle = yield* Lifecycle;
  const turnOf = (title: string): Turn => ({ started: Date.now(), session: session.id, title, kind: "work" });

  yield* lifecycle.join({
    beforeCall: (call) =>
      call.accesses.some(({ kind }) => kind === "write")
        ? Effect.map(loadBracket, ({ unrestorable }) => unrestorable(call, checkpoints.places))
        : Effect.undefined,
    aroundCall: (call, run) =>
      call.accesses.some(mayChangeFiles)
        ? Effect.flatMap(loadBracket, ({ bracket }) => {
            changing.add((checkpoints.turn ??= turnOf(call.tool)));
            return bracket(checkpoints, checkpoints.turn, call, run);
          })
        : run,
  });
  if (session.child) return;

  // A question asked in the home folder is no reason to copy from it.
  let warmed = isWithin(checkpoints.places.root, checkpoints.places.home);
  let idle: Timer | undefined;
  const fork = Effect.runForkWith(yield* Effect.context());
  const warm = (): void => {
    warmed = true;
    const first = Effect.flatMap(checkpoints.recorder, (recorder) => recorder.prepare());
    fork(Effect.forkIn(Effect.ignoreCause(first), checkpoints.scope));
  };
  const stopWaiting = Effect.sync(() => clearTimeout(idle));

  yield* lifecycle.join({
    sessionStart: () => Effect.sync(() => (checkpoints.turn = undefined)),
    turnStart({ text }) {
      checkpoints.turn = turnOf(text.trim().slice(0, 100));
      if (!session.resumed && !checkpoints.opened()) return Effect.void;
      return Effect.ignore(
        checkpoints.use((recorder) => Effect.map(loadChanges, (it) => it.tellOfUndo(recorder, session))),
      );
    },
    beforeRequest: () =>
      Effect.sync(() => {
        if (!warmed && !permission.planning()) idle = setTimeout(warm, IDLE_MS);
      }),
    afterReply: () => stopWaiting,
    turnEnd: () => Effect.andThen(stopWaiting, Effect.ignoreCause(checkpoints.opened()?.endTurn() ?? Effect.void)),
  });
});
