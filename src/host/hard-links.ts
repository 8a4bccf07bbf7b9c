import { lstatSync, type BigIntStats } from "node:fs";
import { basename } from "node:path";
import { findBelow } from "./find-below";

function statsOf(path: string): BigIntStats | undefined {
  try {
    return lstatSync(path, { bigint: true, throwIfNoEntry: false });
  } catch {
    return undefined;
  }
}

/** A file's other names in `folder`, and whether it has still more. */
export function otherNames(path: string, folder: string): { found: string[]; more: boolean } {
  const file = statsOf(path);
  const wanted = file?.isFile() ? Number(file.nlink) - 1 : 0;
  if (!file || wanted === 0) return { found: [], more: false };
  const found = new Set<string>();
  const isLast = (one: string): boolean => {
    const other = one === path ? undefined : statsOf(one);
    return other?.ino === file.ino && other.dev === file.dev && found.add(one).size === wanted;
  };
  findBelow(folder, isLast);
  // pnpm links the files of a local package into node_modules, under the same names.
  const name = basename(path);
  if (found.size < wanted)
    findBelow(
      folder,
      (one) => one.endsWith(name) && isLast(one),
      (one) => one === ".git",
    );
  return { found: [...found], more: found.size < wanted };
}
