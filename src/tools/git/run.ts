import { resolve } from "node:path";
import { Effect } from "effect";
import { ToolError } from "../../domain/errors";
import type { ToolOutput } from "../../domain/tool";
import { readGit } from "../../host/git";
import { Launcher } from "../../services/launcher/launcher";
import { Permission } from "../../services/permission/permission";
import { Project } from "../../services/project/project";
import type { CommitArguments, DiffArguments, LogArguments, StatusArguments } from "./tools";

/** Short enough for a command line on every system. */
const MAX_NAMED = 100;

const failure = ({ message }: { readonly message: string }): ToolError =>
  new ToolError({ code: "EXECUTION_ERROR", message });
/** A name such as `[id].tsx` or `:!x` means that file, and nothing more. */
const pathspec = (project: Project["Service"], given = "."): string => `:(literal)${resolve(project.root, given)}`;

const read = Effect.fnUntraced(function* (args: readonly string[], pathspecs: readonly string[]) {
  const { stdout, truncated } = yield* readGit((yield* Project).root, [...args, "--", ...pathspecs]);
  return truncated ? `${stdout}\n[cut; give a narrower path]` : stdout.replace(/\n$/, "");
}, Effect.mapError(failure));

export const status = Effect.fnUntraced(function* ({ path }: StatusArguments) {
  const args = ["status", "--short", "--branch", "--untracked-files=normal"];
  const text = yield* read(args, [pathspec(yield* Project, path)]);
  return { output: text.includes("\n") ? text : `${text}\nNo changes.` };
});

export const diff = Effect.fnUntraced(function* ({ path, staged }: DiffArguments) {
  const project = yield* Project;
  const permission = yield* Permission;
  // Outside a repository, `git diff` would compare plain files.
  const top = yield* Effect.mapError(readGit(project.root, ["rev-parse", "--show-toplevel"]), failure);
  const args = ["diff", "--no-color", ...(staged ? ["--cached"] : [])];
  const within = [pathspec(project, path)];
  const names = yield* read([...args, "--name-only", "--no-relative", "--no-renames", "-z"], within);
  const { shown = [], withheld = [] } = Object.groupBy(names.split("\0").filter(Boolean), (name) =>
    permission.mayReveal(resolve(top.stdout.trimEnd(), name)) ? "shown" : "withheld",
  );

  // Given their names, git need not look at the whole tree again. A name that is not UTF-8 cannot be given.
  const canName = shown.length <= MAX_NAMED && !names.includes("\ufffd");
  const included = canName ? shown.map((name) => `:(top,literal)${name}`) : within;
  const excluded = withheld.map((name) => `:(top,literal,exclude)${name}`);
  const patch = shown.length > 0 ? yield* read([...args, "--no-prefix"], [...included, ...excluded]) : "";
  const lines = [
    patch.replace(/^index \w+\.\.\w+.*\n/gm, ""),
    ...withheld.map((name) => `[${name} changed; not shown]`),
  ];
  return { output: lines.filter(Boolean).join("\n") || "No changes." };
});

export const log = Effect.fnUntraced(function* ({ path, count = 10 }: LogArguments) {
  const args = ["log", `--max-count=${count}`, "--no-color", "--no-patch", "--format=%h %as %s"];
  // Any path, even the root, would leave out merges and empty commits.
  return { output: (yield* read(args, path ? [pathspec(yield* Project, path)] : [])) || "No commits." };
});

export const commit = Effect.fnUntraced(function* ({ message, files = [] }: CommitArguments) {
  const project = yield* Project;
  const launcher = yield* Launcher;
  const paths = files.map((file) => pathspec(project, file));
  // Through the launcher, since a commit runs the repository's hooks.
  const git = (args: readonly string[], input?: string) =>
    Effect.mapError(launcher.run({ argv: ["git", ...args, "--", ...paths], input }), failure);
  const added = paths.length > 0 ? yield* git(["add"]) : undefined;
  const { code, stdout, stderr } = added?.code ? added : yield* git(["commit", "--file=-"], message);
  const result: ToolOutput = {
    output: `${stdout}${stderr}`.trim(),
    failed: code !== 0,
    metadata: { command: "git commit", exitCode: code },
  };
  return result;
});
