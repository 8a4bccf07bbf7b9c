import { chmodSync, mkdirSync, rmdirSync, symlinkSync, unlinkSync } from "node:fs";
import { dirname } from "node:path";
import { Effect } from "effect";
import { errnoOf, messageOf } from "../../domain/errors";
import { writeAtomically } from "../../host/atomic-write";
import { realPath } from "../../host/paths";
import { type FileState, isFolder, isLink, sameState, stateOf, statsOf, typeOf, whyUnsaved } from "./file-state";
import { headOf } from "./git-facts";
import { changesAfter, type NetChange, type Turn } from "./journal";
import type { Recorder } from "./recorder";
import type { Store } from "./store";

/** One path on its way back to `before`. */
export interface Item extends NetChange {
  readonly now: FileState | undefined;
  /** `clash`: to go back would destroy something that is not the turn's, or is not saved. `lost`: it cannot go back. */
  readonly status: "ready" | "already" | "clash" | "lost";
  readonly why?: string | undefined;
}

/** What it would take to put each path back. It changes nothing. */
export function planRestore(changes: readonly NetChange[], store: Store): Item[] {
  const latest = changes.reduce((most, { id }) => Math.max(most, id), 0);
  const halfUndone = changesAfter(store, latest).filter(({ cutShort, step }) => cutShort && step.callId === "");
  const attempts = Map.groupBy(halfUndone, ({ path }) => path);
  const items = changes.map((change): Item => {
    const { path, before } = change;
    let { after, unsure } = change;
    // What an earlier try left when it was killed is no work of the user's.
    for (const attempt of attempts.get(path) ?? []) {
      if (sameState(attempt.before, after)) [after, unsure] = [attempt.after, attempt.unsure];
    }
    const now = stateOf(path);
    const item = (status: Item["status"], why?: string): Item => ({ ...change, now, status, why });
    if (sameState(now, before)) return item("already");
    if (whyUnsaved(before)) return item("lost", whyUnsaved(before));
    if (before && !isFolder(before) && !store.read(before.id)) return item("lost", "its saved copy is lost");
    // An unsaved file has no id to compare, only its size and time.
    if (whyUnsaved(now) ?? (now && !isFolder(now) && whyUnsaved(after))) return item("clash", "it has no saved copy");
    if (!sameState(now, after)) return item("clash", now ? "it was changed since" : "it was deleted since");
    return unsure ? item("clash", "it may hold your own changes") : item("ready");
  });
  return items.sort((a, b) => (a.path < b.path ? -1 : 1));
}

/** Puts the paths back, as a turn of its own that can be taken back. Returns why any of them failed, by path. */
export const restore = Effect.fnUntraced(function* (recorder: Recorder, turn: Turn, items: readonly Item[]) {
  const step = { turn, callId: "", head: yield* headOf(recorder.places.root) };
  const paths = items.map(({ path }) => path);
  const watch = yield* recorder.watchPaths(step, paths);
  const failed = new Map<string, string>();
  const each = (list: readonly Item[], action: (item: Item) => void): void => {
    for (const item of list) {
      try {
        if (!failed.has(item.path)) action(item);
      } catch (error) {
        failed.set(item.path, errnoOf(error) === "ENOTEMPTY" ? "it holds other files" : messageOf(error));
      }
    }
  };
  const deepestFirst = items.toReversed();

  each(items, ({ path, now }) => isFolder(now) && chmodSync(path, (now?.mode ?? 0) | 0o700));
  each(deepestFirst, ({ path, before, now, status }) => {
    const inTheWay = now && status !== "already" && (typeOf(now) !== typeOf(before) || isLink(now));
    if (inTheWay) (isFolder(now) ? rmdirSync : unlinkSync)(path);
  });
  each(items, (item) => putBack(item, recorder.store));
  each(deepestFirst, ({ path, before }) => before && isFolder(before) && chmodSync(path, before.mode));
  yield* watch.end;
  return failed;
}, Effect.uninterruptible);

function putBack({ path, before, during }: Item, store: Store): void {
  // Looked at again: on a case-blind disk, to remove `a.txt` also removed `A.txt`.
  if (!before || sameState(stateOf(path), before)) return;
  if (realPath(dirname(path)) !== dirname(path)) throw new Error("its folder has become a link");
  mkdirSync(isFolder(before) ? path : dirname(path), { recursive: true });
  if (isFolder(before)) return;
  const bytes = store.read(before.id);
  if (!bytes) throw new Error("its saved copy is lost");
  if (isLink(before)) return symlinkSync(Buffer.from(bytes), path);
  const stats = statsOf(path);
  // A command may have tied the path to another file, which must not change with it.
  if (stats && stats.nlink > 1 && during) unlinkSync(path);
  else if (stats && !(stats.mode & 0o200)) chmodSync(path, stats.mode | 0o200);
  writeAtomically(path, bytes, 0o600);
  chmodSync(path, before.mode);
}
