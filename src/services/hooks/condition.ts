import { Effect, Result } from "effect";
import { boundedTest } from "../../host/bounded-regex";
import { fieldReader, fieldText, type HookEvent } from "./hook-event";
import { plainGlob } from "../../domain/rule-glob";

export interface Test {
  readonly field: string;
  readonly match: "exact" | "glob" | "regex";
  readonly value: string | number | boolean;
  readonly negate?: boolean;
}

/** Gives nothing when the answer hangs on a regular expression that was too slow. */
export type Condition = (event: HookEvent) => Effect.Effect<boolean | undefined>;

export function combine(kind: "all" | "any", tests: readonly Condition[]): Condition {
  const decisive = kind === "any";
  return Effect.fnUntraced(function* (event) {
    let known = true;
    for (const test of tests) {
      const holds = yield* test(event);
      if (holds === decisive) return decisive;
      known &&= holds !== undefined;
    }
    return known ? !decisive : undefined;
  });
}

/** Throws on a regular expression that is not valid. A missing field fails the test, also a negated one. */
export function compileTest(test: Test): Condition {
  const read = readers.getOrInsertComputed(test.field, textReader);
  const matches = matcher(test);
  const negate = test.negate === true;
  return (event) => {
    const text = read(event);
    if (text === undefined) return Effect.succeed(false);
    return Effect.map(matches(text), (found) => (found === undefined ? undefined : found !== negate));
  };
}

/** Many hooks test the same field, which is read once for each event. */
const readers = new Map<string, ReturnType<typeof textReader>>();

function textReader(field: string): (event: HookEvent) => string | undefined {
  const read = fieldReader(field);
  let last: HookEvent | undefined;
  let text: string | undefined;
  return (event) => {
    if (event === last) return text;
    const value = read(event);
    last = event;
    return (text = value === undefined ? undefined : fieldText(value));
  };
}

function matcher({ field, match, value }: Test): (text: string) => Effect.Effect<boolean | undefined> {
  // A value copied from a web page has no-break spaces, and its guard would never fire.
  const pattern = String(value).replaceAll("\u00a0", " ");
  if (match === "exact") return (text) => Effect.succeed(text === pattern);
  if (match === "regex") {
    // Only the Unicode dialect knows `\p{…}`, and only the older one takes a needless backslash, as in `\-`.
    const regex = Result.getOrElse(
      Result.try(() => new RegExp(pattern, "u")),
      () => new RegExp(pattern),
    );
    return boundedTest(regex);
  }
  // Only in a path does `*` stop at a slash.
  const isPath = field === "projectRoot" || field.endsWith(".path");
  const flatten = (text: string): string => (isPath ? text : text.replaceAll("/", "\0"));
  const glob = plainGlob(flatten(pattern));
  return (text) => Effect.succeed(glob.match(flatten(text)));
}
