import { readFileSync, rmSync } from "node:fs";
import { Effect } from "effect";
import { messageOf, UserError } from "../../domain/errors";
import { tryLock } from "../../host/lock";
import { removeContextFiles } from "../context/context-files";
import type { Project } from "../project/project";
import { newSessionId, sessionPath } from "./locate";
import { lockPathOf, LOG_VERSION, openLogFile } from "./log-file";
import { parseLog } from "./parse-log";

type Places = Project["Service"];

const attempt = <A>(what: string, action: () => A): Effect.Effect<A, UserError> =>
  Effect.try({
    try: action,
    catch: (error) =>
      error instanceof UserError ? error : new UserError({ message: `Cannot ${what}: ${messageOf(error)}.` }),
  });

/** Copies a log, also one that is open elsewhere, and returns the new id. The copy's header is newer than what it inherits. */
export const forkSession = Effect.fnUntraced(function* (project: Places, path: string) {
  const { entries } = yield* attempt(`read ${path}`, () => parseLog(path, readFileSync(path), LOG_VERSION));
  const id = newSessionId();
  const header = {
    type: "session",
    version: LOG_VERSION,
    id,
    project: project.root,
    seq: 0,
    time: Date.now(),
  } as const;
  const copy = yield* openLogFile(sessionPath(project, id));
  yield* attempt("write the copy", () => copy.write([header, ...entries.filter(({ type }) => type !== "session")]));
  return id;
}, Effect.scoped);

/** Deletes a log with its sub-agents' logs and its context files. */
export function deleteSession(project: Places, id: string, path: string): Effect.Effect<void, UserError> {
  return attempt(`delete ${path}`, () => {
    const unlock = tryLock(lockPathOf(path));
    if (!unlock) throw new UserError({ message: `Session ${id} is open in another process. Close it there first.` });
    try {
      rmSync(path.replace(/\.jsonl$/, ""), { recursive: true, force: true });
      removeContextFiles(project, id);
      rmSync(path, { force: true });
    } finally {
      unlock();
    }
    rmSync(lockPathOf(path), { force: true });
  });
}
