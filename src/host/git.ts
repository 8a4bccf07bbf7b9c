import { devNull } from "node:os";
import { Data, Effect } from "effect";
import { type Environment, type Finished, run, type Run } from "./process";

/** git is missing, or ended with an error. The message is git's own where it gave one. */
export class GitError extends Data.TaggedError("GitError")<{
  readonly message: string;
  readonly code?: number;
}> {}

export interface GitOptions extends Pick<Run, "input" | "maxBytes"> {
  /** Added to our environment. */
  readonly env?: Environment;
  /** Exit codes besides 0 that are an answer and no failure. */
  readonly accept?: readonly number[];
}

/** Set when we are started from a git hook, and they would turn every command to that hook's repository. */
const INHERITED = {
  GIT_DIR: undefined,
  GIT_WORK_TREE: undefined,
  GIT_INDEX_FILE: undefined,
  GIT_COMMON_DIR: undefined,
};

/** Runs git as the user would, with the repository's hooks and filters. For commands that the user has allowed. */
export const git = Effect.fnUntraced(function* (
  cwd: string,
  args: readonly string[],
  { env, accept, ...options }: GitOptions = {},
): Effect.fn.Return<Finished, GitError> {
  const finished = yield* run({
    ...options,
    argv: ["git", "--no-pager", "-c", "core.quotePath=false", "-c", "color.ui=false", ...args],
    cwd,
    env: {
      ...process.env,
      ...INHERITED,
      GIT_TERMINAL_PROMPT: "0",
      GIT_EDITOR: "true",
      LANGUAGE: "en",
      ...env,
    },
  }).pipe(Effect.mapError(({ message }) => new GitError({ message })));
  const { code, stderr } = finished;
  if (code === 0 || accept?.includes(code)) return finished;
  return yield* new GitError({
    code,
    message: stderr.trim() || finished.stdout.trim() || `git exited with ${code}.`,
  });
});

/** Every fixed key by which a repository can name a program for a read command to start. */
const INERT: readonly (readonly [string, string])[] = [
  ["core.fsmonitor", "false"],
  ["core.hooksPath", devNull],
  ["log.showSignature", "false"],
  ["status.submoduleSummary", "false"],
  ["diff.submodule", "short"],
  ...["gpg", "gpg.openpgp", "gpg.x509", "gpg.ssh"].map((section) => [`${section}.program`, devNull] as const),
];

const NO_DRIVERS = ["--no-ext-diff", "--no-textconv"];
/** To look inside a submodule, git would start again under that one's configuration. */
const NO_SUBMODULES = "--ignore-submodules=dirty";
const INERT_FLAGS: Readonly<Record<string, readonly string[]>> = {
  status: [NO_SUBMODULES],
  diff: [...NO_DRIVERS, NO_SUBMODULES],
  "diff-files": [NO_SUBMODULES],
  "diff-index": [NO_SUBMODULES],
  log: NO_DRIVERS,
  show: NO_DRIVERS,
  blame: ["--no-textconv"],
};

/** These never pass a file through a filter, which spares the look-up. */
const UNFILTERED = new Set([
  "rev-parse",
  "rev-list",
  "ls-tree",
  "log",
  "show",
  "merge-base",
  "symbolic-ref",
  "config",
  "check-ignore",
]);

/** Runs a read command, `args[0]`. It takes no lock, fetches nothing, and starts no program that the repository names. */
export const readGit = Effect.fnUntraced(function* (
  cwd: string,
  [command = "", ...args]: readonly string[],
  options: GitOptions = {},
): Effect.fn.Return<Finished, GitError> {
  const filters = UNFILTERED.has(command) ? [] : yield* ownFilters(cwd, options.env);
  const settings = [...INERT, ...filters.map((key) => [key, ""] as const)];
  const env = {
    ...options.env,
    GIT_OPTIONAL_LOCKS: "0",
    GIT_ALLOW_PROTOCOL: "none",
    GIT_CONFIG_COUNT: `${settings.length}`,
    ...Object.fromEntries(settings.map(([key], index) => [`GIT_CONFIG_KEY_${index}`, key])),
    ...Object.fromEntries(settings.map(([, value], index) => [`GIT_CONFIG_VALUE_${index}`, value])),
  };
  return yield* git(cwd, [command, ...(INERT_FLAGS[command] ?? []), ...args], {
    ...options,
    env,
  });
});

/** The keys of the filters that the repository defines. The user's own, such as Git LFS, are left to run. */
function ownFilters(cwd: string, env: Environment | undefined): Effect.Effect<string[], GitError> {
  const args = ["config", "-z", "--show-scope", "--name-only", "--get-regexp", "^filter\\."];
  return Effect.map(git(cwd, args, { env, accept: [1] }), ({ stdout }) =>
    stdout
      .split("\0")
      .filter((_, index, fields) => index % 2 === 1 && /^(local|worktree)$/.test(fields[index - 1] ?? "")),
  );
}
