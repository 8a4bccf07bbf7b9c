import { lstatSync, type BigIntStats } from "node:fs";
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
  const found: string[] = [];
  if (!file || wanted === 0) return { found, more: false };
  findBelow(folder, (one) => {
    const other = one === path ? undefined : statsOf(one);
    return other?.ino === file.ino && other.dev === file.dev && found.push(one) === wanted;
  });
  return { found, more: found.length < wanted };
}
