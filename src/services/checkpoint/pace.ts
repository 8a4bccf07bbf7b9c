import { Effect } from "effect";

/** Short enough that a key's echo is not held up. */
const SLICE_MS = 6;

/** Cuts long work on the one thread into slices: `if (pace.due()) yield* pace.rest`. */
export function makePace(restMs = 0): { due(): boolean; readonly rest: Effect.Effect<void> } {
  let until = performance.now() + SLICE_MS;
  const pause = Effect.promise(() => (restMs > 0 ? Bun.sleep(restMs) : new Promise(setImmediate)));
  return {
    due: () => performance.now() > until,
    rest: Effect.map(pause, () => void (until = performance.now() + SLICE_MS)),
  };
}
