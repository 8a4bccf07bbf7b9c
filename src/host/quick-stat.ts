import { IS_COMPILED } from "./self";
import { Sheet, type Stamped } from "./stat-sheet";
import type { Order } from "./stat-thread";

/** Each folder's entries as they once were, with its path. */
export type Folders = ReadonlyMap<readonly Stamped[], string>;
/** 1 for each of a folder's entries that is surely as it was. */
export type StillSame = (entries: readonly Stamped[]) => Uint8Array | undefined;

const THREAD = IS_COMPILED
  ? new URL("host/stat-thread.ts", Bun.pathToFileURL(Bun.main))
  : new URL("stat-thread.ts", import.meta.url);

const sheets = new WeakMap<readonly Stamped[], Sheet>();
let looks = 0;
let helper: Worker | undefined;

/** Begins one look at the folders. If `shared`, a second thread works through them from the last, so ask from the first. */
export function beginLook(folders: Folders, shared: boolean): StillSame {
  const look = ++looks;
  const all = [...folders].map(([entries, path]) => sheets.getOrInsertComputed(entries, () => Sheet.of(path, entries)));
  if (shared) (helper ??= startHelper())?.postMessage([look, all.map(({ memory }) => memory)] satisfies Order);
  return (entries) => sheets.get(entries)?.take(look);
}

function startHelper(): Worker | undefined {
  try {
    return new Worker(THREAD, { ref: false });
  } catch {
    // The system has no thread to spare, and the main one does all of the work.
    return undefined;
  }
}
