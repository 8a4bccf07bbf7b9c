import { inputTokens } from "../../domain/bill";
import type { Usage } from "../../domain/entries/requests";
import type { Model } from "../../domain/model";
import { isDeepSeek } from "./model-data";
import data from "./models.json";

/** USD for one token of each kind. */
export type Rates = Readonly<Record<Exclude<keyof Usage, "reasoning">, number>>;

/** The rates of a request with this much input, sent at this time. */
export function ratesOf({ prices, offPeak, surcharge }: Model, input: number, time: number): Rates | undefined {
  if (!prices) return undefined;
  const scale = (offPeak === undefined || isPeak(new Date(time)) ? 1 : offPeak) / 1e6;
  const extra = surcharge && input > surcharge.above ? surcharge : { input: 1, output: 1 };
  const inputScale = scale * extra.input;
  return {
    input: prices.input * inputScale,
    cacheRead: (prices.cacheRead ?? prices.input) * inputScale,
    cacheWrite: (prices.cacheWrite ?? prices.input) * inputScale,
    cacheWriteHour: 2 * prices.input * inputScale,
    output: prices.output * scale * extra.output,
  };
}

export function costOf(model: Model, usage: Usage, time: number): number | undefined {
  const rates = ratesOf(model, inputTokens(usage), time);
  return (
    rates &&
    usage.input * rates.input +
      usage.cacheRead * rates.cacheRead +
      usage.cacheWrite * rates.cacheWrite +
      usage.cacheWriteHour * rates.cacheWriteHour +
      usage.output * rates.output
  );
}

/** How long an unused cache entry lasts, in milliseconds. Only Anthropic states it exactly; the others lean long. */
export function cacheLifetime(model: Model): number {
  const minutes = isDeepSeek(model) ? 12 * 60 : /claude/i.test(model.model) ? 5 : 60;
  return minutes * 60_000;
}

/** Peak hours lie within one Chinese day, so the UTC date is the Chinese one. */
function isPeak(date: Date): boolean {
  const { hoursUtc, holidays } = data.peak;
  const weekday = date.getUTCDay() % 6 !== 0;
  return weekday && hoursUtc.includes(date.getUTCHours()) && !holidays.includes(date.toISOString().slice(0, 10));
}
