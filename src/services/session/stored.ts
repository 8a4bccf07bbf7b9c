import { readFileSync, rmSync } from "node:fs";
import { Effect } from "effect";
import type { Entry } from "../../domain/entry";
import { cannot, UserError } from "../../domain/errors";
import { writeAtomically } from "../../host/atomic-write";
import { tryLock } from "../../host/lock";
import { removeContextFiles } from "../context/context-files";
import type { Project } from "../project/project";
import { folderOf, lockPathOf, newSessionId, sessionPath } from "./locate";
import { lineOf, LOG_VERSION } from "./log-file";
import { parseLog } from "./parse-log";

type Places = Project["Service"];

const attempt = <A>(what: string, action: () => A): Effect.Effect<A, UserError> =>
  Effect.try({ try: action, catch: (error) => cannot(what, error) });

/** Reads a log without opening its session, so also one that is open elsewhere. */
export function readLog(path: string): Effect.Effect<Entry[], UserError> {
  return attempt(`read ${path}`, () => parseLog(path, readFileSync(path), LOG_VERSION).entries);
}

/** Copies a log, and returns the new id. The copy's header is newer than what it inherits. */
export const forkSession = Effect.fnUntraced(function* (project: Places, path: string) {
  const entries = yield* readLog(path);
  const [id, time] = [newSessionId(), Date.now()];
  const origins = entries
    .filter((entry) => entry.type === "session")
    .flatMap((source) => [...(source.origins ?? []), { id: source.id, until: time }]);
  const header: Entry = { type: "session", version: LOG_VERSION, id, project: project.root, origins, seq: 0, time };
  const lines = [header, ...entries.filter(({ type }) => type !== "session")].map(lineOf);
  yield* attempt("write the copy", () => writeAtomically(sessionPath(project, id), lines.join(""), 0o600));
  return id;
});

/** Deletes a log with its sub-agents' logs and its context files. */
export function deleteSession(project: Places, id: string, path: string): Effect.Effect<void, UserError> {
  return attempt(`delete ${path}`, () => {
    const unlock = tryLock(lockPathOf(path));
    if (!unlock) throw new UserError({ message: `Session ${id} is open in another process. Close it there first.` });
    try {
      rmSync(folderOf(path), { recursive: true, force: true });
      removeContextFiles(project, id);
      rmSync(path, { force: true });
    } finally {
      unlock();
    }
    rmSync(lockPathOf(path), { force: true });
  });
}
