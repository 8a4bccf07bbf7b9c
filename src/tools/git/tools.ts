import { Schema } from "effect";
import { Access } from "../../domain/access";
import { lazy } from "../../domain/lazy";
import { oneLine } from "../../domain/plain-text";
import { defineTool, type Tool } from "../../domain/tool";
import type { Launcher } from "../../services/launcher/launcher";
import type { Permission } from "../../services/permission/permission";
import type { Project } from "../../services/project/project";

const { NonEmptyString, optionalKey: optional, Struct } = Schema;
const path = optional(Schema.String);

const Status = Struct({ path });
const Diff = Struct({ path, staged: optional(Schema.Boolean) });
const Log = Struct({ count: optional(Schema.Int.check(Schema.isBetween({ minimum: 1, maximum: 100 }))), path });
const Commit = Struct({ message: NonEmptyString, files: optional(Schema.Array(NonEmptyString)) });

export type StatusArguments = typeof Status.Type;
export type DiffArguments = typeof Diff.Type;
export type LogArguments = typeof Log.Type;
export type CommitArguments = typeof Commit.Type;

export const GIT_TOOLS: readonly Tool<Launcher | Permission | Project>[] = [
  defineTool({
    name: "git_status",
    description: "Show the branch and changed files.",
    parameters: Status,
    touches: (args) => [Access.list(args.path ?? ".")],
    run: lazy(async () => (await import("./run")).status),
  }),
  defineTool({
    name: "git_diff",
    description: "Show unstaged, or staged, changes to tracked files.",
    parameters: Diff,
    touches: (args) => [Access.read(args.path ?? ".")],
    run: lazy(async () => (await import("./run")).diff),
  }),
  defineTool({
    name: "git_log",
    description: "List the latest commits, 10 by default.",
    parameters: Log,
    touches: (args) => [Access.list(args.path ?? ".")],
    run: lazy(async () => (await import("./run")).log),
  }),
  defineTool({
    name: "git_commit",
    description: "Commit the given files and nothing else, or without files, what is staged.",
    parameters: Commit,
    timeoutMs: () => 300_000,
    touches: ({ message, files = [] }) => [
      ...(files.length > 0 ? [Access.command(`git add -- ${files.join(" ")}`)] : []),
      Access.command(`git commit -m ${oneLine(message, 200)}`),
      ...files.map(Access.read),
    ],
    run: lazy(async () => (await import("./run")).commit),
  }),
];
