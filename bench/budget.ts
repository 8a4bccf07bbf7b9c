import { median } from "./race/harness/statistics";

/** Prints one row of a growth script. A figure over its budget makes the script exit with 1. */
export function row(work: string, measured: number, budget: number, unit: string): void {
  const met = measured <= budget;
  const figure = (value: number) => `${Number(value.toPrecision(3))} ${unit}`;
  console.log(
    `${work.padEnd(70)} ${figure(measured).padStart(10)}  budget ${figure(budget)}  ${met ? "met" : "MISSED"}`,
  );
  if (!met) process.exitCode = 1;
}

/** The median time of `work`, in milliseconds. */
export async function medianMs(runs: number, work: () => unknown): Promise<number> {
  const times: number[] = [];
  while (times.length < runs) {
    const started = performance.now();
    await work();
    times.push(performance.now() - started);
  }
  return median(times);
}
