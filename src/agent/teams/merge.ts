import { existsSync } from "node:fs";
import { Effect } from "effect";
import type { GitError } from "../../host/git";
import { commitAll, gitPath, ownGit } from "../subagents/worktree";

export const HOW_TO_RESOLVE =
  "Edit the conflict markers away. Where there are none, write or delete the file, or keep it as it is with `git add`.";

const changed = (path: string, ...args: string[]): Effect.Effect<Set<string>, GitError> =>
  Effect.map(
    ownGit(path, ["diff", "--name-only", "--no-renames", "-z", ...args, "--"]),
    (listing) => new Set(listing.split("\0").filter(Boolean)),
  );

const unmerged = (path: string): Effect.Effect<Set<string>, GitError> => changed(path, "--diff-filter=U");

/**
 * The files of an open merge that are not resolved: those with conflict markers that neither side had, and those that
 * are still as git left them. For a binary, a link or a deleted file, git writes no markers and leaves one side.
 */
export const unresolved = Effect.fnUntraced(function* (path: string) {
  if (!existsSync(yield* gitPath(path, "MERGE_HEAD"))) return [];
  const markedSince = (side: string) => changed(path, "-G", "^(<{7,}|>{7,})( |$)", side);
  const marked = (yield* markedSince("HEAD")).intersection(yield* markedSince("MERGE_HEAD"));
  const conflicts = yield* unmerged(path);
  const untouched = conflicts.size > 0 ? conflicts.difference(yield* changed(path, "AUTO_MERGE")) : conflicts;
  return [...marked.union(untouched)];
});

/** Merges each commit in turn, after finishing any open merge. At a conflict it stops, and returns the files. */
export const mergeAll = Effect.fnUntraced(function* (path: string, commits: readonly string[]) {
  const open = yield* unresolved(path);
  if (open.length > 0) return open;
  yield* commitAll(path, "Finish the merge");
  for (const commit of commits) {
    // This strategy writes AUTO_MERGE.
    const merged = yield* Effect.result(ownGit(path, ["merge", "--quiet", "--ff", "--no-edit", "-s", "ort", commit]));
    if (merged._tag === "Success") continue;
    const conflicts = yield* unmerged(path);
    return conflicts.size > 0 ? [...conflicts] : yield* merged.failure;
  }
  return [];
});
