import { statSync } from "node:fs";
import { basename, resolve } from "node:path";
import { Effect } from "effect";
import { ToolError } from "../../domain/errors";
import type { ToolOutput } from "../../domain/tool";
import type { SpawnError } from "../../host/process";
import { ripgrep } from "../../host/ripgrep";
import { attempt, requireFile } from "../../host/text-file";
import { Config } from "../../services/config/config";
import { Permission } from "../../services/permission/permission";
import { Project } from "../../services/project/project";
import { globMatcher, prefilter, splitGlob } from "./glob";
import type { FindArguments, SearchArguments } from "./tools";

/** Up to here all matches are counted and sorted, so that the same search gives the same page. */
const MAX_COUNTED = 10_000;
const FORMAT = ["--null", "--line-number", "--with-filename", "--max-columns=300", "--max-columns-preview"];
const BINARY_REMARK = /binary file.* \(found "\\0" byte around offset \d+\)$/;

const notStarted = ({ message }: SpawnError): ToolError => new ToolError({ code: "EXECUTION_ERROR", message });
/** With no path, ripgrep prints paths without a leading `./`. */
const startingAt = (folder: string): string[] => (folder === "." ? [] : ["--", folder]);
const within = (folder: string, path: string): string =>
  folder === "." ? path : path.slice(folder.replace(/\/$/, "").length + 1);

export const searchCode = Effect.fnUntraced(function* ({ pattern, path = ".", glob, literal }: SearchArguments) {
  const project = yield* Project;
  const permission = yield* Permission;
  const { max_results, ignore_dirs } = (yield* Config).settings.tools.search;
  const start = project.show(project.resolve(path));
  const stats = yield* attempt(start, () => statSync(project.resolve(path)));
  if (!stats.isDirectory()) yield* requireFile(stats, start);
  if (stats.isFile() && !permission.mayReveal(project.resolve(path))) {
    return yield* new ToolError({ code: "PERMISSION_DENIED", message: `Searches do not show what is in ${start}.` });
  }

  const isWanted = fileFilter(glob, start, stats.isFile());
  const files = new Map<string, string[] | undefined>();
  let count = 0;
  const narrow = glob && !glob.startsWith("!") ? prefilter(glob) : [];
  const args = [...FORMAT, ...matcher(pattern, literal), ...narrow, ...startingAt(start)];
  // A line without a NUL is the start of a file name that holds a line break, or a remark on a binary file.
  let nameStart = "";
  const complaint = yield* ripgrep({ cwd: project.root, skip: ignore_dirs }, args, "\n", (records) => {
    for (const record of records.split("\n").slice(0, -1)) {
      const split = record.indexOf("\0");
      const file = nameStart + (split < 0 ? record : record.slice(0, split));
      nameStart = split < 0 && !BINARY_REMARK.test(record) ? `${file}\n` : "";
      if (split < 0) continue;
      // Withheld matches are not even counted: a count would answer questions about the content.
      if (!files.has(file))
        files.set(file, isWanted(file) && permission.mayReveal(resolve(project.root, file)) ? [] : undefined);
      if (files.get(file)?.push(record.slice(split + 1).replace(/\r$/, ""))) count++;
    }
    return count < Math.max(MAX_COUNTED, max_results);
  }).pipe(Effect.mapError(notStarted));

  if (files.size === 0 && /regex|pattern|glob/i.test(complaint) && !/No files were searched/.test(complaint)) {
    const message = "The pattern is not a valid regex. Escape it, or set literal.";
    return yield* new ToolError({ code: "INVALID_ARGUMENTS", message, output: reasonOf(complaint) });
  }
  const more = count >= MAX_COUNTED ? `over ${MAX_COUNTED}` : `${count}`;
  const output = [
    count === 0 ? "No matches." : listMatches(files, max_results),
    count > max_results && `[${max_results} of ${more} matches; narrow the pattern, path or glob]`,
    /\(os error/.test(complaint) && "[some files could not be read]",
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

/** Each path once, with its lines below it. */
function listMatches(files: ReadonlyMap<string, readonly string[] | undefined>, limit: number): string {
  const listed: string[] = [];
  let room = limit;
  for (const file of [...files.keys()].sort()) {
    const lines = files.get(file)?.slice(0, room) ?? [];
    if (lines.length > 0) listed.push([file, ...lines].join("\n"));
    room -= lines.length;
  }
  return listed.join("\n");
}

export const findFiles = Effect.fnUntraced(function* ({ pattern }: FindArguments) {
  const project = yield* Project;
  const { max_results, ignore_dirs } = (yield* Config).settings.tools.search;
  const { folder, rest } = splitGlob(pattern);
  const start = project.show(project.resolve(folder));
  const narrow = prefilter(rest);
  const matches = narrow.length > 0 && /^\*\*\/[^/]*$/.test(rest) ? undefined : globMatcher(rest);

  // Only the first page is kept in order, since sorting every name would take longer than finding it.
  let [first, last, count]: [string[], string | undefined, number] = [[], undefined, 0];
  const args = ["--files", "--null", ...narrow, ...startingAt(start)];
  yield* ripgrep({ cwd: project.root, skip: ignore_dirs }, args, "\0", (records) => {
    for (const file of records.split("\0")) {
      if (!file || (matches && !matches(within(start, file)))) continue;
      count++;
      if ((last !== undefined && file > last) || first.push(file) < 2 * max_results) continue;
      first = first.sort().slice(0, max_results);
      last = first.at(-1);
    }
    return true;
  }).pipe(Effect.mapError(notStarted));

  const lines = first.sort().slice(0, max_results);
  if (count > max_results) lines.push(`[${max_results} of ${count} files; narrow the pattern]`);
  const result: ToolOutput = { output: lines.join("\n") || "No files.", metadata: { count } };
  return result;
});
