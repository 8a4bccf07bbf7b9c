import { statSync } from "node:fs";
import { sep } from "node:path";
import { isWithin } from "../../domain/access";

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
