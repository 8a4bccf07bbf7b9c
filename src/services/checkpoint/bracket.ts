import { dirname } from "node:path";
import { Effect, Exit, type Scope } from "effect";
import { isUnbounded, isWithin, type PathAccess } from "../../domain/access";
import { messageOf } from "../../domain/errors";
import { oneLine } from "../../domain/plain-text";
import type { Call, ToolOutput } from "../../domain/tool";
import { findBelow, TOO_MANY } from "../../host/find-below";
import { otherNames } from "../../host/hard-links";
import { isGitPath } from "../permission/guarded-paths";
import type { Concern } from "../permission/permission";
import { MAX_FILE_BYTES, statsOf, TOO_LARGE } from "./file-state";
import { headOf } from "./git-facts";
import type { Step, Turn } from "./journal";
import { GIT_DATA, type Places, REBUILT, whyLeftOut } from "./left-out";
import { HEARTBEAT_MS, markGap } from "./pending";
import type { Recorder, Watch } from "./recorder";
import { MAX_STORE_BYTES } from "./trim";

export interface Surroundings {
  readonly places: Places;
  /** The store's. */
  readonly folder: string;
  readonly recorder: Effect.Effect<Recorder>;
  /** Lasts as long as the recorder. */
  readonly scope: Scope.Scope;
  warn(text: string): void;
}

const writesOf = ({ accesses }: Pick<Call, "accesses">): PathAccess[] =>
  accesses.filter((access): access is PathAccess => access.kind === "write");

/** Runs a call between two snapshots. When one fails, the user is told and the call goes on. */
export function bracket<A extends Pick<ToolOutput, "settled">, E>(
  around: Surroundings,
  turn: Turn,
  call: Pick<Call, "id" | "tool" | "args" | "accesses">,
  run: Effect.Effect<A, E>,
): Effect.Effect<A, E> {
  const { root } = around.places;
  const writes = writesOf(call).filter(({ path, by }) => (isWithin(root, path) || !by) && !isGitPath(path));
  const anywhere = call.accesses.some(isUnbounded) || writes.some(({ path }) => statsOf(path)?.isDirectory());
  if (!anywhere && writes.length === 0) return run;
  const label = oneLine(typeof call.args.command === "string" ? call.args.command : call.tool, 60);

  const orWarn = <B>(work: Effect.Effect<B>): Effect.Effect<B | undefined> =>
    Effect.catchDefect(work, (defect) =>
      Effect.as(
        Effect.ignore(
          Effect.try(() => {
            const cause = `No snapshot could be saved in ${around.folder}: ${messageOf(defect).replace(/\.$/, "")}.`;
            around.warn(`${cause} What \`${label}\` changes cannot be undone.`);
            markGap(around.folder, { turn, callId: call.id });
          }),
        ),
        undefined,
      ),
    );

  const begin = Effect.gen(function* (): Effect.gen.Return<Watch> {
    const recorder = yield* around.recorder;
    const step: Step = { turn, callId: call.id, during: anywhere ? label : undefined, head: yield* headOf(root) };
    if (!anywhere) {
      // A write in place changes the file under each of its hard links.
      const paths = writes.flatMap(({ path }) => [path, ...otherNames(path, root).found]);
      return yield* recorder.watchPaths(
        step,
        paths.filter((path) => !isGitPath(path)),
      );
    }
    // Git cannot stand in for files if it may go with them.
    if (writesOf(call).some(({ path }) => isGitPath(path) || isWithin(path, root))) {
      yield* Effect.andThen(recorder.snapshot(), recorder.copyAll());
    }
    const watch = yield* recorder.watchAll(step);
    yield* afterFirstSnapshot(recorder, around);
    return watch;
  });

  return Effect.uninterruptibleMask(
    Effect.fnUntraced(function* (restore) {
      const watch = yield* restore(orWarn(begin));
      if (!watch) return yield* restore(run);
      const heartbeat = Effect.forever(Effect.delay(Effect.ignore(Effect.try(watch.beat)), HEARTBEAT_MS));
      const exit = yield* Effect.exit(restore(Effect.raceFirst(run, heartbeat)));
      const settled = Exit.isSuccess(exit) ? exit.value.settled : undefined;
      if (!settled) yield* orWarn(watch.end);
      else yield* Effect.forkIn(Effect.ensuring(restore(settled), orWarn(watch.end)), around.scope);
      return yield* exit;
    }),
  );
}

const announced = new WeakSet<Recorder>();

/** Once in a run: names what snapshots leave out, and starts to copy what git stands in for. */
function afterFirstSnapshot(recorder: Recorder, { places, scope, warn }: Surroundings): Effect.Effect<void> {
  if (announced.has(recorder)) return Effect.void;
  announced.add(recorder);
  const leftOut = [...recorder.leftOut()].filter(([, why]) => why !== REBUILT && why !== GIT_DATA);
  const byReason = [...Map.groupBy(leftOut, ([, why]) => why)].map(([why, found]) => {
    const names = found.slice(0, 3).map(([path]) => places.show(path));
    return `${names.join(", ")}${found.length > 3 ? ` and ${found.length - 3} more` : ""} (${why})`;
  });
  if (byReason.length > 0) warn(`Undo does not cover ${byReason.join("; ")}.`);
  const copy = Effect.delay(recorder.copyAll(20, MAX_STORE_BYTES / 2), 1000);
  return Effect.asVoid(Effect.forkIn(Effect.ignoreCause(copy), scope));
}

/** For an approval: what the call names that undo could not bring back. */
export function unrestorable(call: Call, places: Places): Concern | undefined {
  const whyLost = (path: string): string | undefined => {
    const stats = statsOf(path);
    if (stats?.isDirectory()) return path === places.root ? undefined : whyLeftOut(path, places);
    return stats && stats.size > MAX_FILE_BYTES ? TOO_LARGE : undefined;
  };
  const found = writesOf(call).flatMap(({ path, by }) => {
    if (!statsOf(path)) return [];
    const named = (lost: string, why?: string): string[] => (why ? [`${places.show(lost)} (${why})`] : []);
    if (!by) return named(path, isGitPath(path) ? GIT_DATA : whyLost(path));
    if (!isWithin(places.root, path)) return named(path, "it is outside the project");
    for (let above = path; above !== places.root; above = dirname(above)) {
      if (whyLost(above)) return named(path, whyLost(above));
    }
    const below = findBelow(
      path,
      (one) => whyLost(one) !== undefined,
      () => false,
    );
    return below && below !== TOO_MANY ? named(below, whyLost(below)) : [];
  });
  if (found.length === 0) return undefined;
  return {
    text: `Undo cannot restore ${found.slice(0, 3).join(", ")}${found.length > 3 ? " and more" : ""}`,
    ask: false,
  };
}
