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

/** The project's sessions, the most recently used first. */
export function listSessions(project: Places): StoredSession[] {
  return namesIn(join(project.userFolder, "sessions", project.key))
    .filter((name) => name.endsWith(".jsonl"))
    .map((name) => {
      const id = name.slice(0, -".jsonl".length);
      const path = sessionPath(project, id);
      return { id, path, modified: statSync(path, { throwIfNoEntry: false })?.mtimeMs ?? 0 };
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
