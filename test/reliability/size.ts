/** `RELIABILITY=full` gives each run its full size. */
export const isFull = process.env.RELIABILITY === "full";

export const KILLS = isFull ? 200 : 3;
export const SOAK_STEPS = isFull ? 5000 : 84;
export const TIMEOUT_MS = isFull ? 3_600_000 : 120_000;

/** Whole numbers below `limit`, the same for one `RELIABILITY_SEED`. */
export function dice(name: string): (limit: number) => number {
  let throws = 0;
  return (limit) => Bun.hash.xxHash32(`${name} ${process.env.RELIABILITY_SEED} ${throws++}`) % limit;
}
