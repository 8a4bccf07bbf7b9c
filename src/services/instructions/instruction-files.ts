import { existsSync } from "node:fs";
import { dirname, join, resolve, sep } from "node:path";
import { Effect, Result } from "effect";
import { isWithin } from "../../domain/access";
import { findUpward, realPath } from "../../host/paths";
import { readText } from "../config/document";
import { entriesOf } from "../../host/quiet-reads";
import type { Project } from "../project/project";

type Places = Project["Service"];

export interface InstructionFile {
  readonly path: string;
  /** A file that came with the project reaches freely only into this folder. The user's own have no such bound. */
  readonly bound?: string;
}

const MAX_DEPTH = 5;
const MAX_CHARACTERS = 200_000;

/** The files that hold for the whole session, the most general first. */
export function sessionFiles({ root, cwd, userFolder, projectFolder }: Places): InstructionFile[] {
  const bound = findUpward(root, ".git") ?? root;
  const inRoot = anyCase(root);
  const ofProject = [
    ...foldersDownTo(bound, cwd).flatMap((folder) => namedIn(folder === root ? inRoot : exactly(folder))),
    ...anyCase(projectFolder)("INSTRUCTIONS.md"),
    ...inRoot("BETTERCODE.local.md"),
  ];
  return [...namedIn(anyCase(userFolder)).map((path) => ({ path })), ...ofProject.map((path) => ({ path, bound }))];
}

/** Here the letter case counts, since `docs/agents.md` is a page about agents. */
export function subfolderFiles({ root }: Places, folder: string): InstructionFile[] {
  return namedIn(exactly(folder)).map((path) => ({ path, bound: root }));
}

export function foldersDownTo(top: string, folder: string): string[] {
  return folder === top || !isWithin(top, folder) ? [top] : [...foldersDownTo(top, dirname(folder)), folder];
}

type Finder = (name: string) => string[];

function namedIn(find: Finder): string[] {
  const ours = [...find("BETTERCODE.md"), ...find("AGENTS.md")];
  return ours.length > 0 ? ours : find("CLAUDE.md");
}

function exactly(folder: string): Finder {
  return (name) => (existsSync(join(folder, name)) ? [join(folder, name)] : []);
}

function anyCase(folder: string): Finder {
  const names = entriesOf(folder).map(({ name }) => name);
  return (name) => names.filter((it) => it.toLowerCase() === name.toLowerCase()).map((it) => join(folder, it));
}

/** Decides on each file that a project's file would bring in. `leaves` is set when it lies beyond that file's bound. */
export type Gate = (real: string, leaves: boolean) => boolean;

/** The text of the files with their `@` lines filled in, each file once, and what had to be left out. */
export const readInstructions = Effect.fnUntraced(function* (
  project: Places,
  files: readonly InstructionFile[],
  admits: Gate,
) {
  const seen = new Set<string>();
  const problems: string[] = [];
  let room = MAX_CHARACTERS;

  const read = Effect.fnUntraced(function* ({ path, bound }: InstructionFile, depth: number): Effect.fn.Return<string> {
    const skip = (problem: string): string => (problems.push(problem), "");
    const real = realPath(path);
    if (seen.has(real)) return "";
    if (depth > MAX_DEPTH) return skip(`${project.show(real)} is included more than ${MAX_DEPTH} levels deep.`);
    const leaves =
      bound !== undefined && (!isWithin(bound, real) || real.slice(bound.length).split(sep).includes(".git"));
    if (bound !== undefined && !admits(real, leaves)) return "";
    seen.add(real);
    const reading = yield* Effect.result(readText(real));
    if (Result.isFailure(reading)) return skip(reading.failure.message);
    if (reading.success === undefined)
      return skip(`${project.show(real)} is named in instructions, but does not exist.`);
    if (reading.success.length > room)
      return skip(`${project.show(real)} would take instructions past 200,000 characters.`);
    room -= reading.success.length;

    const lines = reading.success.split("\n");
    for (const [index, written] of includeLines(lines)) {
      const target = written.startsWith("~") ? project.resolve(written) : resolve(dirname(real), written);
      // `@someone` is a name, unless there is such a file.
      if (!/^(\.\.?|~)?[/\\]/.test(written) && !existsSync(target)) continue;
      lines[index] =
        (yield* read({ path: target, bound: leaves ? undefined : bound }, depth + 1)) || (lines[index] ?? "");
    }
    return lines.join("\n").trim();
  });

  const sections: string[] = [];
  for (const file of files) {
    const text = yield* read(file, 0);
    if (text) sections.push(`Instructions from ${project.show(file.path)}:\n${text}`);
  }
  return { text: sections.join("\n\n"), problems };
});

/** The lines that are only `@path`, outside code blocks. */
function includeLines(lines: readonly string[]): [index: number, path: string][] {
  const found: [number, string][] = [];
  let fence: string | undefined;
  lines.forEach((line, index) => {
    const [, marks, rest = ""] = /^\s*(?:[-*] )?(`{3,}|~{3,})(.*)/.exec(line) ?? [];
    if (fence) fence = marks?.startsWith(fence) && !rest.trim() ? undefined : fence;
    else if (marks && !rest.includes("`")) fence = marks;
    else if (/^ {0,3}@\S/.test(line)) found.push([index, line.trim().slice(1).replaceAll("\\", "/")]);
  });
  return found;
}
