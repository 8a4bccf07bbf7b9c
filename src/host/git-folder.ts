import { join, resolve } from "node:path";
import { findUpward, realPath } from "./paths";
import { smallText } from "./quiet-reads";

/** Where git keeps a repository. In a linked worktree or a submodule, `.git` is a file that says so. */
export interface GitFolders {
  /** The top of the working tree. */
  readonly top: string;
  readonly own: string;
  /** What all of its worktrees share. */
  readonly common: string;
}

export function gitFolders(start: string): GitFolders | undefined {
  const top = findUpward(start, ".git");
  if (!top) return undefined;
  const own = resolve(top, /^gitdir: (.+)/.exec(smallText(join(top, ".git")))?.[1] ?? ".git");
  return { top, own, common: realPath(resolve(own, smallText(join(own, "commondir")).trim())) };
}

export function configFilesOf({ own, common }: Omit<GitFolders, "top">): string[] {
  return [join(common, "config"), join(own, "config.worktree")];
}

/** A key cannot be quoted or escaped, so its text is all that there is to look for. */
const NAMES_PROGRAM =
  /(path|fsmonitor|command|cmd|editor|pager|program|helper|askpass|clean|smudge|process|textconv|external|driver|pack|allow)\s*=|=\s*"?!/i;
const WELL_KNOWN =
  /^\s*(fsmonitor\s*=\s*(true|false)|\w+\s*=\s*git-lfs (clean -- %f|smudge -- %f|filter-process))\s*$/i;

/** The lines of a configuration file that can name a program. */
export function programLines(config: string): string[] {
  return config.split("\n").filter((line) => NAMES_PROGRAM.test(line) && !WELL_KNOWN.test(line));
}
