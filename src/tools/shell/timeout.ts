import { Schema } from "effect";

const DEFAULT_S = 300;
const DAY_S = 86_400;

export const TimeoutSeconds = Schema.optionalKey(Schema.Finite);

/** Models write 0 for "the usual", and milliseconds from habit. */
export function timeoutMs({ timeout_s = 0 }: { readonly timeout_s?: number }): number {
  return 1000 * (timeout_s > 0 ? Math.min(timeout_s, DAY_S) : DEFAULT_S);
}
