import { existsSync } from "node:fs";
import { Effect } from "effect";
import type { ToolOutput } from "../../domain/tool";
import { ripgrep } from "../../host/ripgrep";
import { Config } from "../../services/config/config";
import { Project } from "../../services/project/project";
import { globMatcher, prefilter, splitGlob } from "./glob";
import type { FindArguments } from "./tools";
import { caveatOf, projectWalk, searchFailure, startingAt, within } from "./walk";

export const findFiles = Effect.fnUntraced(function* ({ pattern }: FindArguments) {
  const project = yield* Project;
  const { max_results } = (yield* Config).settings.tools.search;
  const { folder, rest } = splitGlob(pattern);
  const start = project.show(project.resolve(folder));
  if (!existsSync(project.resolve(folder))) return { output: `No files: ${start} does not exist.` };
  const narrow = prefilter(rest);
  const matches = narrow.length > 0 && /^(\*\*\/)+[^/]*$/.test(rest) ? undefined : globMatcher(rest);

  // Only the first page is kept in order, since sorting every name would take longer than finding it.
  let [first, last, count]: [string[], string | undefined, number] = [[], undefined, 0];
  const walk = startingAt(yield* projectWalk, start);
  const complaint = yield* ripgrep(walk, ["--files", "--null", ...narrow], "\0", (records) => {
    for (const file of records.split("\0")) {
      if (!file || (matches && !matches(within(start, file)))) continue;
      count++;
      if ((last !== undefined && file > last) || first.push(file) < 2 * max_results) continue;
      first = first.sort().slice(0, max_results);
      last = first.at(-1);
    }
    return true;
  }).pipe(Effect.mapError(searchFailure));

  const lines = [
    first.sort().slice(0, max_results).join("\n") || "No files.",
    count > max_results && `[${max_results} of ${count} files; narrow the pattern]`,
    caveatOf(complaint),
  ];
  const result: ToolOutput = { output: lines.filter(Boolean).join("\n"), metadata: { count } };
  return result;
});
