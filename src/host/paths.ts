import { existsSync, readlinkSync, realpathSync } from "node:fs";
import { basename, dirname, join, resolve } from "node:path";

const MAX_LINKS = 40;

/** Where a read or a write of this absolute path would land, also through a dangling link or into missing folders. */
export function realPath(path: string, links = 0): string {
  try {
    return realpathSync.native(path);
  } catch {
    const parent = dirname(path);
    if (parent === path) return path;
    const folder = realPath(parent, links);
    const leaf = join(folder, basename(path));
    const target = links < MAX_LINKS ? linkTarget(leaf) : undefined;
    return target === undefined ? leaf : realPath(resolve(folder, target), links + 1);
  }
}

function linkTarget(path: string): string | undefined {
  try {
    return readlinkSync(path);
  } catch {
    return undefined;
  }
}

/** The nearest folder, from `start` upward, that holds `name`. */
export function findUpward(start: string, name: string): string | undefined {
  if (existsSync(join(start, name))) return start;
  const parent = dirname(start);
  return parent === start ? undefined : findUpward(parent, name);
}
