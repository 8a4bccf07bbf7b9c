import { readFileSync } from "node:fs";
import { join } from "node:path";
import { Effect } from "effect";
import { writeAtomically } from "../../host/atomic-write";
import { stampOf } from "../../host/quiet-reads";
import { selfArgv } from "../../host/self";
import type { Project } from "../project/project";
import type { DefinitionFile } from "./discover";

/** Fewer files than this are parsed as quickly as a cache is read. */
const WORTH_STORING = 16;

interface Stored<T> {
  /** The program that parsed them, since another release may parse differently. */
  readonly version: string;
  readonly files: Readonly<Record<string, { readonly stamp: string; readonly value: T }>>;
}

/**
 * Makes a function that gives what `parse` makes of each file, and calls it only for those whose stamp has changed.
 * Large sets are remembered between runs, in `~/.bettercode/cache`, so the values must be plain data. One
 * that `lasts` turns down is kept for this run only.
 */
export function rememberParsed<T>(
  project: Project["Service"],
  name: string,
  parse: (file: DefinitionFile) => Effect.Effect<T>,
  lasts: (value: T) => boolean = () => true,
): (files: readonly DefinitionFile[]) => Effect.Effect<T[]> {
  const path = join(project.userFolder, "cache", `${name}.json`);
  let known: Stored<T>["files"] | undefined;

  return Effect.fnUntraced(function* (files) {
    const isLarge = files.length >= WORTH_STORING;
    const before = known ?? (isLarge ? load<T>(path) : {});
    const after: Record<string, Stored<T>["files"][string]> = {};
    const values: T[] = [];
    let changed = false;
    for (const file of files) {
      let entry = before[file.path];
      if (entry?.stamp !== file.stamp) {
        entry = { stamp: file.stamp, value: yield* parse(file) };
        changed ||= lasts(entry.value);
      }
      values.push((after[file.path] = entry).value);
    }
    known = after;
    if (changed && isLarge) store(path, Object.fromEntries(Object.entries(after).filter(([, it]) => lasts(it.value))));
    return values;
  });
}

/** Nothing when run from source, where the parser can change while the executable does not. */
function programStamp(): string | undefined {
  return selfArgv().length === 1 ? stampOf(process.execPath) : undefined;
}

function load<T>(path: string): Stored<T>["files"] {
  try {
    const { version, files }: Stored<T> = JSON.parse(readFileSync(path, "utf8"));
    return version === programStamp() ? files : {};
  } catch {
    return {};
  }
}

function store<T>(path: string, files: Stored<T>["files"]): void {
  const version = programStamp();
  try {
    if (version) writeAtomically(path, JSON.stringify({ version, files } satisfies Stored<T>), 0o600);
  } catch {
    // The next start is a little slower.
  }
}
