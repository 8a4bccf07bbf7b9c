import { type Change, type FileState, sameState } from "./file-state";
import type { Store } from "./store";

/** The work that one undo takes back. */
export interface Turn {
  /** When it began. With `session`, this identifies it. */
  readonly started: number;
  readonly session: string;
  /** The user's message, in brief. */
  readonly title: string;
  /** `undo` for the work of an undo or a rewind, which `/redo` takes back. */
  readonly kind: "work" | "undo";
}

export interface Step {
  readonly turn: Turn;
  readonly callId: string;
  /** The command that was running. Absent when the changes are known to be the step's own. */
  readonly during?: string | undefined;
  /** Git's HEAD before it. */
  readonly head?: string | undefined;
}

export interface Recorded extends Change {
  readonly id: number;
  readonly step: Step;
  readonly time: number;
}

export function record(store: Store, step: Step, changes: readonly Change[], time = Date.now()): void {
  const insert = store.database.query(
    "INSERT INTO changes (turn, session, kind, time, step, change) VALUES (?, ?, ?, ?, ?, ?)",
  );
  const { started, session, kind } = step.turn;
  const text = JSON.stringify(step);
  for (const change of changes) insert.run(started, session, kind, time, text, JSON.stringify(change));
}

function select(store: Store, where: string, ...values: (string | number)[]): Recorded[] {
  return store.database
    .query<{ id: number; time: number; step: string; change: string }, typeof values>(
      `SELECT id, time, step, change FROM changes WHERE ${where} ORDER BY time, id`,
    )
    .all(...values)
    .map(({ id, time, step, change }) => ({
      ...(JSON.parse(change) as Change),
      id,
      time,
      step: JSON.parse(step) as Step,
    }));
}

/** Everything that a session changed, or undid, from `time` on. */
export function changesSince(store: Store, session: string, time: number): Recorded[] {
  return select(store, "session = ? AND time >= ?", session, time);
}

/** The id of the latest change. */
export function latestMark(store: Store): number {
  return store.database.query<{ id: number | null }, []>("SELECT max(id) AS id FROM changes").get()?.id ?? 0;
}

export function changesAfter(store: Store, mark: number): Recorded[] {
  return select(store, "id > ?", mark);
}

/** The latest turn of that kind that is not yet taken back and leaves some file different: of a session, or of any. */
export function latestTurn(store: Store, kind: Turn["kind"], session: string | undefined): Recorded[] {
  const turns = store.database
    .query<{ turn: number; session: string }, [string, string | null]>(
      `SELECT DISTINCT turn, session FROM changes
       WHERE NOT settled AND kind = ? AND session = coalesce(?, session) ORDER BY turn DESC`,
    )
    .all(kind, session ?? null);
  for (const one of turns) {
    const changes = select(store, "NOT settled AND kind = ? AND turn = ? AND session = ?", kind, one.turn, one.session);
    if (netChanges(changes).length > 0) return changes;
  }
  return [];
}

export function hasChanges(store: Store, session: string): boolean {
  return store.database.query("SELECT 1 FROM changes WHERE session = ? LIMIT 1").get(session) !== null;
}

/** Marks changes as taken back, or as given up. */
export function settle(store: Store, changes: readonly Recorded[]): void {
  store.atomically(() => {
    for (const { id } of changes) store.database.query("UPDATE changes SET settled = 1 WHERE id = ?").run(id);
  });
}

/** What several changes to a path come to. It carries the step and the time of the last one. */
export interface NetChange extends Recorded {
  /** The first command that was running while it changed. */
  readonly during: string | undefined;
}

export function netChanges(changes: readonly Recorded[]): NetChange[] {
  const byPath = new Map<string, NetChange>();
  for (const change of changes) {
    const earlier = byPath.get(change.path);
    // Two steps that ran at once can both see one change.
    if (earlier && sameState(earlier.after, change.after)) continue;
    const before: FileState | undefined = (earlier ?? change).before;
    // Somebody else came between two changes.
    const interleaved = earlier !== undefined && !sameState(earlier.after, change.before);
    const unsure = change.unsure || interleaved || (earlier?.unsure ?? false);
    byPath.set(change.path, { ...change, before, unsure, during: earlier?.during ?? change.step.during });
  }
  return [...byPath.values()].filter(({ before, after }) => !sameState(before, after));
}
