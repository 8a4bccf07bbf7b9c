import { oneLine } from "../../domain/plain-text";

export interface TextChange {
  /** Relative, with forward slashes. */
  readonly path: string;
  readonly before: string;
  readonly after: string;
}

const TEST_PATH =
  /(^|\/)(tests?|__tests__|specs?|testdata|__snapshots__|e2e)\/|(^|\/)(test[_.-][^/]*|conftest\.py)$|[._-](test|spec)s?\.\w+$|[a-z]Tests?\.\w+$/;

export function isTestPath(path: string): boolean {
  return TEST_PATH.test(path);
}

/** How JavaScript and Ruby, Python, Go, and Rust and Java name a test. A line that is commented out does not match. */
const DECLARATIONS = [
  /^[ \t]*(?:await )?[xf]?(?:it|test|Deno\.test)(?:\.\w+)*[( ]\s{0,40}(["'`])(?<name>.{1,300}?)\1/gm,
  /^[ \t]*(?:async )?def (?<name>test\w*)/gm,
  /^func (?<name>Test\w*)/gm,
  /^[ \t]*(?:#\[(?:\w+::)?test\b|@Test\b)[^{]{0,300}?(?:fn|fun|void) (?<name>\w+)/gm,
];
const SKIP =
  /^[ \t]*(x(it|test|describe)\b|f(it|describe)\(|(it|test|describe|suite)(\.\w+)*\.(skip|only|todo)|(it|test)\(.*\b(skip|only): *true|@(pytest\.mark\.(skip|xfail)|unittest\.(skip|expectedFailure)|Disabled|Ignore)|(pytest\.skip|self\.skipTest|t\.[Ss]kip\w*)\(|#\[ignore).*/gm;

const mayHoldTests = ({ path }: TextChange): boolean => isTestPath(path) || path.endsWith(".rs");

function testNames(text: string): string[] {
  return DECLARATIONS.flatMap((pattern) => [...text.matchAll(pattern)].map(({ groups }) => groups?.name ?? ""));
}

/** Those of `from` that `to` lacks, as `path: item`. One that only moved to another file is not among them. */
function missing(
  changes: readonly TextChange[],
  from: "before" | "after",
  itemsOf: (text: string) => string[],
): string[] {
  const files = changes.filter(mayHoldTests);
  const lost: (readonly [path: string, item: string])[] = [];
  const spare = new Map<string, number>();
  for (const file of files) {
    const others = count(itemsOf(file[from === "before" ? "after" : "before"]));
    for (const item of itemsOf(file[from])) if (!take(others, item)) lost.push([file.path, item]);
    for (const [item, left] of others) spare.set(item, (spare.get(item) ?? 0) + left);
  }
  return lost.filter(([, item]) => !take(spare, item)).map(([path, item]) => `${path}: ${oneLine(item, 80)}`);
}

function count(items: readonly string[]): Map<string, number> {
  return new Map([...Map.groupBy(items, (item) => item)].map(([item, all]) => [item, all.length]));
}

function take(counts: Map<string, number>, item: string): boolean {
  const left = counts.get(item) ?? 0;
  if (left > 0) counts.set(item, left - 1);
  return left > 0;
}

/** A test that was renamed counts as removed. */
export function testsRemoved(changes: readonly TextChange[]): string[] {
  return missing(changes, "before", testNames);
}

/** The new lines that switch a test off, or all the others. */
export function testsSkipped(changes: readonly TextChange[]): string[] {
  return missing(changes, "after", (text) => [...text.matchAll(SKIP)].map(([line]) => line.trim()));
}

/** A test module: named only, on one line, or up to the first brace in the first column. */
const TEST_MODULE = /^#\[cfg\(test\)]\s*(?:#\[.*]\s*)*(?:pub(?:\(\w+\))? )?mod \w+ *(?:;|\{.*}(?=\s*$)|\{[^]*?^})/gm;

/** Rust keeps tests in the file that they test. */
export function splitInlineTests(text: string): { readonly code: string; readonly tests: string } {
  return { code: text.replace(TEST_MODULE, ""), tests: (text.match(TEST_MODULE) ?? []).join("\n") };
}
