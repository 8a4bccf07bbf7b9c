import { existsSync } from "node:fs";
import { join, resolve } from "node:path";
import { configFilesOf, type GitFolders, gitFolders, programLines } from "./git-folder";
import { nestedRepositories } from "./git-index";
import { realPath } from "./paths";
import { listingOf, smallText } from "./quiet-reads";

/** What a read such as `git status` starts. `path` is an include. */
const STARTED_BY_READS = /\b(path|fsmonitor|command|program|clean|process|textconv|external)\s*=/i;
const HOOKS = /hookspath\s*=\s*"?([^"]*)/i;
const WORK_TREE = /\bworktree\s*=(.*)/gi;
/** With it, git also goes into the submodules of earlier commits. */
const SHOWS_SUBMODULES = /\bsubmodule\s*=(?!\s*(log|short)\s*$)/im;

/** Whether the repository, or one that it tracks, could make a read command start a program of its choosing. */
export function readsStartPrograms(repository: GitFolders): boolean {
  const tops = new Set([realPath(repository.top)]);
  for (const top of tops) {
    const folders = gitFolders(top);
    const safe = folders && !namesProgram(folders) && !modulesOf(folders).some(namesProgram);
    const nested = safe ? nestedRepositories(top, folders.own) : undefined;
    if (!nested) return true;
    for (const folder of nested) tops.add(realPath(folder));
  }
  return false;
}

/** Submodules that are not checked out are read too, as by `git grep --recurse-submodules`. */
function modulesOf({ own, common }: GitFolders): Omit<GitFolders, "top">[] {
  const folders = [...new Set([own, common])].flatMap((folder) => repositoriesIn(join(folder, "modules")));
  return folders.map((folder) => ({ own: folder, common: folder }));
}

/** A submodule's name may have slashes, and it may have submodules itself. */
function repositoriesIn(folder: string): string[] {
  if (existsSync(join(folder, "HEAD"))) return [folder, ...repositoriesIn(join(folder, "modules"))];
  return listingOf(folder).flatMap((entry) => (entry.isDirectory() ? repositoriesIn(join(folder, entry.name)) : []));
}

function namesProgram({ top, own, common }: Omit<GitFolders, "top"> & Partial<GitFolders>): boolean {
  const files = configFilesOf({ own, common }).filter((file) => existsSync(file));
  const texts = files.map(smallText);
  const lines = texts.flatMap(programLines);
  const hooks = lines.flatMap((line) => HOOKS.exec(line)?.[1]?.trim() ?? []);
  // A partial clone fetches what a read needs.
  const fetches = texts.some((text) => /promisor|partialclone/i.test(text));
  // A linked worktree takes no notice of the main one's `core.worktree`, which every submodule has.
  const ownTree = realPath(own) === common || texts.some((text) => /worktreeconfig/i.test(text));
  const trees = ownTree ? [...texts.join("\n").matchAll(WORK_TREE)].map(([, path = ""]) => path.trim()) : [];
  return (
    // Too large to read, or not a plain file.
    texts.includes("") ||
    // What is nested in another working tree has not been looked at.
    (top !== undefined && trees.some((path) => /["\\#;]/.test(path) || realPath(resolve(own, path)) !== top)) ||
    texts.some((text) => SHOWS_SUBMODULES.test(text)) ||
    lines.some((line) => STARTED_BY_READS.test(line) || (fetches && !HOOKS.test(line))) ||
    [join(common, "hooks"), ...hooks].some((folder) => existsSync(resolve(top ?? own, folder, "post-index-change")))
  );
}
