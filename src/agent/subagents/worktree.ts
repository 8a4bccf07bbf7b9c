import { copyFileSync, existsSync, mkdtempSync, rmSync, statSync, utimesSync } from "node:fs";
import { devNull, tmpdir } from "node:os";
import { basename, join, resolve } from "node:path";
import { Effect, Semaphore } from "effect";
import { messageOf } from "../../domain/errors";
import { git, GitError, type GitOptions } from "../../host/git";
import { isRebuildable } from "../../domain/rebuildable";
import type { Project } from "../../services/project/project";
import type { Workplace } from "./job";

type Places = Project["Service"];

export interface Worktree {
  readonly path: string;
  readonly branch: string;
}

/** Adding and removing a worktree each read all the others, and fail on one that is half made. */
const registry = Semaphore.makeUnsafe(1);

/** git for our own bookkeeping: no hook runs, nothing is signed, and it works where no identity is set. */
export function ownGit(cwd: string, args: readonly string[], options?: GitOptions): Effect.Effect<string, GitError> {
  const settings = [`core.hooksPath=${devNull}`, "core.fsmonitor=false", "commit.gpgSign=false"];
  const run = (extra: readonly string[]): Effect.Effect<string, GitError> =>
    Effect.map(
      git(cwd, [...[...settings, ...extra].flatMap((setting) => ["-c", setting]), ...args], options),
      ({ stdout }) => stdout.trimEnd(),
    );
  return Effect.catchIf(
    run([]),
    ({ message }) => message.includes("identity unknown"),
    () => run(["user.name=BetterCode", "user.email=bettercode@localhost"]),
  );
}

export const headOf = (folder: string): Effect.Effect<string, GitError> => ownGit(folder, ["rev-parse", "HEAD"]);

export function worktreeNamed({ projectFolder }: Places, name: string): Worktree {
  return { path: join(projectFolder, "worktrees", name), branch: `bettercode/worktree/${name}` };
}

/** Makes the worktree unless it is there. A branch that outlived its folder is checked out again, and `start` unused. */
export const ensureWorktree = Effect.fnUntraced(function* (project: Places, { path, branch }: Worktree, start: string) {
  if (existsSync(join(path, ".git"))) {
    if (!(yield* isHalfMade(path))) return;
    yield* ownGit(project.root, ["worktree", "remove", "--force", "--force", path]);
  }
  yield* Effect.try({
    try: () => project.statePath("worktrees", basename(path)),
    catch: (error) => new GitError({ message: messageOf(error) }),
  });
  const known = yield* ownGit(project.root, ["branch", "--list", branch]);
  const target = known ? ["--force", "--force", path, branch] : ["--no-track", "-b", branch, path, start];
  yield* ownGit(project.root, ["worktree", "add", "--quiet", ...target]);
}, registry.withPermit);

/** git writes the index last, so a checkout that was killed has none. */
const isHalfMade = (path: string): Effect.Effect<boolean, GitError> =>
  Effect.map(gitPath(path, "index"), (index) => !existsSync(index));

export const gitPath = (folder: string, name: string): Effect.Effect<string, GitError> =>
  Effect.map(ownGit(folder, ["rev-parse", "--git-path", name]), (path) => resolve(folder, path));

/** Commits whatever was left uncommitted, and returns the commit that the worktree is then on. */
export const commitAll = Effect.fnUntraced(function* (path: string, message: string) {
  yield* ownGit(path, ["add", "--all"]);
  const merging = existsSync(yield* gitPath(path, "MERGE_HEAD"));
  if (merging || (yield* ownGit(path, ["diff", "--cached", "--name-only"]))) {
    yield* ownGit(path, ["commit", "--quiet", "--message", message]);
  }
  return yield* headOf(path);
});

/** Commits what a worktree holds. Unless that is all in `elsewhere`, it gets a branch of its own, which is returned. */
export const setAside = Effect.fnUntraced(function* ({ path, branch }: Worktree, elsewhere: readonly string[]) {
  const commit = yield* commitAll(path, "Unfinished work");
  const args = ["rev-list", "--ignore-missing", "--max-count=1", commit, "--not", ...elsewhere, "--"];
  if (!(yield* ownGit(path, args))) return undefined;
  const aside = `${branch}-${commit.slice(0, 8)}`;
  yield* ownGit(path, ["branch", "--force", aside, commit]);
  return aside;
});

