import { Effect } from "effect";

/** A function of a module that is imported when the function is first run. */
export function lazy<Args extends unknown[], A, E, R>(
  load: () => Promise<(...args: Args) => Effect.Effect<A, E, R>>,
): (...args: Args) => Effect.Effect<A, E, R> {
  let loaded: ((...args: Args) => Effect.Effect<A, E, R>) | undefined;
  return (...args) =>
    Effect.suspend(() => loaded?.(...args) ?? Effect.flatMap(Effect.promise(load), (run) => (loaded = run)(...args)));
}
