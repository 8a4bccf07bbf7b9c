import { setDefaultTimeout } from "bun:test";
import * as fc from "fast-check";

const seconds = Number(process.env.FUZZ_SECONDS ?? 0);
if (seconds > 0) setDefaultTimeout(seconds * 2000);

/** Checks a property on a fixed seed. With `FUZZ_SECONDS` set, it tries new cases for that long. */
export function check<T>(property: fc.IRawProperty<T>, numRuns = 200) {
  const fuzzing = { numRuns: Number.MAX_SAFE_INTEGER, interruptAfterTimeLimit: seconds * 1000 };
  return fc.assert(property, seconds > 0 ? fuzzing : { seed: 1, numRuns });
}
