import { resolve } from "node:path";
import { Effect, Schema } from "effect";
import { Access } from "../../domain/access";
import { ToolError } from "../../domain/errors";
import { oneLine } from "../../domain/plain-text";
import { defineTool, type Tool, type ToolOutput } from "../../domain/tool";
import { readGit } from "../../host/git";
import { Launcher } from "../../services/launcher/launcher";
import { Permission } from "../../services/permission/permission";
import { Project } from "../../services/project/project";

const path = Schema.optionalKey(Schema.String);
const failure = ({ message }: { readonly message: string }): ToolError =>
  new ToolError({ code: "EXECUTION_ERROR", message });
/** A name such as `[id].tsx` or `:!x` means that file, and nothing more. */
const pathspec = (project: Project["Service"], given = "."): string => `:(literal)${resolve(project.root, given)}`;

/** Short enough for a command line on every system. */
const MAX_NAMED = 100;

const read = Effect.fnUntraced(function* (args: readonly string[], pathspecs: readonly string[] = []) {
  const { stdout, truncated } = yield* readGit((yield* Project).root, [...args, "--", ...pathspecs]);
  return truncated ? `${stdout}\n[cut; give a narrower path]` : stdout.replace(/\n$/, "");
}, Effect.mapError(failure));

const gitStatus = defineTool({
  name: "git_status",
  description: "Show the branch and changed files.",
  parameters: Schema.Struct({ path }),
  touches: (args) => [Access.list(args.path ?? ".")],
  run: Effect.fnUntraced(function* (args) {
    const status = ["status", "--short", "--branch", "--untracked-files=normal"];
    const text = yield* read(status, [pathspec(yield* Project, args.path)]);
    return { output: text.includes("\n") ? text : `${text}\nNo changes.` };
  }),
});

const gitDiff = defineTool({
  name: "git_diff",
  description: "Show unstaged, or staged, changes to tracked files.",
  parameters: Schema.Struct({ path, staged: Schema.optionalKey(Schema.Boolean) }),
  touches: (args) => [Access.read(args.path ?? ".")],
  run: Effect.fnUntraced(function* (args) {
    const project = yield* Project;
    const permission = yield* Permission;
    // Outside a repository, `git diff` would compare plain files.
    const top = yield* Effect.mapError(readGit(project.root, ["rev-parse", "--show-toplevel"]), failure);
    const diff = ["diff", "--no-color", ...(args.staged ? ["--cached"] : [])];
    const within = pathspec(project, args.path);
    const names = yield* read([...diff, "--name-only", "--no-relative", "--no-renames", "-z"], [within]);
    const changed = names.split("\0").filter(Boolean);
    const { shown = [], withheld = [] } = Object.groupBy(changed, (name) =>
      permission.mayReveal(resolve(top.stdout.trimEnd(), name)) ? "shown" : "withheld",
    );
    // Given their names, git need not look at every file of the tree again.
    const paths =
      shown.length <= MAX_NAMED
        ? shown.map((name) => `:(top,literal)${name}`)
        : [within, ...withheld.map((name) => `:(top,literal,exclude)${name}`)];
    const patch = paths.length > 0 ? yield* read([...diff, "--no-prefix"], paths) : "";
    const lines = [
      patch.replace(/^index \w+\.\.\w+.*\n/gm, ""),
      ...withheld.map((name) => `[${name} changed; not shown]`),
    ];
    const result: ToolOutput = { output: lines.filter(Boolean).join("\n") || "No changes." };
    return result;
  }),
});

const gitLog = defineTool({
  name: "git_log",
  description: "List the latest commits, 10 by default.",
  parameters: Schema.Struct({
    count: Schema.optionalKey(Schema.Int.check(Schema.isBetween({ minimum: 1, maximum: 100 }))),
    path,
  }),
  touches: (args) => [Access.list(args.path ?? ".")],
  run: Effect.fnUntraced(function* (args) {
    const log = ["log", `--max-count=${args.count ?? 10}`, "--no-color", "--no-patch", "--format=%h %as %s"];
    // Any path, even the root, would leave out merges and empty commits.
    const paths = args.path ? [pathspec(yield* Project, args.path)] : [];
    return { output: (yield* read(log, paths)) || "No commits." };
  }),
});

const gitCommit = defineTool({
  name: "git_commit",
  description: "Commit the given files and nothing else, or without files, what is staged.",
  parameters: Schema.Struct({
    message: Schema.NonEmptyString,
    files: Schema.optionalKey(Schema.Array(Schema.NonEmptyString)),
  }),
  timeoutMs: () => 300_000,
  touches: ({ message, files = [] }) => [
    ...(files.length > 0 ? [Access.command(`git add -- ${files.join(" ")}`)] : []),
    Access.command(`git commit -m ${oneLine(message, 200)}`),
    ...files.map(Access.read),
  ],
  run: Effect.fnUntraced(function* ({ message, files = [] }) {
    const project = yield* Project;
    const launcher = yield* Launcher;
    const paths = files.map((file) => pathspec(project, file));
    // Through the launcher, since a commit runs the repository's hooks.
    const git = (args: readonly string[], input?: string) =>
      Effect.mapError(launcher.run({ argv: ["git", ...args, "--", ...paths], input }), failure);
    const added = paths.length > 0 ? yield* git(["add"]) : undefined;
    const { code, stdout, stderr } = added?.code ? added : yield* git(["commit", "--file=-"], message);
    return {
      output: `${stdout}${stderr}`.trim(),
      failed: code !== 0,
      metadata: { command: "git commit", exitCode: code },
    };
  }),
});

export const GIT_TOOLS: readonly Tool<Launcher | Permission | Project>[] = [gitStatus, gitDiff, gitLog, gitCommit];
