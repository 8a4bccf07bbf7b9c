import type { Bill } from "../domain/bill";
import type { AssistantEntry, ResultEntry } from "../domain/entries/messages";
import { callsOf } from "../domain/message-text";
import type { Stop } from "../services/lifecycle/lifecycle";

export interface Limits {
  readonly steps?: number;
  /** In USD, for the whole session. */
  readonly cost?: number;
}

const MAX_ERRORS_IN_A_ROW = 5;
const REPEATS_BEFORE_ADVICE = 3;
const REPEATS_BEFORE_STOP = 5;
const MAX_CUT_REPLIES = 3;

/** `advice` is a note for the model, which then goes on. */
export type Verdict = { readonly stop: Stop } | { readonly advice: string } | "done" | "go on";

/** When one turn must end, judged from its steps alone. */
export class StopRules {
  steps = 0;
  private errors = 0;
  private cutReplies = 0;
  /** Steps seen in this turn, and how often each has come since the last new one. */
  private readonly seen = new Set<number | bigint>();
  private readonly repeats = new Map<number | bigint, number>();

  constructor(private readonly limits: Limits) {}

  beforeStep(bill: Bill): Stop | undefined {
    const { steps, cost } = this.limits;
    if (steps !== undefined && this.steps >= steps) {
      return { reason: "max_steps", message: `Stopped at the limit of ${steps} steps.` };
    }
    if (cost === undefined) return undefined;
    if (bill.unpriced > 0) {
      const message = "Stopped: a cost limit is set, but the model's price is unknown. Give the provider its prices.";
      return { reason: "max_cost", message };
    }
    return bill.cost >= cost ? { reason: "max_cost", message: `Stopped at the cost limit of $${cost}.` } : undefined;
  }

  afterStep(reply: AssistantEntry, results: readonly ResultEntry[]): Verdict {
    this.steps++;
    if (reply.stop === "refusal") return { stop: { reason: "refused", message: "The model declined to answer." } };
    this.cutReplies = reply.stop === "length" ? this.cutReplies + 1 : 0;
    if (this.cutReplies >= MAX_CUT_REPLIES) {
      const message = `Stopped: ${MAX_CUT_REPLIES} replies in a row hit the output limit. Ask for smaller pieces.`;
      return { stop: { reason: "output_limit", message } };
    }
    if (results.length > 0) return this.judgeErrors(results) ?? this.judgeRepeats(reply, results);
    if (reply.stop === "length") return { advice: "Your reply hit the output limit. Go on from where it was cut." };
    return reply.stop === "pause" ? "go on" : "done";
  }

  private judgeErrors(results: readonly ResultEntry[]): Verdict | undefined {
    // One step of many failing calls is no reason to stop before the model has seen any of the errors.
    const warned = this.errors > 0;
    const lastGood = results.findLastIndex(({ error }) => !error);
    this.errors = lastGood < 0 ? this.errors + results.length : results.length - 1 - lastGood;
    if (!warned || lastGood >= 0 || this.errors <= MAX_ERRORS_IN_A_ROW) return undefined;
    const last = results.at(-1)?.error;
    const message = `Stopped after ${this.errors} tool errors in a row. The last: ${last?.code}: ${last?.message}`;
    return { stop: { reason: "tool_errors", message } };
  }

  private judgeRepeats(reply: AssistantEntry, results: readonly ResultEntry[]): Verdict {
    if (results.some(({ metadata }) => metadata?.waiting === true)) return "go on";
    const calls = callsOf(reply).map((call) => call.name + call.arguments);
    const step = Bun.hash([...calls, ...results.map(({ output, error }) => output + error?.message)].join("\0"));
    if (!this.seen.has(step)) this.repeats.clear();
    this.seen.add(step);
    const count = (this.repeats.get(step) ?? 0) + 1;
    this.repeats.set(step, count);
    if (count >= REPEATS_BEFORE_STOP) {
      const message = `Stopped: the model kept calling ${results[0]?.tool} and getting the same result.`;
      return { stop: { reason: "repeated_calls", message } };
    }
    if (count !== REPEATS_BEFORE_ADVICE) return "go on";
    return { advice: `The same call gave the same result ${count} times. Try something else, or say what blocks you.` };
  }
}
