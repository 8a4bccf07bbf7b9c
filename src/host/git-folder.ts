import { existsSync } from "node:fs";
import { join, resolve } from "node:path";
import { findUpward, realPath } from "./paths";
import { listingOf, smallText } from "./quiet-reads";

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
/** Of those, what a read such as `git status` starts. `path` is an include. */
const STARTED_BY_READS = /\b(path|fsmonitor|command|program|clean|process|textconv|external)\s*=/i;
const WELL_KNOWN =
  /^\s*(fsmonitor\s*=\s*(true|false)|\w+\s*=\s*git-lfs (clean -- %f|smudge -- %f|filter-process))\s*$/i;
const HOOKS = /hookspath\s*=\s*"?([^"]*)/i;

/** The lines of a configuration file that can name a program. */
export function programLines(config: string): string[] {
  return config.split("\n").filter((line) => NAMES_PROGRAM.test(line) && !WELL_KNOWN.test(line));
}

/** Whether the repository, or a submodule of it, could make a read command start a program of its choosing. */
export function readsStartPrograms({ top, own, common }: GitFolders): boolean {
  const modules = [...new Set([own, common])].flatMap((folder) => repositoriesIn(join(folder, "modules")));
  return [{ own, common }, ...modules.map((folder) => ({ own: folder, common: folder }))].some((folders) => {
    const files = configFilesOf(folders).filter((file) => existsSync(file));
    const texts = files.map(smallText);
    const lines = texts.flatMap(programLines);
    const hooks = lines.flatMap((line) => HOOKS.exec(line)?.[1]?.trim() ?? []);
    // A partial clone fetches what a read needs.
    const fetches = texts.some((text) => /promisor|partialclone/i.test(text));
    return (
      // Too large to read, or not a plain file.
      texts.includes("") ||
      lines.some((line) => STARTED_BY_READS.test(line) || (fetches && !HOOKS.test(line))) ||
      [join(folders.common, "hooks"), ...hooks].some((folder) => existsSync(resolve(top, folder, "post-index-change")))
    );
  });
}

/** A submodule's name may have slashes, and it may have submodules itself. */
function repositoriesIn(folder: string): string[] {
  if (existsSync(join(folder, "HEAD"))) return [folder, ...repositoriesIn(join(folder, "modules"))];
  return listingOf(folder).flatMap((entry) => (entry.isDirectory() ? repositoriesIn(join(folder, entry.name)) : []));
}
