import { existsSync, readdirSync, rmSync } from "node:fs";
import { join } from "node:path";
import { realPath } from "../../host/paths";
import type { Project } from "../project/project";

/** Removes what a session and its sub-agents saved under `.bettercode/context/`. */
export function removeContextFiles({ projectFolder }: Project["Service"], id: string): void {
  const folder = join(projectFolder, "context");
  // A clone can ship a link here.
  if (!existsSync(folder) || realPath(folder) !== folder) return;
  for (const name of readdirSync(folder)) {
    if (name === id || name.startsWith(`${id}-`)) rmSync(join(folder, name), { recursive: true, force: true });
  }
}
