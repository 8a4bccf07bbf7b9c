import * as fc from "fast-check";

const seconds = Number(process.env.FUZZ_SECONDS ?? 0);

/** Checks a property on a fixed seed, and must be awaited. With `FUZZ_SECONDS` set, it tries new cases for that long. */
export function check<T>(property: fc.Property<T>, options: fc.Parameters<T> = {}) {
  if (seconds === 0) return fc.assert(property, { seed: 1, ...options });
  const plugins = [fc.interruptAfterTimeLimit(seconds * 1000)];
  return fc.assert(property, { ...options, numRuns: Number.MAX_SAFE_INTEGER, plugins });
}
