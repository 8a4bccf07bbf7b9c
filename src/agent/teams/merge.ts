import { existsSync } from "node:fs";
import { Effect } from "effect";
import type { GitError } from "../../host/git";
import { commitAll, gitPath, ownGit } from "../subagents/worktree";

const namesIn = (listing: string): string[] => [...new Set(listing.split("\0").filter(Boolean))];

const unmerged = (path: string): Effect.Effect<string[], GitError> =>
  Effect.map(ownGit(path, ["diff", "--name-only", "-z", "--diff-filter=U"]), namesIn);

/**
 * The files of an open merge that are not resolved. A file that git left in conflict is resolved once it is staged, or
 * once its conflict markers have been edited away. One that never had markers, such as a binary, must be staged.
 */
export const unresolved = Effect.fnUntraced(function* (path: string) {
  const mergeHead = yield* gitPath(path, "MERGE_HEAD");
  if (!existsSync(mergeHead)) return [];
  const changed = yield* ownGit(path, ["diff", "--name-only", "-z", "-G", "^(<{7}|>{7})( |$)", "HEAD", "--"]);
  const theirs = yield* ownGit(path, ["diff", "--name-only", "-z", "-G", "^(<{7}|>{7})( |$)", "MERGE_HEAD", "--"]);
  const marked = namesIn(changed).filter((name) => namesIn(theirs).includes(name));
  const untouched = yield* Effect.filter(yield* unmerged(path), (name) => awaitsChoice(path, name));
  return [...new Set([...marked, ...untouched])];
});

/** Whether git could write no markers for this file, and it is still as git left it. */
const awaitsChoice = Effect.fnUntraced(function* (path: string, name: string) {
  const stages = namesIn(yield* ownGit(path, ["--literal-pathspecs", "ls-files", "-u", "-z", "--", name]));
  const hasBothSides = ["2", "3"].every((stage) => stages.some((line) => line.includes(` ${stage}\t`)));
  if (!hasBothSides) return existsSync(`${path}/${name}`);
  const counts = yield* ownGit(path, ["diff", "--numstat", `:2:${name}`, `:3:${name}`]);
  return (
    counts.startsWith("-") && !(yield* ownGit(path, ["--literal-pathspecs", "diff", "--name-only", "HEAD", "--", name]))
  );
});

/** Merges each commit in turn, after finishing any open merge. At a conflict it stops, and returns the files. */
export const mergeAll = Effect.fnUntraced(function* (path: string, commits: readonly string[]) {
  const open = yield* unresolved(path);
  if (open.length > 0) return open;
  yield* commitAll(path, "Finish the merge");
  for (const commit of commits) {
    const merged = yield* Effect.result(ownGit(path, ["merge", "--quiet", "--ff", "--no-edit", commit]));
    if (merged._tag === "Success") continue;
    const conflicts = yield* unmerged(path);
    return conflicts.length > 0 ? conflicts : yield* merged.failure;
  }
  return [];
});
