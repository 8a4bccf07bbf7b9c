import { readdirSync, rmSync, writeFileSync } from "node:fs";
import { dirname, join } from "node:path";
import { Effect } from "effect";
import { tryLock } from "../../host/lock";
import { type Change, sameState, statsOf, unsavedId } from "./file-state";
import { changesAfter, record, type Step } from "./journal";
import type { Store } from "./store";
import type { Row } from "./tree";

/** Starts the key of each fact about a step that has begun: `pending/<run>/<step>`. */
export const PENDING = "pending/";
export const HEARTBEAT_MS = 200;

/** A step that has begun and not ended. It holds what a later process needs, should this one die. */
export interface Pending {
  readonly step: Step;
  /** The project before it, or else the paths that it names, each with its `before`. */
  readonly tree?: Row;
  readonly paths?: readonly Change[];
  /** Where the journal stood when `tree` was taken. */
  readonly mark?: number;
  /** The name of a half-written file that it may leave beside those paths. */
  readonly staged?: string;
  /** When the step was last known to be running. */
  readonly alive: number;
}

/** Marks a run as living, until the result is called. */
export function holdRun(store: Store, run: string): (() => void) | undefined {
  const path = join(store.folder, `${run}.lock`);
  // In turn with other processes, which would take a file that is not yet locked for a dead run's.
  const unlock = store.atomically(() => tryLock(path));
  return (
    unlock &&
    (() => {
      unlock();
      rmSync(path, { force: true });
    })
  );
}

/** Ends the steps of processes that died. `changesOf` compares a step's start with the project as it is now. */
export const recover = Effect.fnUntraced(function* (
  store: Store,
  changesOf: (pending: Pending) => Effect.Effect<Change[]>,
) {
  for (const [key, pending] of store.facts<Pending>(PENDING)) {
    const release = holdRun(store, key.split("/")[1] ?? "");
    if (!release) continue;
    for (const { path } of pending.paths ?? []) {
      const leftover = pending.staged && join(dirname(path), pending.staged);
      if (leftover && statsOf(leftover)) rmSync(leftover);
    }
    yield* Effect.map(changesOf(pending), (changes) => {
      const isLate = (path: string): boolean => (statsOf(path)?.ctimeMs ?? 0) > pending.alive + HEARTBEAT_MS * 1.5;
      const judged = changes.map((change) => ({
        ...change,
        unsure: change.unsure || isLate(change.path),
        cutShort: true,
      }));
      store.atomically(() => {
        record(store, pending.step, judged, pending.alive);
        store.setFact(key, undefined);
      });
    }).pipe(Effect.ensuring(Effect.sync(release)));
  }
  for (const name of readdirSync(store.folder)) {
    if (name.endsWith(".lock")) store.atomically(() => holdRun(store, name.slice(0, -".lock".length))?.());
  }
});

/**
 * Leaves out of a command's changes those that another session's file tools made, after the journal's entry `mark`.
 * Where both have changed a file, it is unsure.
 */
export function withoutOthers(store: Store, { turn }: Step, mark: number, changes: readonly Change[]): Change[] {
  if (changes.length === 0) return [];
  const isOthers = ({ step }: { readonly step: Step }): boolean => step.turn.session !== turn.session && !step.during;
  // In this order, since a step leaves the one as it enters the other.
  const begun = store.facts<Pending>(PENDING).flatMap(([, pending]) => (isOthers(pending) && pending.paths) || []);
  const ended = Map.groupBy(changesAfter(store, mark).filter(isOthers), ({ path }) => path);
  const writing = new Set(begun.map(({ path }) => path));
  return changes.flatMap((change) => {
    const edits = ended.get(change.path);
    if (writing.has(change.path) || edits?.some(({ after }) => sameState(after, change.after))) return [];
    return edits ? { ...change, unsure: true } : change;
  });
}

/** Notes a turn with a step that has no snapshot. An empty file can be made even on a full disk. */
export function markGap(folder: string, { turn }: Step): void {
  writeFileSync(join(folder, `gap.${turn.started}.${turn.session}`), "");
}

/** Enters such turns in the journal, so that undo stops at them and never takes an older turn in their place. */
export function recordGaps(store: Store, root: string): void {
  for (const name of readdirSync(store.folder)) {
    const [kind, started, session = ""] = name.split(".");
    if (kind !== "gap") continue;
    const turn = { started: Number(started), session, title: "a turn whose snapshot failed", kind: "work" } as const;
    const before = { mode: 0, size: 0, id: unsavedId("a snapshot failed, so what that step changed is unknown") };
    store.atomically(() => record(store, { turn, callId: "" }, [{ path: root, before }]));
    rmSync(join(store.folder, name), { force: true });
  }
}
