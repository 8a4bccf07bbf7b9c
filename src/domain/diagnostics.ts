import { Result } from "effect";
import { ToolError } from "./errors";
import { oneLine } from "./plain-text";

/** What a compiler or a language server says about one place. */
export interface Diagnostic {
  /** As `Project.show` gives it. Empty for a message about no file. */
  readonly file: string;
  readonly line: number;
  readonly column: number;
  readonly severity: "error" | "warning";
  readonly code: string;
  readonly message: string;
  /** The text of that line, by which the diagnostic is known again after the line has moved. */
  readonly source?: string;
}

export const FILTERS = 'errors, warnings, length, or .field == "value"';
const FIELDS = ["file", "line", "column", "severity", "code", "message"] as const;
const MAX_MESSAGE = 600;

/** Turns all diagnostics into the text that was asked for. */
export type Filter = (all: readonly Diagnostic[]) => string;

export const isError = ({ severity }: Diagnostic): boolean => severity === "error";

/** With no filter, warnings are listed only once the errors are gone. `length` counts errors alone. */
export function parseFilter(filter = ""): Result.Result<Filter, ToolError> {
  const listing = (pick: (all: readonly Diagnostic[]) => readonly Diagnostic[]): Result.Result<Filter, never> =>
    Result.succeed((all) => [listDiagnostics(pick(all)), tally(all)].filter(Boolean).join("\n"));
  const word = filter.trim().toLowerCase();
  if (word === "") return listing((all) => (all.some(isError) ? all.filter(isError) : all));
  if (word === "errors" || word === "warnings")
    return listing((all) => all.filter((one) => `${one.severity}s` === word));
  if (word === "length") return Result.succeed((all) => `${all.filter(isError).length}`);

  const [, name, , value] = /^\s*\.(\w+)\s*==\s*(["']?)(.*?)\2\s*$/.exec(filter) ?? [];
  const field = FIELDS.find((one) => one === name?.toLowerCase());
  if (field) return listing((all) => all.filter((one) => `${one[field]}` === value));
  const message = `filter must be ${FILTERS}, with a field of ${FIELDS.join(", ")}.`;
  return Result.fail(new ToolError({ code: "INVALID_ARGUMENTS", message }));
}

/** Each build target that shares a file repeats its messages, with type names that are qualified in its own way. */
export function distinct(all: readonly Diagnostic[]): Diagnostic[] {
  const keyOf = ({ file, line, column, message }: Diagnostic): string =>
    `${file}:${line}:${column} ${message.replace(/\b\w+::/g, "")}`;
  return [...new Map(all.map((one) => [keyOf(one), one])).values()];
}

export function counted(count: number, noun: string): string {
  return `${count} ${noun}${count === 1 ? "" : "s"}`;
}

function tally(all: readonly Diagnostic[]): string {
  const errors = all.filter(isError).length;
  return `${counted(errors, "error")}, ${counted(all.length - errors, "warning")}`;
}

/** Each file once, and in it each message once, after all of its places. */
export function listDiagnostics(diagnostics: readonly Diagnostic[]): string {
  const ordered = diagnostics.toSorted(
    (a, b) => a.file.localeCompare(b.file, "en") || a.line - b.line || a.column - b.column,
  );
  const textOf = ({ severity, code, message }: Diagnostic): string =>
    `${severity}${code && `[${code}]`} ${oneLine(message, MAX_MESSAGE)}`;
  return [...Map.groupBy(ordered, ({ file }) => file)]
    .flatMap(([file, inFile]) => {
      const alike = [...Map.groupBy(inFile, textOf)];
      if (!file) return alike.map(([text]) => text);
      const places = (same: Diagnostic[]): string =>
        [...new Set(same.map((one) => `${one.line}:${one.column}`))].join(",");
      return [file, ...alike.map(([text, same]) => `${places(same)} ${text}`)];
    })
    .join("\n");
}

/** Those of `after` that `before` does not account for. Line numbers move with every edit, so they play no part. */
export function introduced(before: readonly Diagnostic[], after: readonly Diagnostic[]): Diagnostic[] {
  const kind = ({ file, code, message }: Diagnostic): string => `${file}\0${code}\0${message}`;
  let [old, fresh] = [[...before], [...after]];
  for (const keyOf of [(one: Diagnostic) => `${kind(one)}\0${one.source}`, kind]) {
    const unmatched = Map.groupBy(old, keyOf);
    fresh = fresh.filter((one) => !unmatched.get(keyOf(one))?.pop());
    old = [...unmatched.values()].flat();
  }
  return fresh;
}
