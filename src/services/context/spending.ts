import { addToBill, type Bill, EMPTY_BILL, inputTokens } from "../../domain/bill";
import type { ResultEntry } from "../../domain/entries/messages";
import type { UsageEntry } from "../../domain/entries/requests";
import type { Entry } from "../../domain/entry";
import type { Model } from "../../domain/model";
import { oneLine } from "../../domain/plain-text";
import { messageTokens } from "../../domain/tokens";
import { cacheLifetime, ratesOf } from "../provider/pricing";

/** Caches work in blocks, and store nothing this small. */
const LEAST_MISS = 1024;
const LEAST_DEAR = 100;
const CAUSES = { answer: "answers", summary: "summaries", memory: "memory", probe: "checks" };

export interface Line {
  readonly label: string;
  readonly bill: Bill;
}

export function billsBy(requests: Iterable<UsageEntry>, labelOf: (request: UsageEntry) => string): Line[] {
  const bills = new Map<string, Bill>();
  for (const request of requests) {
    const label = labelOf(request);
    bills.set(label, addToBill(bills.get(label) ?? EMPTY_BILL, request));
  }
  return [...bills].map(([label, bill]) => ({ label, bill }));
}

export function billsByCause(entries: readonly Entry[]): Line[] {
  const requests = entries.filter((entry) => entry.type === "usage");
  return billsBy(requests, ({ task, cause }) => (task ? "sub-agents" : CAUSES[cause]));
}

/** What comes between two turns, such as `/compact`, counts for the earlier one. */
export function billsByTurn(entries: readonly Entry[]): Line[] {
  const turns = new Map<UsageEntry, string>();
  let [number, label, running] = [0, "(before any turn)", false];
  for (const entry of entries) {
    if (entry.type === "user" && !running) [label, running] = [`${++number}. ${oneLine(entry.text, 32)}`, true];
    else if (entry.type === "turn_end") running = false;
    else if (entry.type === "usage") turns.set(entry, label);
  }
  return billsBy(turns.keys(), (request) => turns.get(request) ?? "");
}

/** The model that a request went to. */
type ModelOf = (request: UsageEntry) => Model;

export interface DearResult {
  readonly call: string;
  readonly tokens: number;
  /** How many requests carried it. */
  readonly requests: number;
  readonly cost?: number;
}

/** A result is paid for in full once, and from the cache in each later request until it is hidden. */
export function dearestResults(entries: readonly Entry[], modelOf: ModelOf, most: number): DearResult[] {
  /** Each result in the context, with the number of the first request that carried it. */
  const carried = new Map<ResultEntry, number>();
  /** For each request, what one new token cost, and what a cached one has cost in all requests so far. NaN is unknown. */
  const sent: { readonly first: number; readonly cachedSoFar: number }[] = [];
  const results: DearResult[] = [];
  const drop = (which: (seq: number) => boolean): void => {
    for (const [result, since] of carried) {
      if (!which(result.seq)) continue;
      carried.delete(result);
      const [start, end] = [sent[since], sent.at(-1)];
      if (!start || !end) continue;
      const tokens = messageTokens(result);
      const cost = tokens * (start.first + end.cachedSoFar - start.cachedSoFar);
      const call = oneLine(`${result.tool} ${result.summary}`, 50);
      results.push({ call, tokens, requests: sent.length - since, cost: Number.isNaN(cost) ? undefined : cost });
    }
  };
  for (const entry of entries) {
    if (entry.type === "tool_result" && messageTokens(entry) >= LEAST_DEAR) carried.set(entry, sent.length);
    else if (entry.type === "rewind") drop((seq) => seq >= entry.to);
    else if (entry.type === "compaction") {
      const replaced = new Set(entry.replaced.map(({ seq }) => seq));
      drop((seq) => replaced.has(seq) || (entry.text !== undefined && seq < entry.keepFrom));
    } else if (entry.type === "usage" && !entry.task) {
      const rates = ratesOf(modelOf(entry), inputTokens(entry.usage), entry.time);
      const cachedSoFar = (sent.at(-1)?.cachedSoFar ?? 0) + (rates?.cacheRead ?? 0);
      sent.push({ first: rates?.cacheWrite ?? Number.NaN, cachedSoFar });
    }
  }
  drop(() => true);
  const dearer = (a: DearResult, b: DearResult): number =>
    (b.cost ?? 0) - (a.cost ?? 0) || b.tokens * b.requests - a.tokens * a.requests;
  return results.sort(dearer).slice(0, most);
}

export interface CacheMiss {
  /** Counted over the whole bill, from 1. */
  readonly request: number;
  /** Sent before, and paid for in full again. */
  readonly tokens: number;
  readonly reason: string;
}

export function cacheMisses(entries: readonly Entry[], modelOf: ModelOf): CacheMiss[] {
  const misses: CacheMiss[] = [];
  let request = 0;
  let previous: UsageEntry | undefined;
  let change: string | undefined;
  for (const entry of entries) {
    if (entry.type === "compaction") change = `compaction (${entry.trigger})`;
    else if (entry.type === "rewind") change ??= "rewind";
    else if (entry.type === "model") change ??= "the effort changed";
    if (entry.type !== "usage") continue;
    request++;
    if (entry.task || entry.estimated) continue;
    const tokens = previous && Math.min(inputTokens(previous.usage), inputTokens(entry.usage)) - entry.usage.cacheRead;
    if (previous && tokens && tokens > Math.max(LEAST_MISS, inputTokens(previous.usage) / 50)) {
      const idle = entry.time - previous.time;
      const switched = previous.model !== entry.model || previous.provider !== entry.provider;
      const expired =
        idle > cacheLifetime(modelOf(entry)) && `the cache expired in ${Math.round(idle / 60_000)} idle minutes`;
      const reason = switched
        ? `switch to ${entry.model}`
        : (change ?? (expired || "the provider lost an unchanged prefix"));
      misses.push({ request, tokens, reason });
    }
    if (entry.cause === "answer") [previous, change] = [entry, undefined];
  }
  return misses;
}
