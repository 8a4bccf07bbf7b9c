import { countOld } from "../../domain/compaction";
import type { CompactionEntry } from "../../domain/entries/compaction";
import type { Message, Part } from "../../domain/entries/messages";
import { sumTokens } from "../../domain/tokens";
import type { Transcript } from "../../domain/transcript";
import { type Budget, densityOf, sizeOf } from "./budget";
import { boundary, endOf, type Plan, planFolding, planHiding, squeeze } from "./plan";

export interface Order {
  readonly trigger: CompactionEntry["trigger"];
  /** Left out, old messages are folded only if hiding frees too little. */
  readonly fold?: boolean;
  readonly focus?: string;
}

/** Shares of the limit: what a compaction aims for, and the most that it may leave. */
const AIM = 0.5;
const MOST = 0.85;
/** Below this, a digest would be longer than what it replaces. */
const LEAST_GAIN = 200;

/** The mildest cut that meets the order. Nothing, when there is too little to gain. */
export function choosePlan(transcript: Transcript, budget: Budget, { trigger, fold }: Order): Plan | undefined {
  const { messages, estimate } = transcript;
  const now = sumTokens(messages);
  // No signature outlives a compaction, so one that cuts nothing is enough.
  if (trigger === "signature") return messages.some(hasSignedReasoning) ? planHiding(messages, 0) : undefined;
  const fixed = estimate - now;
  // Plans count in our own guesses. An overflow shows that these were low, by an amount that we do not know.
  const limit = Math.min(budget.limit / densityOf(transcript), trigger === "overflow" ? estimate * 0.75 : Infinity);
  const aim = Math.min(limit * AIM, (estimate * budget.limit * AIM) / sizeOf(transcript)) - fixed;
  const room = limit * MOST - fixed;
  const keepFrom = boundary(messages, trigger === "price" ? budget.recent : Math.min(budget.recent, now / 4));

  const hiding = planHiding(messages, keepFrom);
  if (fold === false || (!fold && hiding.tokens <= aim)) return hiding;
  let plan = planFolding(messages, keepFrom);
  if (hiding.tokens - plan.tokens < LEAST_GAIN && (!fold || now - plan.tokens < LEAST_GAIN) && plan.tokens <= room) {
    plan = hiding;
  }
  // A digest is never longer than what it replaces, but for its frame.
  const space = plan.fold ? room - Math.min(2 * budget.digest, now - plan.tokens + LEAST_GAIN) : room;
  if (plan.tokens > space) {
    // A reply cannot be shortened, so one that is too large by itself is folded with the rest.
    const replies = sumTokens(messages.slice(countOld(messages, keepFrom)).filter(({ type }) => type === "assistant"));
    plan = squeeze(messages, replies > space / 2 ? planFolding(messages, endOf(messages)) : plan, space);
  }
  return now - plan.tokens >= LEAST_GAIN ? plan : undefined;
}

function hasSignedReasoning(message: Message): boolean {
  const signed = (part: Part): boolean =>
    part.type === "reasoning" && Object.keys(part.replay ?? {}).some((key) => key !== "field");
  return message.type === "assistant" && message.parts.some(signed);
}
