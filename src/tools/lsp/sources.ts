import { statSync } from "node:fs";
import { basename, dirname, extname, join } from "node:path";
import { Effect } from "effect";
import { ToolError } from "../../domain/errors";
import { listFiles } from "../../host/ripgrep";
import { attempt } from "../../host/text-file";
import { Permission } from "../../services/permission/permission";
import { Project } from "../../services/project/project";
import { projectWalk, searchFailure } from "../files/walk";
import { type Workspace, workspaceFinder } from "./pool";

export interface Sources {
  readonly workspace: Workspace;
  readonly paths: readonly string[];
}

/** The source files at a path, by workspace, the most recently changed first. Fails if there are none. */
export const sourcesAt = Effect.fnUntraced(function* (given = ".") {
  const project = yield* Project;
  const permission = yield* Permission;
  const workspaceOf = yield* workspaceFinder;
  const target = project.resolve(given);
  const isFolder = (yield* attempt(project.show(target), () => statSync(target))).isDirectory();
  const listing = Effect.mapError(listFiles({ ...(yield* projectWalk), cwd: target }), searchFailure);
  const all = isFolder ? (yield* listing).map((name) => join(target, name)) : [target];

  // Finding a workspace takes a look at every folder above, and a file's neighbours of one kind share theirs.
  const workspaces = new Map<string, Workspace | undefined>();
  const served = all.flatMap((path) => {
    const workspace = workspaces.getOrInsertComputed(join(dirname(path), extname(path) || basename(path)), () =>
      workspaceOf(path),
    );
    if (!workspace || !permission.mayReveal(path)) return [];
    return { path, workspace, time: statSync(path, { throwIfNoEntry: false })?.mtimeMs ?? 0 };
  });
  const groups = new Map<string, { workspace: Workspace; paths: string[] }>();
  for (const { path, workspace } of served.sort((a, b) => b.time - a.time)) {
    groups.getOrInsert(workspace.key, { workspace, paths: [] }).paths.push(path);
  }
  if (groups.size > 0) return [...groups.values()].sort((a, b) => b.paths.length - a.paths.length) as Sources[];
  const message = `No language server is set for ${project.show(target)}. Use the project's own check.`;
  return yield* new ToolError({ code: "SERVER_UNAVAILABLE", message });
});
