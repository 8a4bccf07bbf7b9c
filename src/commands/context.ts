import { Effect } from "effect";
import { SYSTEM_PROMPT } from "../agent/system-prompt";
import { formatDollars } from "../domain/bill";
import { isStandIn } from "../domain/compaction";
import type { Display } from "../domain/display";
import type { Message } from "../domain/entries/messages";
import { estimateTokens, formatTokens, messageTokens, prefixTokens } from "../domain/tokens";
import { Transcript } from "../domain/transcript";
import { Config } from "../services/config/config";
import { sizeOf } from "../services/context/budget";
import { describe } from "../services/context/compact";
import { Context } from "../services/context/context";
import { bestCut, type Weighing } from "../services/context/price-rule";
import { breakerIsOpen } from "../services/context/summary";
import { Provider } from "../services/provider/provider";
import { Session } from "../services/session/session";
import { ToolRegistry } from "../services/tool-registry/tool-registry";
import { defineCommand, says } from "./command";

export const compact = defineCommand({
  name: "compact",
  usage: "[FOCUS]",
  summary: "Replace older history with a summary",
  details: "Your own messages stay word for word. FOCUS tells the summary what matters most.",
  needsIdle: true,
  run: Effect.fnUntraced(function* (focus) {
    const entry = yield* (yield* Context).compact(focus);
    if (!entry) return says("There is nothing to compact yet.");
    const { step, before, after, failure } = entry;
    return { ...says(describe(entry)), data: { step, before, after, failure } };
  }),
});

export const context = defineCommand({
  name: "context",
  aliases: ["ctx"],
  summary: "Show what fills the window, and whether a cut would pay",
  run: Effect.fnUntraced(function* () {
    const session = yield* Session;
    const model = (yield* Provider).model();
    const summaries = (yield* Config).settings.context.summary;
    const transcript = session.transcript().prefix ? session.transcript() : yield* firstRequest;
    const [size, budget] = [sizeOf(transcript), (yield* Context).budget()];
    const shares = categories(transcript, size);
    const cut = bestCut(transcript, model, budget, Date.now(), summaries);
    const compactions = session.entries().filter(({ type }) => type === "compaction").length;
    const breakerOpen = breakerIsOpen(session.entries());
    const counted = transcript.measured && !transcript.measured.stale;

    const fields: (readonly [string, string])[] = [
      ["Next request", `${formatTokens(size)} tokens, ${counted ? "from the server's last count" : "estimated"}`],
      ...(session.transcript().prefix ? [] : [["Still to come", "your message, instructions and notes"] as const]),
      ["Window", `${formatTokens(budget.window)}${model.windowAssumed ? " (assumed)" : ""}`],
      ["Compacts at", `${formatTokens(budget.limit)} tokens (compactions so far: ${compactions})`],
      ["Summaries", !summaries ? "off" : breakerOpen ? "stopped after three failures; /compact tries again" : "on"],
    ];
    const noCut = model.prices
      ? "There is too little old output for a cut to pay."
      : "The price is unknown, so history is cut only to fit.";
    const blocks: Display[] = [
      {
        kind: "grid",
        total: budget.window,
        shares: [...shares, { label: "Kept for the reply", amount: budget.window - budget.limit }],
      },
      { kind: "fields", fields },
      ...(cut ? sumOf(cut) : [{ kind: "text", tone: "dim", text: noCut } as const]),
    ];
    const data = { size, window: budget.window, limit: budget.limit, shares, compactions, breakerOpen, cut };
    return { panel: { title: `Context of ${model.model}`, blocks }, data };
  }),
});

/** How a conversation would start now. Nothing is recorded, since the tools may still change. */
const firstRequest = Effect.gen(function* () {
  const tools = yield* (yield* ToolRegistry).declare;
  return Transcript.of([{ type: "prefix", system: SYSTEM_PROMPT, tools, seq: 0, time: 0 }]);
});

/** Our guesses, scaled to add up to `size`. */
function categories({ prefix, messages, estimate }: Transcript, size: number): { label: string; amount: number }[] {
  const system = estimateTokens(prefix?.system ?? "");
  const amounts = new Map([
    ["System prompt", system],
    ["Tool definitions", prefix ? prefixTokens(prefix) - system : 0],
  ]);
  const add = (label: string, tokens: number): unknown => amounts.set(label, (amounts.get(label) ?? 0) + tokens);
  for (const message of messages) {
    const parts = message.type === "assistant" ? message.parts : [];
    const reasoning = parts.reduce((sum, part) => sum + (part.type === "reasoning" ? estimateTokens(part.text) : 0), 0);
    add(labelOf(message), messageTokens(message) - reasoning);
    if (reasoning > 0) add("Reasoning", reasoning);
  }
  return [...amounts].flatMap(([label, tokens]) =>
    tokens > 0 ? [{ label, amount: Math.round((tokens * size) / estimate) }] : [],
  );
}

function labelOf(message: Message): string {
  if (message.type === "note") return isStandIn(message) ? "Summary" : "Instructions and notes";
  return { user: "Your messages", assistant: "Replies and calls", tool_result: "Tool results" }[message.type];
}

function sumOf(cut: Weighing): Display[] {
  const rows = [
    [
      `Not sending ${formatTokens(cut.removed)} tokens for ${cut.stepsAhead} more steps`,
      `+${formatDollars(cut.saved)}`,
    ],
    [
      cut.cold
        ? "Caching the rest again (the cache is cold anyway)"
        : `Caching the other ${formatTokens(cut.size - cut.removed)} again`,
      `-${formatDollars(cut.recache)}`,
    ],
    ["Reading some of it again", `-${formatDollars(cut.rereads)}`],
    ...(cut.summary > 0 ? [["A summary", `-${formatDollars(cut.summarising)}`]] : []),
    [
      cut.net > 0 ? "It pays, and comes with the next request" : "It does not pay yet",
      `${cut.net > 0 ? "+" : "-"}${formatDollars(Math.abs(cut.net))}`,
    ],
  ];
  return [{ kind: "table", columns: ["A cut now", "USD"], rows }];
}
