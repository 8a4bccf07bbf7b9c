import { relative, sep } from "node:path";
import { Effect } from "effect";
import { isWithin } from "../../domain/access";
import { Trust } from "../config/trust";
import { notify } from "../frontend/events";
import { Lifecycle } from "../lifecycle/lifecycle";
import { Permission } from "../permission/permission";
import { Project } from "../project/project";
import { Session } from "../session/session";
import { foldersDownTo, readInstructions, sessionFiles, subfolderFiles } from "./instruction-files";

/** A note's key is this, followed by its subfolder if it has one. */
const KEY = "instructions:";
const MAX_NOTICES = 10;

/** What lies in these was written for other projects. */
const FOREIGN = new Set([".git", ".bettercode", "node_modules", "site-packages"]);

/** Gives the model the instruction files as standing notes. Edits to them count from the next turn. */
export const instructions = Effect.gen(function* () {
  const project = yield* Project;
  const session = yield* Session;
  const trust = yield* Trust;
  const permission = yield* Permission;
  const reported = new Set<string>();
  /** The keys that were looked at in this turn, and those of them that are still to be sent. */
  let visited = new Set<string>();
  let due: string[] = [];

  const refresh = Effect.fnUntraced(function* (key: string) {
    const folder = key.slice(KEY.length);
    const files = folder ? subfolderFiles(project, project.resolve(folder)) : sessionFiles(project);
    const refused: string[] = [];
    const { text, problems } = yield* readInstructions(project, files, (real, leaves) => {
      const shown = project.show(real);
      // At start-up, Trust has named those of the session's own files.
      if (leaves && !trust.mayInclude(real)) {
        if (folder) refused.push(`${shown} is outside the project, and instructions in ${folder} may not include it.`);
        return false;
      }
      return permission.mayReveal(real) || (refused.push(`${shown} is secret or denied.`), false);
    });
    const news = [...refused, ...problems].filter((problem) => !reported.has(problem) && reported.add(problem));
    const more = news.length - MAX_NOTICES;
    for (const problem of session.child
      ? []
      : [...news.slice(0, MAX_NOTICES), ...(more > 0 ? [`${more} more.`] : [])]) {
      yield* notify("warning", `Left out of the instructions: ${problem}`);
    }
    if (text) yield* session.state(key, text);
    else if (session.transcript().standing.has(key)) {
      yield* session.state(key, `The instruction files ${folder && `of ${folder} `}are gone, and no longer apply.`);
    }
  });

  yield* (yield* Lifecycle).join({
    turnStart: () =>
      Effect.sync(() => {
        visited = new Set([
          KEY,
          ...session
            .transcript()
            .standing.keys()
            .filter((key) => key.startsWith(KEY)),
        ]);
        due = [...visited];
      }),
    beforeRequest: () => Effect.forEach(due.splice(0), refresh, { discard: true }),
    afterCall: ({ accesses }, result) =>
      Effect.sync(() => {
        const paths = accesses.flatMap((access) => ("path" in access ? [access.path] : []));
        for (const folder of new Set(paths.flatMap((path) => foldersDownTo(project.root, path)))) {
          const key = KEY + project.show(folder);
          if (visited.has(key) || isWithin(folder, project.cwd)) continue;
          visited.add(key);
          const names = relative(project.root, folder).split(sep);
          if (!names.some((name) => FOREIGN.has(name))) due.push(key);
        }
        return result;
      }),
  });
});
