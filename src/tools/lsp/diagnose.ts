import { basename, dirname, join, parse } from "node:path";
import { Effect } from "effect";
import { type Diagnostic, distinct, introduced, isError } from "../../domain/diagnostics";
import { namesIn } from "../../host/quiet-reads";
import { listPaths } from "../../host/ripgrep";
import { Permission } from "../../services/permission/permission";
import { Project } from "../../services/project/project";
import { withEndings } from "./documents";
import type { Findings } from "./freshness";
import type { Server } from "./server";
import { serverError } from "./server-error";

const MAX_DEPENDENTS = 20;
/** Such a file is imported by its folder's name. */
const FOLDER_ENTRY = /^(index|__init__|mod)$/;

/** Errors and warnings, without those in files that may not be shown. */
export const diagnosticsOf = Effect.fnUntraced(function* (found: Findings, server?: Server) {
  const project = yield* Project;
  const permission = yield* Permission;
  const all = [...found].flatMap(([path, list]) => {
    if (list.length === 0 || !permission.mayReveal(path)) return [];
    const lines = server?.documents.open.get(path)?.text.split("\n");
    return list
      .filter(({ severity = 1 }) => severity <= 2)
      .map(({ range: { start }, severity, code, message }): Diagnostic => ({
        file: project.show(path),
        line: start.line + 1,
        column: start.character + 1,
        severity: severity === 2 ? "warning" : "error",
        code: `${code ?? ""}`,
        message: typeof message === "string" ? message : message.value,
        source: lines?.[start.line]?.trim(),
      }));
  });
  return distinct(all);
});

export function diagnose(server: Server, paths: readonly string[], found: Findings) {
  const { documents, collector } = server;

  return server.use(
    Effect.gen(function* () {
      // Asked anew, whatever was said before: something that we do not watch may have changed.
      documents.generation++;
      yield* collector.collect(yield* documents.show(paths), found);
      if (server.checksAll) server.lastErrors = (yield* diagnosticsOf(found, server)).filter(isError);
    }),
  );
}

export interface Checked {
  readonly added: readonly Diagnostic[];
  /** What the next check is to be compared with. */
  readonly known: readonly Diagnostic[];
  /** False when nothing is known of the time before the edits, so that `added` may hold older errors. */
  readonly isCompared: boolean;
  /** Whether no source file has changed since the check began. */
  readonly isCurrent: Effect.Effect<boolean>;
}

/**
 * The errors that edits have caused, in the edited files and those that seem to use them. `edits` has each file's text
 * from before, which the server is shown first. One that checks only the disk is compared with `told` instead.
 */
export function checkEdits(server: Server, edits: ReadonlyMap<string, string>, told?: readonly Diagnostic[]) {
  const errorsIn = Effect.fnUntraced(function* (paths: readonly string[], overlay?: ReadonlyMap<string, string>) {
    const found: Findings = new Map();
    const shown = yield* server.documents.show(paths, overlay);
    yield* server.collector.collect(shown, found);
    if (shown.some(({ path }) => !found.has(path))) return yield* serverError("no crate includes an edited file");
    return (yield* diagnosticsOf(found, server)).filter(isError);
  });
  return server.use(
    Effect.gen(function* () {
      const isCurrent = server.documents.stillHolds();
      const edited = [...edits.keys()];
      const paths = server.checksAll ? edited : [...edited, ...(yield* dependentsOf(server, edited))];
      const before = server.checksAll ? (told ?? server.lastErrors) : yield* errorsIn(paths, edits);
      const all = yield* errorsIn(paths);
      const added = introduced(before ?? [], all);
      // A new error stops the compiler short of the old ones elsewhere, which are not new when they come back.
      const hidden = added.length > 0 ? introduced(all, before ?? []) : [];
      const checked: Checked = { added, known: [...all, ...hidden], isCompared: before !== undefined, isCurrent };
      return checked;
    }),
  );
}

/** The nearest of the files that name an edited one in a string or an import. */
const dependentsOf = Effect.fnUntraced(function* (server: Server, edited: readonly string[]) {
  const { packageIsFolder, extensions, id } = server.spec;
  const names = edited.map((path) =>
    id === "go" || FOLDER_ENTRY.test(parse(path).name) ? basename(dirname(path)) : parse(path).name,
  );
  const name = `(${names.map((one) => one.replace(/[^\p{L}\p{N}_]/gu, ".")).join("|")})`;
  const importing = yield* filesMatching(server, [
    `--regexp=["'</]${name}(\\.\\w+)?["'>]|\\b(import|from)\\b.*\\b${name}\\b`,
  ]);
  const beside = (packageIsFolder ? edited : [])
    .flatMap((path) => namesIn(dirname(path)).map((other) => join(dirname(path), other)))
    .filter((path) => extensions.some((extension) => path.endsWith(extension)));
  const isNear = (path: string): boolean => edited.some((one) => dirname(one) === dirname(path));
  return [...new Set([...importing, ...beside])]
    .filter((path) => !edited.includes(path))
    .sort((a, b) => +isNear(b) - +isNear(a))
    .slice(0, MAX_DEPENDENTS);
});

/** The server's source files in which ripgrep finds a match, sorted. */
export function filesMatching({ documents: { walk }, spec }: Server, pattern: readonly string[]) {
  return Effect.mapBoth(listPaths(walk, ["--files-with-matches", ...withEndings(spec.extensions), ...pattern]), {
    onSuccess: (names) => names.map((name) => join(walk.cwd, name)).sort(),
    onFailure: ({ message }) => serverError(message),
  });
}
