import type { Usage, UsageEntry } from "./entries/requests";

export interface Bill {
  readonly requests: number;
  readonly usage: Usage;
  /** In USD, of the requests whose price is known. */
  readonly cost: number;
  /** How many requests went to a model with no known price. */
  readonly unpriced: number;
  readonly estimated: boolean;
}

export const NO_USAGE: Usage = { input: 0, cacheRead: 0, cacheWrite: 0, cacheWriteHour: 0, output: 0, reasoning: 0 };
export const EMPTY_BILL: Bill = { requests: 0, usage: NO_USAGE, cost: 0, unpriced: 0, estimated: false };

export function addToBill(bill: Bill, { usage, cost, estimated }: UsageEntry): Bill {
  const sum = (key: keyof Usage): number => bill.usage[key] + usage[key];
  return {
    requests: bill.requests + 1,
    usage: {
      input: sum("input"),
      cacheRead: sum("cacheRead"),
      cacheWrite: sum("cacheWrite"),
      cacheWriteHour: sum("cacheWriteHour"),
      output: sum("output"),
      reasoning: sum("reasoning"),
    },
    cost: bill.cost + (cost ?? 0),
    unpriced: bill.unpriced + (cost === undefined ? 1 : 0),
    estimated: bill.estimated || estimated === true,
  };
}

export function inputTokens(usage: Usage): number {
  return usage.input + usage.cacheRead + usage.cacheWrite + usage.cacheWriteHour;
}

/** The share of input that was read from the cache, from 0 to 1. */
export function cacheShare(usage: Usage): number {
  return usage.cacheRead / Math.max(1, inputTokens(usage));
}

export function formatDollars(amount: number): string {
  return `$${amount.toFixed(amount < 1 ? 4 : 2)}`;
}

/** An unknown price is never shown as zero. */
export function formatCost({ requests, cost, unpriced, estimated }: Bill): string {
  if (unpriced > 0 && unpriced === requests) return "unknown";
  return `${estimated ? "~" : ""}${formatDollars(cost)}${unpriced > 0 ? " + unknown" : ""}`;
}
