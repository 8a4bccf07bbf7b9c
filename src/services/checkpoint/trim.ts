import { readdirSync, rmSync } from "node:fs";
import { dirname, join } from "node:path";
import { type Change, statsOf } from "./file-state";
import { PENDING, type Pending } from "./pending";
import type { Store } from "./store";
import { loadTree, type Row } from "./tree";

const MB = 1024 * 1024;
export const MAX_STORE_BYTES = 1024 * MB;
const MAX_TOTAL_BYTES = 4096 * MB;
const RECENT_MS = 24 * 60 * 60 * 1000;

/** The key of the fact that holds the latest snapshot. */
export const LATEST = "latest";

const KEPT_SINCE = "kept since";

/** The time before which turns have been dropped. */
export function keptSince(store: Store): number {
  return store.facts<number>(KEPT_SINCE)[0]?.[1] ?? 0;
}

/** Past its size, a store drops what nothing needs, and then its oldest turns. The latest turn always stays. */
export function trim(store: Store, maxBytes = MAX_STORE_BYTES): void {
  if (store.usedBytes() <= maxBytes) return;
  const { database } = store;
  store.atomically(() => {
    for (sweep(store); store.usedBytes() > maxBytes * 0.75; sweep(store)) {
      const turns = database.query<{ turn: number }, []>("SELECT DISTINCT turn FROM changes ORDER BY turn").all();
      if (turns.length < 2) return;
      const oldestKept = turns[Math.ceil((turns.length - 1) / 4)]!.turn;
      database.run("DELETE FROM changes WHERE turn < ?", [oldestKept]);
      store.setFact(KEPT_SINCE, oldestKept);
    }
  });
}

function sweep(store: Store): void {
  const { database } = store;
  const needed = new Set<string | undefined>();
  const pending = store.facts<Pending>(PENDING).map(([, value]) => value);
  const trees = [...store.facts<Row>(LATEST).map(([, row]) => row), ...pending.map(({ tree }) => tree)];
  for (const tree of trees) if (tree) loadTree(tree, store, (id) => needed.add(id));
  const recorded = database.query<{ change: string }, []>("SELECT change FROM changes").all();
  const changes = [
    ...recorded.map(({ change }) => JSON.parse(change) as Change),
    ...pending.flatMap(({ paths }) => paths ?? []),
  ];
  for (const { before, after } of changes) needed.add(before?.id).add(after?.id);
  for (const { id } of database.query<{ id: string }, []>("SELECT id FROM contents").all()) {
    if (!needed.has(id)) database.query("DELETE FROM contents WHERE id = ?").run(id);
  }
}

/** Keeps the stores of all projects within a total, by removing those that have gone unused the longest. */
export function dropOldStores(own: string, maxBytes = MAX_TOTAL_BYTES): void {
  const stores = readdirSync(dirname(own)).flatMap((name) => {
    const folder = join(dirname(own), name);
    const stats = statsOf(join(folder, "store.sqlite"));
    return stats ? [{ folder, size: stats.size, used: stats.mtimeMs }] : [];
  });
  let total = 0;
  for (const { folder, size, used } of stores.sort((a, b) => b.used - a.used)) {
    total += size;
    if (total > maxBytes && folder !== own && used < Date.now() - RECENT_MS)
      rmSync(folder, { recursive: true, force: true });
  }
}
