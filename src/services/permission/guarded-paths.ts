import { statSync } from "node:fs";
import { basename, join, sep } from "node:path";
import { isWithin } from "../../domain/access";
import { isRebuildable } from "../../domain/rebuildable";
import { listingOf } from "../../host/quiet-reads";

// Letter case is ignored throughout, and so are final dots and spaces, since some disks ignore them.

/** For a path from the project root, or an absolute one. */
export function isGitPath(path: string): boolean {
  return /(^|[/\\])\.git[. ]*([/\\]|$)/i.test(path);
}

/** For a path from the project root, or an absolute one. Saved outputs, logs and worktrees are no settings. */
export function isSettingsPath(path: string): boolean {
  return /(^|[/\\])(\.mcp\.json$|\.bettercode[. ]*[/\\](?!(context|logs|worktrees)([/\\]|$)|\.gitignore$))/i.test(path);
}

/** Only the part inside the project counts, since a project may itself lie in one of these folders. */
export function ownPart(root: string, path: string): string {
  return isWithin(root, path) ? path.slice(root.length) : path;
}

export function isSystemPath(path: string): boolean {
  return sep === "/" && /^(\/private)?\/(etc|proc|sys)(\/|$)/i.test(path);
}

export function isDirectory(path: string | undefined): boolean {
  try {
    return path !== undefined && statSync(path, { throwIfNoEntry: false })?.isDirectory() === true;
  } catch {
    return false;
  }
}

const MAX_ENTRIES = 100_000;

/** The first path below `folder` that `wanted` picks, or `"too many"`. Links are not followed. */
export function findBelow(
  folder: string,
  wanted: (path: string) => boolean,
  { everywhere }: { readonly everywhere: boolean },
): string | undefined {
  const queue = [folder];
  let seen = 0;
  for (const current of queue) {
    const name = basename(current);
    if (!everywhere && (name === ".git" || isRebuildable(name))) continue;
    for (const entry of listingOf(current)) {
      const path = join(current, entry.name);
      if (wanted(path)) return path;
      if (++seen > MAX_ENTRIES) return TOO_MANY;
      if (entry.isDirectory()) queue.push(path);
    }
  }
  return undefined;
}

export const TOO_MANY = "too many";
