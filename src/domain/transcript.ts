import { inputTokens } from "./bill";
import { compacted } from "./compaction";
import type { AssistantEntry, Message, ResultEntry, ToolCall } from "./entries/messages";
import type { ModelEntry, UsageEntry } from "./entries/requests";
import type { PrefixEntry } from "./entries/session";
import type { Draft, Entry } from "./entry";
import { callsOf } from "./message-text";
import { messageTokens, prefixTokens } from "./tokens";

/**
 * What the model sees, folded from the log one entry at a time. A message keeps its identity for as long as its bytes
 * stay the same, so whatever is computed from one can be cached in a `WeakMap`.
 */
export class Transcript {
  prefix: PrefixEntry | undefined;
  model: ModelEntry | undefined;
  messages: Message[] = [];
  /** The text of the latest standing note under each key. */
  readonly standing = new Map<string, string>();
  /** The calls that have no result yet, by id. */
  readonly unanswered = new Map<string, ToolCall>();
  /** The results among the messages that are about a file, by its `path`, oldest first. */
  readonly resultsByPath = new Map<string, ResultEntry[]>();
  /** Our own guess at the tokens in the prefix and the messages. */
  estimate = 0;
  /** The input that the server last counted, beside our guess at it. `stale` once that is no longer how the history starts. */
  measured: { readonly reported: number; readonly estimate: number; readonly stale?: boolean } | undefined;
  /** The latest request that sent this history. */
  lastRequest: UsageEntry | undefined;
  stepsSinceCompaction = 0;

  static of(entries: readonly Entry[]): Transcript {
    const transcript = new Transcript();
    for (const entry of entries) transcript.apply(entry);
    return transcript;
  }

  apply(entry: Entry): void {
    switch (entry.type) {
      case "prefix":
        this.prefix = entry;
        this.recount();
        break;
      case "model":
        if (entry.model !== this.model?.model) this.measured = undefined;
        this.model = entry;
        break;
      case "usage":
        if (entry.cause !== "answer" || entry.task) break;
        this.lastRequest = entry;
        if (!entry.estimated) this.measured = { reported: inputTokens(entry.usage), estimate: this.estimate };
        break;
      case "compaction":
        this.messages = compacted(this.messages, entry);
        this.measured &&= { ...this.measured, stale: true };
        this.stepsSinceCompaction = 0;
        this.recount();
        break;
      case "tool_result":
        if (this.unanswered.delete(entry.callId)) this.addResult(entry);
        break;
      case "user":
      case "note":
      case "assistant":
        // Only a damaged line leaves a call open here, and no provider takes a call without its result.
        for (const call of this.unanswered.values())
          this.apply({ ...unfinished(call), seq: entry.seq, time: entry.time });
        this.add(entry);
        if (entry.type === "note" && entry.key) this.standing.set(entry.key, entry.text);
        if (entry.type === "assistant") for (const call of callsOf(entry)) this.unanswered.set(call.id, call);
        break;
      default:
    }
  }

  private add(message: Message): void {
    this.messages.push(message);
    this.count(message);
    if (message.type === "assistant") this.stepsSinceCompaction++;
  }

  /** Results are logged as they come, and sent in the order of their calls: many models see no ids, only positions. */
  private addResult(result: ResultEntry): void {
    const { messages } = this;
    this.add(result);
    const reply = messages.findLastIndex(({ type }) => type === "assistant");
    if (this.unanswered.size > 0 || messages.length - reply <= 2) return;
    const order = callsOf(messages[reply] as AssistantEntry).map(({ id }) => id);
    const results = messages.splice(reply + 1) as ResultEntry[];
    messages.push(...results.sort((a, b) => order.indexOf(a.callId) - order.indexOf(b.callId)));
  }

  private recount(): void {
    this.estimate = this.prefix ? prefixTokens(this.prefix) : 0;
    this.resultsByPath.clear();
    for (const message of this.messages) this.count(message);
  }

  private count(message: Message): void {
    this.estimate += messageTokens(message);
    if (message.type !== "tool_result" || typeof message.metadata?.path !== "string") return;
    this.resultsByPath.getOrInsertComputed(message.metadata.path, () => []).push(message);
  }
}

/** The result of a call whose end was never recorded. */
export function unfinished(call: ToolCall): Draft<ResultEntry> {
  const error = { code: "CANCELLED", message: "Interrupted before this call finished. It may have run in part." };
  return { type: "tool_result", callId: call.id, tool: call.name, summary: "", ok: false, output: "", error };
}

/** The entries that no rewind has taken back. The prefix and the choice of model are never taken back. */
export function liveEntries(entries: readonly Entry[]): Entry[] {
  let live: Entry[] = [];
  for (const entry of entries) {
    if (entry.type !== "rewind") live.push(entry);
    else live = live.filter(({ seq, type }) => seq < entry.to || type === "prefix" || type === "model");
  }
  return live;
}
