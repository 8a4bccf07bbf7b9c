import { Effect } from "effect";
import type { ResultEntry } from "../domain/entries/messages";
import type { Draft } from "../domain/entry";
import { Lifecycle } from "../services/lifecycle/lifecycle";
import { Session } from "../services/session/session";

const KEY = "diagnose-first";
const ADVICE =
  "The build failed. Work from the compiler's errors, not from logs: read the code at the first, fix that one, and check again. It is fixed only when the check passes.";

/** How rustc, tsc, the C compilers and javac, Go and Maven report an error. */
const COMPILER_ERROR =
  /^error(\[E\d+]|: could not compile)|\berror TS\d+: |:\d+: (fatal )?error: |^(vet: )?\S+\.go:\d+:\d+: |COMPILATION ERROR/m;

const isFailedBuild = Effect.fnUntraced(function* ({ metadata, output }: Draft<ResultEntry>) {
  if (metadata?.errors) return true;
  if (typeof metadata?.command !== "string" || !COMPILER_ERROR.test(output)) return false;
  // The exit code cannot decide, since a pipe hides it.
  const { checkIn } = yield* Effect.promise(() => import("./evidence/check-command"));
  return checkIn(metadata.command) !== undefined;
});

/** After the first failed build, by a typed tool or by a command, tells the model how to go about it. */
export const diagnoseFirst = Effect.gen(function* () {
  const session = yield* Session;
  const isTold = (): boolean =>
    session.transcript().standing.has(KEY) || session.hasPosted((one) => "key" in one && one.key === KEY);
  yield* (yield* Lifecycle).join({
    afterCall: (_, result) =>
      Effect.map(isFailedBuild(result), (failed) => {
        if (failed && !isTold()) session.post({ type: "note", kind: "advice", key: KEY, text: ADVICE });
        return result;
      }),
  });
});
