import { dirname, isAbsolute, join, parse, resolve } from "node:path";
import type { CommandArgument, WordPart } from "unbash";
import { escapeGlob, hasWildcard, pathMatcher, unescapeGlob } from "../../../domain/rule-glob";
import { realPath } from "../../../host/paths";
import { namesIn } from "../../../host/quiet-reads";

/** One word of a command, as far as it is known before the command runs. */
export interface Word {
  readonly source: string;
  /** One spelling for all the ways to quote it. */
  readonly text: string;
  /** Present when nothing in it expands. */
  readonly value?: string;
  /** What it stands for, as globs. Absent when that depends on a variable or on another command. */
  readonly globs?: readonly string[];
}

const MAX_EXPANSION = 2000;

export function plainWord(value: string, source = value): Word {
  const text = /^[^\s'"`$&|;<>()*?\\#]+$/.test(value) ? value : `'${value.replaceAll("'", "'\\''")}'`;
  return { source, text, value, globs: [escapeGlob(value)] };
}

export function wordOf(node: CommandArgument, home: string): Word {
  const source = node.text;
  const unknown = { source, text: source };
  if (node.type === "Assignment") return unknown;
  // It becomes the name of a pipe. What runs in it is judged by itself.
  if (node.parts?.length === 1 && node.parts[0]?.type === "ProcessSubstitution") {
    return { ...unknown, globs: ["/dev/fd/0"] };
  }
  const globs = node.parts ? globsOf(node.parts, home) : [escapeGlob(node.value)];
  if (!globs) return unknown;
  if (source.startsWith("~")) {
    return /^~(\/|$)/.test(source)
      ? { ...unknown, globs: globs.map((one) => escapeGlob(home) + one.slice(1)) }
      : unknown;
  }
  const [only = ""] = globs;
  const plain = globs.length === 1 && !hasWildcard(only) && !/\$\{?HOME/.test(source);
  return plain ? plainWord(unescapeGlob(only), source) : { ...unknown, globs };
}

function globsOf(parts: readonly WordPart[], home: string): string[] | undefined {
  let globs = [""];
  for (const part of parts) {
    const choices = choicesOf(part, home);
    if (!choices || globs.length * choices.length > MAX_EXPANSION) return undefined;
    globs = globs.flatMap((start) => choices.map((choice) => start + choice));
  }
  return globs;
}

function choicesOf(part: WordPart, home: string): string[] | undefined {
  switch (part.type) {
    case "Literal":
    case "SingleQuoted":
    case "AnsiCQuoted":
      return part.value.includes("\0") ? undefined : [escapeGlob(part.value)];
    case "DoubleQuoted":
      return globsOf(part.parts, home);
    case "Glob":
      return /^(\*+|\?|\[[\w.-]+\])$/.test(part.text) ? [part.text] : undefined;
    case "BraceExpansion":
      return /^\{[\p{L}\p{N}_.,/*-]*\}$/u.test(part.text) && part.text.includes(",")
        ? part.text.slice(1, -1).split(",")
        : undefined;
    case "SimpleExpansion":
    case "ParameterExpansion":
      return /^\$(HOME|\{HOME(:?\?)?\})$/.test(part.text) ? [escapeGlob(home)] : undefined;
    default:
      return undefined;
  }
}

/** The arguments that the shell would make of a word in this folder. Nothing when they cannot be known. */
export function expand({ globs }: Word, folder: string | undefined): string[] | undefined {
  if (!globs) return undefined;
  const values: string[] = [];
  for (const glob of globs) {
    const matches = hasWildcard(glob) ? matchesOf(glob, folder) : [];
    if (!matches) return undefined;
    values.push(...(matches.length > 0 ? matches : [unescapeGlob(glob)]));
  }
  return values.length > MAX_EXPANSION ? undefined : values;
}

function matchesOf(glob: string, folder: string | undefined): string[] | undefined {
  let found = [""];
  for (const segment of glob.split("/")) {
    const matches = pathMatcher(segment.replace(/\*+/g, "*"));
    const next: string[] = [];
    for (const start of found) {
      if (!hasWildcard(segment)) next.push(`${start}${unescapeGlob(segment)}/`);
      else {
        const parent = locate(start, folder);
        if (parent === undefined) return undefined;
        // Before version 5.2, bash lets `.*` match `..`.
        const names = ["..", ...namesIn(parent).sort()].filter(
          (name) => segment.startsWith(".") || !name.startsWith("."),
        );
        next.push(...names.filter(matches).map((name) => `${start}${name}/`));
      }
      if (next.length > MAX_EXPANSION) return undefined;
    }
    found = next;
  }
  return found.map((path) => path.slice(0, -1));
}

/** The absolute path that a program in `folder` reaches. As for the system, `..` leaves a link's target. */
export function locate(written: string, folder: string | undefined): string | undefined {
  // Git Bash writes `D:\app` as `/d/app`.
  const path = process.platform === "win32" ? written.replace(/^\/([a-z])(\/|$)/i, "$1:/") : written;
  const start = isAbsolute(path) ? parse(path).root : folder;
  if (start === undefined) return undefined;
  const segments = path.slice(parse(path).root.length).split("/");
  return resolve(segments.reduce((at, name) => (name === ".." ? dirname(realPath(at)) : join(at, name)), start));
}
