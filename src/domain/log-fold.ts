import type { Entry } from "./entry";

/**
 * A summary of a log that costs only what was added since it was last asked for. The same array must only have grown,
 * and the summary changes with it.
 */
export function logFold<State>(
  start: () => State,
  step: (state: State, entry: Entry, at: number) => void,
): (entries: readonly Entry[]) => State {
  const folds = new WeakMap<readonly Entry[], { readonly state: State; count: number }>();
  return (entries) => {
    const fold = folds.getOrInsertComputed(entries, () => ({ state: start(), count: 0 }));
    for (; fold.count < entries.length; fold.count++) step(fold.state, entries[fold.count]!, fold.count);
    return fold.state;
  };
}
