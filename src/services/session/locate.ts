import { existsSync, readdirSync, statSync } from "node:fs";
import { join } from "node:path";
import type { Project } from "../project/project";

type Places = Project["Service"];

export interface StoredSession {
  readonly id: string;
  readonly path: string;
  readonly modified: number;
}

export function newSessionId(): string {
  return `${Date.now().toString(36)}-${Math.random().toString(16).slice(2, 10).padEnd(8, "0")}`;
}

export function sessionPath({ userFolder, key }: Places, id: string): string {
  return join(userFolder, "sessions", key, `${id}.jsonl`);
}

/** The folder that holds the logs of a session's sub-agents. */
export const folderOf = (logPath: string): string => logPath.replace(/\.jsonl$/, "");

export const lockPathOf = (logPath: string): string => `${folderOf(logPath)}.lock`;

/** The project's sessions, the most recently used first. A log that a full disk left empty is none. */
export function listSessions(project: Places): StoredSession[] {
  return namesIn(join(project.userFolder, "sessions", project.key))
    .filter((name) => name.endsWith(".jsonl"))
    .flatMap((name) => {
      const id = name.slice(0, -".jsonl".length);
      const path = sessionPath(project, id);
      const stats = statSync(path, { throwIfNoEntry: false });
      return stats?.size ? { id, path, modified: stats.mtimeMs } : [];
    })
    .sort((a, b) => b.modified - a.modified);
}

/** Where `doctor --probe` keeps its logs: on the project's bill, and no session to continue. */
export function ofProbes(project: Places): Places {
  return { ...project, key: join(project.key, "probes") };
}

/** The log of a session of any project. */
export function findSession(project: Places, id: string): string | undefined {
  if (!/^[\w-]+$/.test(id)) return undefined;
  return [project.key, ...namesIn(join(project.userFolder, "sessions"))]
    .map((key) => sessionPath({ ...project, key }, id))
    .find((path) => existsSync(path));
}

function namesIn(folder: string): string[] {
  return existsSync(folder) ? readdirSync(folder) : [];
}
