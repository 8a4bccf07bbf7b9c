import { statSync } from "node:fs";
import { basename, resolve } from "node:path";
import { Effect } from "effect";
import { ToolError } from "../../domain/errors";
import { lazy } from "../../domain/lazy";
import type { ToolOutput } from "../../domain/tool";
import { ripgrep, type Walk } from "../../host/ripgrep";
import { attempt, requireFile } from "../../host/text-file";
import { Config } from "../../services/config/config";
import { Permission } from "../../services/permission/permission";
import { Project } from "../../services/project/project";
import { globMatcher, prefilter } from "./glob";
import { isWide } from "./large-file";
import { FORMAT, GARBLED, Matches } from "./matches";
import type { SearchArguments } from "./tools";
import { caveatOf, projectWalk, searchFailure, startingAt, within } from "./walk";

/** Up to here all matches are counted and sorted, so that the same search gives the same page. */
const MAX_COUNTED = 10_000;
/** A pattern that names characters outside ASCII, in any way. */
const BEYOND_ASCII = /[^\0-\x7f]|\\[pPuUx]/;

const byEncoding = lazy(async () => (await import("./legacy-files")).byEncoding);

export const searchCode = Effect.fnUntraced(function* ({ pattern, path = ".", glob, literal }: SearchArguments) {
  const project = yield* Project;
  const permission = yield* Permission;
  const walk = yield* projectWalk;
  const { max_results } = (yield* Config).settings.tools.search;
  const start = project.show(project.resolve(path));
  const stats = yield* attempt(start, () => statSync(project.resolve(path)));
  if (!stats.isDirectory()) yield* requireFile(stats, start);
  if (stats.isFile() && !permission.mayReveal(project.resolve(path))) {
    return yield* new ToolError({ code: "PERMISSION_DENIED", message: `Searches do not show what is in ${start}.` });
  }

  const fitsGlob = fileFilter(glob, start, stats.isFile());
  const isWanted = (file: string): boolean => fitsGlob(file) && permission.mayReveal(resolve(project.root, file));
  const matches = new Matches(isWanted);
  const hasRoom = (): boolean => matches.count < Math.max(MAX_COUNTED, max_results);
  const search = (where: Walk, args: readonly string[], take: (records: string) => boolean) =>
    Effect.mapError(ripgrep(where, [...FORMAT, ...matcher(pattern, literal), ...args], "\n", take), searchFailure);

  // ripgrep takes files for UTF-8. ASCII matches in the others all the same, and only their lines come out garbled.
  // Other text does not, so then the same pass also looks for what is garbled.
  const probes = BEYOND_ASCII.test(pattern);
  const args = [
    ...(glob && !glob.startsWith("!") ? prefilter(glob) : []),
    ...(probes ? ["--encoding=utf-8", `--regexp=${GARBLED}`] : []),
  ];
  let complaint = yield* search(startingAt(walk, start), args, (records) => (matches.take(records, probes), hasRoom()));
  if (complaint.startsWith("rg: regex could not be compiled")) {
    const message = "The pattern is not a valid regex. Escape it, or set literal.";
    return yield* new ToolError({ code: "INVALID_ARGUMENTS", message, output: reasonOf(complaint) });
  }

  // UTF-16 without a byte order mark passes for binary, which is worth a look only in a file that was named.
  const isMissed = stats.isFile() && matches.count === 0 && isWanted(start) && (yield* isWide(project.resolve(path)));
  const suspects = isMissed ? [start] : matches.garbled(max_results);
  for (const { encoding, files } of suspects.length > 0 ? yield* byEncoding(project.root, suspects) : []) {
    if (encoding === "auto" && !probes) continue;
    for (const file of files) matches.forget(file);
    const limit = matches.count + MAX_COUNTED;
    const take = (records: string): boolean => (matches.take(records), matches.count < limit);
    complaint = (yield* search({ ...walk, paths: files }, [`--encoding=${encoding}`], take)) || complaint;
  }

  const { count } = matches;
  const more = hasRoom() ? `${count}` : `over ${MAX_COUNTED}`;
  const output = [
    matches.page(max_results).flat(2).join("\n") || "No matches.",
    count > max_results && `[${max_results} of ${more} matches; narrow the pattern, path or glob]`,
    caveatOf(complaint),
  ];
  const result: ToolOutput = { output: output.filter(Boolean).join("\n"), metadata: { count } };
  return result;
});

/** A line break in the pattern matches LF and CRLF alike. */
function matcher(pattern: string, literal: boolean | undefined): string[] {
  const regex = literal ? pattern.replace(/[\\.+*?()|[\]{}^$]/g, "\\$&") : pattern;
  const spanning = regex.replace(/\\[^n]|\[(?:\\.|[^\]\\])*\]|(\\n|\r?\n)/g, (text, lineBreak) =>
    lineBreak ? "(?:\\r?\\n)" : text,
  );
  return ["--engine=auto", "--crlf", ...(spanning === regex ? [] : ["--multiline"]), `--regexp=${spanning}`];
}

/** A glob may be written from the folder that is searched or from the project's root, and `!` turns it round. */
function fileFilter(glob: string | undefined, start: string, isFile: boolean): (file: string) => boolean {
  if (!glob) return () => true;
  const positive = glob.replace(/^!?(\.\/)?/, "");
  const matches = globMatcher(positive.includes("/") ? positive.replace(/\/$/, "/**") : `**/${positive}`);
  return (file) => (matches(file) || matches(isFile ? basename(file) : within(start, file))) !== glob.startsWith("!");
}

/** ripgrep tries two engines, and explains the failure of each at length. */
function reasonOf(complaint: string): string {
  return /^error: .*/m.exec(complaint)?.[0] ?? complaint;
}
