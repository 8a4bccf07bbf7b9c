import { Effect } from "effect";
import { ToolError } from "../../domain/errors";
import { oneLine } from "../../domain/plain-text";
import type { SpawnError } from "../../host/process";
import type { Walk } from "../../host/ripgrep";
import { Config } from "../../services/config/config";
import { Project } from "../../services/project/project";

/** How every search and listing goes through the project. */
export const projectWalk: Effect.Effect<Walk, never, Config | Project> = Effect.gen(function* () {
  return { cwd: (yield* Project).root, skip: (yield* Config).settings.tools.search.ignore_dirs };
});

export const searchFailure = ({ message }: SpawnError): ToolError =>
  new ToolError({ code: "EXECUTION_ERROR", message });

/** With no path, ripgrep prints paths without a leading `./`. */
export const startingAt = (walk: Walk, folder: string): Walk => (folder === "." ? walk : { ...walk, paths: [folder] });

/** A path that ripgrep printed, from the folder that it started at. */
export const within = (folder: string, path: string): string =>
  folder === "." ? path : path.slice(folder.replace(/\/$/, "").length + 1);

/** Tells the model that an answer may lack something, and why. */
export function caveatOf(complaint: string): string {
  if (/No files were searched/.test(complaint)) return "[no file was searched: the glob or an ignore file left none]";
  return complaint && `[incomplete: ${oneLine(complaint.replace(/^rg: /gm, ""), 200)}]`;
}
