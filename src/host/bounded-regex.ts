import { Effect } from "effect";
import { run } from "./process";
import { finder } from "./regex-process";
import { REGEX_ARGUMENT, selfArgv } from "./self";

export const REGEX_LIMIT_MS = 2000;
/** Some tens of milliseconds. */
const MAX_STEPS_HERE = 1e7;

/**
 * Whether a regular expression is found in a text, or nothing if that cannot be told in time. A running match cannot be
 * interrupted, so one that could be slow is made in a process of its own.
 */
export function boundedTest(regex: RegExp): (text: string) => Effect.Effect<boolean | undefined> {
  const { flags } = regex;
  // A search needs no leading `.*`, which costs a pass over the line from each character.
  const source = regex.source.replace(/^\.\*\??/, "");
  const find = finder(source, flags);
  const nested = /\)[*+{]/.test(source);
  const repeats = source.replace(/\\[^1-9k]/g, "").match(/[*+{\\]/g)?.length ?? 0;
  /** The ways to place the start of a match and the end of each repeat. */
  function steps(length: number): number {
    let ways = 1;
    for (let placed = 1; placed <= repeats + 1; placed++) ways *= (length + placed) / placed;
    return ways;
  }
  return (text) =>
    !nested && steps(text.length) <= MAX_STEPS_HERE
      ? Effect.succeed(find(text))
      : run({ argv: [...selfArgv(), REGEX_ARGUMENT], cwd: "/", input: JSON.stringify([source, flags, text]) }).pipe(
          Effect.timeout(REGEX_LIMIT_MS),
          Effect.match({
            onSuccess: ({ stdout }) => (/^(true|false)$/.test(stdout) ? stdout === "true" : undefined),
            onFailure: () => undefined,
          }),
        );
}