/** Removes a worktree and its branch if all that they hold is also in `elsewhere`. False when it is kept. */
export const removeIfSpent = Effect.fnUntraced(function* (
  project: Places,
  { path, branch }: Worktree,
  elsewhere: string,
) {
  const status = yield* ownGit(path, ["status", "--porcelain", "-z", "--ignored=matching", "--untracked-files=normal"]);
  const isDisposable = (line: string): boolean =>
    line.startsWith("!! ") &&
    line
      .slice(3)
      .split("/")
      .some((name) => name === ".bettercode" || isRebuildable(name));
  if (!status.split("\0").filter(Boolean).every(isDisposable)) return false;
  if (yield* ownGit(path, ["rev-list", "--max-count=1", "HEAD", branch, "--not", elsewhere, "--"])) return false;
  yield* removeWorktree(project, { path, branch });
  return true;
});

export const removeWorktree = Effect.fnUntraced(function* ({ root }: Places, { path, branch }: Worktree) {
  yield* ownGit(root, ["worktree", "remove", "--force", path]);
  yield* ownGit(root, ["branch", "--quiet", "-D", branch]);
}, registry.withPermit);

/** A commit of the working files as they are now. The user's index and branch are not touched. */
const commitOfWorkingFiles = Effect.fnUntraced(function* (root: string) {
  const head = yield* requireCommit(root);
  const scratch = yield* Effect.acquireRelease(
    Effect.sync(() => mkdtempSync(join(tmpdir(), "bettercode-index-"))),
    (folder) => Effect.sync(() => rmSync(folder, { recursive: true, force: true })),
  );
  const [index, copy] = [yield* gitPath(root, "index"), join(scratch, "index")];
  if (existsSync(index)) {
    // git goes by the index's own time to catch a file that changed in the moment when it was indexed.
    const { atime, mtime } = statSync(index);
    copyFileSync(index, copy);
    utimesSync(copy, atime, mtime);
  }
  const env = { GIT_INDEX_FILE: copy };
  yield* ownGit(root, ["add", "--all"], { env });
  const tree = yield* ownGit(root, ["write-tree"], { env });
  if (tree === (yield* ownGit(root, ["rev-parse", "HEAD^{tree}"]))) return head;
  return yield* ownGit(root, ["commit-tree", tree, "-p", head, "-m", "Uncommitted changes when the task began"]);
}, Effect.scoped);

/** The commit that the project is on, or an error that says what a worktree needs. */
export function requireCommit(root: string): Effect.Effect<string, GitError> {
  const unfit = new GitError({ message: `A worktree needs ${root} to be the top of a git repository with a commit.` });
  return existsSync(join(root, ".git")) ? Effect.mapError(headOf(root), () => unfit) : Effect.fail(unfit);
}

/** A worktree for one task. It starts from the parent's files as they are, and stays only if the task changed it. */
export function isolatedWorkplace(project: Places, name: string): Workplace {
  const worktree = worktreeNamed(project, name);
  let base = "";
  return {
    root: worktree.path,
    enter: Effect.gen(function* () {
      base = yield* commitOfWorkingFiles(project.root);
      yield* ensureWorktree(project, worktree, base);
      return "You work in a git worktree of your own. Files that git ignores were not copied to it.";
    }),
    leave: Effect.fnUntraced(function* () {
      if (yield* removeIfSpent(project, worktree, base)) return "It changed nothing, so its worktree was removed.";
      const range = `${base.slice(0, 12)} ${(yield* commitAll(worktree.path, `Work of task ${name}`)).slice(0, 12)}`;
      const where = `Its work is kept in ${project.show(worktree.path)}, on the branch ${worktree.branch}.`;
      return `${where} To take it: git diff --binary ${range} | git apply`;
    }),
  };
}
