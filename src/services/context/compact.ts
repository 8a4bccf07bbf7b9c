import { join } from "node:path";
import { Effect } from "effect";
import { compacted, countOld } from "../../domain/compaction";
import type { CompactionEntry } from "../../domain/entries/compaction";
import type { Message } from "../../domain/entries/messages";
import { headAndTail } from "../../domain/head-and-tail";
import { formatTokens, sumTokens } from "../../domain/tokens";
import { liveEntries } from "../../domain/transcript";
import type { Project } from "../project/project";
import type { Provider } from "../provider/provider";
import type { SessionLog } from "../session/session";
import { type Archive, archiveOf, saveArchive } from "./archive";
import { type Budget, sizeOf } from "./budget";
import { choosePlan, type Order } from "./choose-plan";
import { digestOf, remarksFit } from "./digest";
import { ownText, type Plan, planHiding } from "./plan";
import { breakerIsOpen, MAX_FAILURES, type Outcome, summarise } from "./summary";

interface Setting {
  readonly session: SessionLog;
  readonly provider: Provider["Service"];
  readonly project: Project["Service"];
  readonly budget: Budget;
  readonly summaries: boolean;
}

/** Cuts the history as far as the order needs, and records that in one entry. Until then, nothing has changed. */
export const runCompaction = Effect.fnUntraced(function* (setting: Setting, order: Order) {
  const { session, project, budget } = setting;
  const transcript = session.transcript();
  const messages = [...transcript.messages];
  const before = sizeOf(transcript);
  const plan = choosePlan(transcript, budget, order);
  if (!plan) return undefined;
  session.signal({ type: "activity", what: "compacting" });
  const { keepFrom, fold } = plan;
  const { digest, ...outcome } = fold ? yield* retell(setting, keepFrom, order) : { digest: undefined };

  const name = `${session.id}/history-${session.entries().length}.txt`;
  const archive = archiveOf(messages, { keepFrom, fold, moved: new Set(plan.moved.keys().map(({ seq }) => seq)) });
  const file = archive.text && saveArchive(project, name, archive) ? name : undefined;
  const path = file && project.show(join(project.projectFolder, "context", file));
  const replaced = [...plan.moved].map(([it, kept]) => ({ seq: it.seq, text: pointerTo(it, kept, archive, path) }));
  const text = digest === undefined ? undefined : standIn(digest, plan, path);
  const remaining = sumTokens(compacted(transcript.messages, { keepFrom, text, replaced, seq: -1, time: 0 }));
  // On the scale of `before`, which may be the server's own count.
  const after = Math.ceil(before * (1 - (sumTokens(transcript.messages) - remaining) / transcript.estimate));

  const entry = yield* session.append({
    type: "compaction",
    trigger: order.trigger,
    step: "summary" in outcome && outcome.summary ? "summary" : fold ? "digest" : "hide",
    keepFrom,
    text,
    ...outcome,
    replaced,
    file,
    before,
    after,
  });
  if (order.trigger !== "manual") {
    const breaker = entry.failure && breakerIsOpen(session.entries());
    const stopped = breaker ? ` After ${MAX_FAILURES} failures, no summary is asked for until /compact.` : "";
    session.signal({ type: "notice", level: entry.failure ? "warning" : "info", text: describe(entry) + stopped });
  }
  if ([...plan.moved.keys()].some(({ type }) => type !== "tool_result")) {
    const text = `Your messages and instructions no longer fit the window. Some moved to ${path ?? "the session log"}.`;
    session.signal({ type: "notice", level: "warning", text });
  }
  return entry;
});

/** The text that stands for the old messages: a digest, led by a summary when the digest would lose what was said. */
const retell = Effect.fnUntraced(function* (
  { session, provider, budget, summaries }: Setting,
  keepFrom: number,
  { trigger, focus }: Order,
): Effect.fn.Return<Outcome & { readonly digest: string }> {
  const transcript = session.transcript();
  const messages = [...transcript.messages];
  const live = liveEntries(session.entries());
  const old = live.filter(({ seq }) => seq < keepFrom);
  const earlier = live.filter((entry) => entry.type === "compaction").findLast(({ summary }) => summary);
  const unsummarised = old.filter(({ seq }) => seq >= (earlier?.keepFrom ?? 0));

  let outcome: Outcome = {};
  if (summaries && (trigger === "manual" || (!remarksFit(unsummarised, budget) && !breakerIsOpen(session.entries())))) {
    const replaced = [...planHiding(messages, keepFrom).moved.keys()].map(({ seq }) => ({ seq, text: "[hidden]" }));
    const histories = [messages, compacted(messages, { keepFrom, replaced, seq: -1, time: 0 })];
    // The server has just refused the history as it is.
    if (trigger === "overflow") histories.shift();
    outcome = yield* summarise(provider, transcript, { histories, old: countOld(messages, keepFrom), budget, focus });
  }
  const facts = digestOf(old, outcome.summary ? [] : unsummarised, budget);
  return { ...outcome, digest: [outcome.summary ?? earlier?.summary, facts].filter(Boolean).join("\n\n") };
});

function standIn(digest: string, { moved }: Plan, path: string | undefined): string {
  const folder = path?.slice(0, path.lastIndexOf("/") + 1);
  const gone = moved.values().some((kept) => kept === "nothing") ? ", with some of the user's messages," : "";
  const where = folder ? ` It is${gone} in ${folder}history-*.txt, which you can search and read.` : "";
  return `The work on the user's messages above was cut to save room.${where} Go on from where it stood.\n\n${digest}`;
}

function pointerTo(message: Message, kept: number | "nothing", { lines }: Archive, path: string | undefined): string {
  if (kept === "nothing") return "";
  const where = path ? `${path} lines ${lines.get(message)?.join("-")}` : "not saved, since the project is read-only";
  if (kept === 0) return `[hidden: ${where}]`;
  const text = ownText(message);
  if (text.length <= kept) return `${text}\n[the rest: ${where}]`;
  const { head, tail } = headAndTail(text, { head: Math.ceil(kept / 2), tail: Math.floor(kept / 2) });
  return `${head}\n[cut to fit the window; the whole: ${where}]\n${tail}`;
}

const STEPS = { hide: "hid tool output", digest: "made a digest", summary: "made a summary" };

export function describe({ trigger, step, before, after, failure }: CompactionEntry): string {
  if (trigger === "signature") return "The server refused the signatures of earlier reasoning, so they are left out.";
  const why = trigger === "price" ? " to lower the cost" : trigger === "manual" ? "" : " to fit the window";
  const done = `Compacted${why}: ${STEPS[step]}, ${formatTokens(before)} to ${formatTokens(after)} tokens.`;
  return failure ? `${done} The summary failed. ${failure}` : done;
}
