/** A step leaves about 0.2 MB of garbage, and the collector lets 14 MB pile up when steps follow without a pause. */
const STEPS_BETWEEN = 12;

let steps = 0;

/** To be called as a request leaves, so that the collection falls in the wait for the model. */
export function collectNowAndThen(): void {
  if (++steps % STEPS_BETWEEN === 0) setImmediate(async () => (await import("bun:jsc")).edenGC());
}
