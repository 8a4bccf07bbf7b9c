import { type Dirent, readdirSync, statSync } from "node:fs";
import { basename, join, sep } from "node:path";
import { isWithin } from "../../domain/access";
import { isRebuildable } from "../../domain/rebuildable";

// Letter case is ignored throughout, and so are final dots and spaces, since some disks ignore them.
const SECRET_NAME =
  /^(\.env([._-].*)?|.+\.env|\.envrc|id_(rsa|dsa|ecdsa|ed25519)(_[\w-]+)?|.+\.(pem|key|p12|pfx|jks|keystore|ppk)|[._]netrc|\.pypirc|\.pgpass|\.git-credentials)[. ]*$/i;
const SAMPLE_NAME = /(^|[._-])(example|sample|template|dist|defaults?)(\.env)?$/i;
const SECRET_FOLDER = /(^|[/\\])\.(ssh|gnupg|aws)[/\\]/i;

export function isSecretFile(path: string): boolean {
  const name = basename(path);
  return (SECRET_NAME.test(name) && !SAMPLE_NAME.test(name)) || (SECRET_FOLDER.test(path) && !name.endsWith(".pub"));
}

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
    for (const entry of entriesOf(current)) {
      const path = join(current, entry.name);
      if (wanted(path)) return path;
      if (++seen > MAX_ENTRIES) return TOO_MANY;
      if (entry.isDirectory()) queue.push(path);
    }
  }
  return undefined;
}

export const TOO_MANY = "too many";

function entriesOf(folder: string): Dirent[] {
  try {
    return readdirSync(folder, { withFileTypes: true });
  } catch {
    return [];
  }
}
