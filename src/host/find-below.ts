import { basename, join } from "node:path";
import { isRebuildable } from "../domain/rebuildable";
import { listingOf } from "./quiet-reads";

const MAX_ENTRIES = 100_000;
export const TOO_MANY = Symbol("too many");

/** The first path below `folder` that `wanted` picks, the nearest first. Links are not followed. */
export function findBelow(
  folder: string,
  wanted: (path: string) => boolean,
  skips = (folderName: string): boolean => folderName === ".git" || isRebuildable(folderName),
): string | typeof TOO_MANY | undefined {
  const queue = [folder];
  let seen = 0;
  for (const current of queue) {
    for (const entry of skips(basename(current)) ? [] : listingOf(current)) {
      const path = join(current, entry.name);
      if (wanted(path)) return path;
      if (++seen > MAX_ENTRIES) return TOO_MANY;
      if (entry.isDirectory()) queue.push(path);
    }
  }
  return undefined;
}
