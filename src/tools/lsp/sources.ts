import { statSync } from "node:fs";
import { join } from "node:path";
import { Effect } from "effect";
import { ToolError } from "../../domain/errors";
import { listFiles } from "../../host/ripgrep";
import { attempt } from "../../host/text-file";
import { Config } from "../../services/config/config";
import { Permission } from "../../services/permission/permission";
import { Project } from "../../services/project/project";
import { specFor } from "./servers";
import { type Workspace, workspaceFinder } from "./pool";

export interface Sources {
  readonly workspace: Workspace;
  readonly paths: readonly string[];
}

/** The source files at a path, by workspace, the most recently changed first. Fails if there are none. */
export const sourcesAt = Effect.fnUntraced(function* (given = ".") {
  const project = yield* Project;
  const permission = yield* Permission;
  const { tools, language_servers } = (yield* Config).settings;
  const workspaceOf = yield* workspaceFinder;
  const target = project.resolve(given);
  const isFolder = (yield* attempt(project.show(target), () => statSync(target))).isDirectory();
  const listing = listFiles({ cwd: target, skip: tools.search.ignore_dirs });
  const all = isFolder ? (yield* Effect.orDie(listing)).map((name) => join(target, name)) : [target];

  const changedAt = (path: string): number => statSync(path, { throwIfNoEntry: false })?.mtimeMs ?? 0;
  const served = all
    .filter((path) => specFor(path, language_servers) && permission.mayReveal(path))
    .map((path) => ({ path, time: changedAt(path) }))
    .sort((a, b) => b.time - a.time);
  const groups = new Map<string, { workspace: Workspace; paths: string[] }>();
  for (const { path } of served) {
    const workspace = workspaceOf(path);
    if (workspace) groups.getOrInsert(workspace.key, { workspace, paths: [] }).paths.push(path);
  }
  if (groups.size > 0) return [...groups.values()].sort((a, b) => b.paths.length - a.paths.length) as Sources[];
  const message = `No language server is set for ${project.show(target)}. Use the project's own check.`;
  return yield* new ToolError({ code: "SERVER_UNAVAILABLE", message });
});
