import { countOld } from "../../domain/compaction";
import type { Model } from "../../domain/model";
import { messageTokens, sumTokens } from "../../domain/tokens";
import type { Transcript } from "../../domain/transcript";
import { cacheLifetime, type Rates, ratesOf } from "../provider/pricing";
import { type Budget, LEAST_PRICE_GAIN, sizeOf } from "./budget";
import { remarksFit, summaryTokens } from "./digest";
import { boundary, planFolding, planHiding } from "./plan";

/** The share of hidden results that the model is expected to read again, and what it writes to ask for one. */
const REREAD = { share: 0.15, output: 200 };

/** One way to cut, in tokens. */
export interface Cut {
  readonly size: number;
  readonly removed: number;
  /** The tool results that leave whole, and their size. */
  readonly results: number;
  readonly resultTokens: number;
  /** What a model would have to write. */
  readonly summary: number;
  /** The next request pays in full whether or not anything is cut. */
  readonly cold: boolean;
  /** The steps since the last compaction. */
  readonly steps: number;
}

/** The sum, in USD. The cut pays when `net` is above zero. */
export interface Weighing extends Cut {
  readonly stepsAhead: number;
  readonly saved: number;
  readonly recache: number;
  readonly rereads: number;
  readonly summarising: number;
  readonly net: number;
}

function weigh(cut: Cut, rates: Rates): Weighing {
  const { size, removed, cold, steps } = cut;
  const kept = size - removed;
  // A session tends to go on for as long as it has run. Counting half of that also spaces the cuts best: each comes
  // when carrying the old output has cost as much as dropping it does.
  const stepsAhead = Math.max(1, Math.floor(steps / 2));
  const first = cold ? rates.cacheWrite : rates.cacheRead;
  const saved = removed * (first + (stepsAhead - 1) * rates.cacheRead);
  const recache = cold ? 0 : kept * (rates.cacheWrite - rates.cacheRead);
  const perReread = kept * rates.cacheRead + REREAD.output * rates.output;
  const rereads = REREAD.share * (cut.resultTokens * rates.cacheWrite + cut.results * perReread);
  const summarising = cut.summary > 0 ? size * first + cut.summary * rates.output : 0;
  return { ...cut, stepsAhead, saved, recache, rereads, summarising, net: saved - recache - rereads - summarising };
}

/** The better of hiding and folding. Nothing, when the price is unknown or there is too little to cut. */
export function bestCut(
  transcript: Transcript,
  model: Model,
  budget: Budget,
  now: number,
  summaries: boolean,
): (Weighing & { readonly fold: boolean }) | undefined {
  const { messages, lastRequest: last, stepsSinceCompaction: steps } = transcript;
  const size = sizeOf(transcript);
  const rates = ratesOf(model, size, now);
  if (!rates) return undefined;
  const cold =
    last?.model !== model.model || last.provider !== model.provider || now - last.time > cacheLifetime(model);
  const keepFrom = boundary(messages, budget.recent);
  const hiding = planHiding(messages, keepFrom);
  const results = [...hiding.moved.keys()];
  const scale = size / transcript.estimate;
  const resultTokens = results.reduce((sum, result) => sum + messageTokens(result), 0) * scale;
  const all = sumTokens(messages);
  const needsSummary = summaries && !remarksFit(messages.slice(0, countOld(messages, keepFrom)), budget);
  const summary = needsSummary ? summaryTokens(budget) : 0;

  const ways = [
    { fold: false, removed: all - hiding.tokens, summary: 0 },
    { fold: true, removed: all - planFolding(messages, keepFrom).tokens - budget.digest - summary, summary },
  ];
  // Folding loses more, so it must remove a good deal more.
  const [hide, fold] = ways.map((way, at) => {
    if (way.removed - (at > 0 ? ways[0]!.removed : 0) < LEAST_PRICE_GAIN) return undefined;
    const cut = { size, cold, steps, results: results.length, resultTokens, summary: way.summary };
    return { fold: way.fold, ...weigh({ ...cut, removed: Math.round(way.removed * scale) }, rates) };
  });
  return fold && (!hide || fold.net > hide.net) ? fold : hide;
}
