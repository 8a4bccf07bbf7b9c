import type { Diff } from "../../../domain/diff";
import type { Display, Panel } from "../../../domain/display";
import type { ResultEntry } from "../../../domain/entries/messages";
import type { TurnEndEntry } from "../../../domain/entries/session";
import type { Entry, EntryOf } from "../../../domain/entry";
import type { AgentEvent, Signal } from "../../../domain/event";
import { answerText } from "../../../domain/message-text";
import { type Piece, Reply } from "./reply";

export interface CallStep {
  readonly kind: "call";
  readonly callId: string;
  readonly tool: string;
  readonly summary: string;
  readonly tail?: string;
  readonly result?: ResultEntry;
}

/** What a turn did besides replying. */
export type Step = CallStep | { readonly kind: "reasoning"; readonly text: string };

/** Something that is finished, and so belongs to the scrollback. */
export type Block =
  | { readonly kind: "banner"; readonly caption: string }
  | { readonly kind: "user"; readonly text: string }
  | ({ readonly kind: "reply" } & Piece)
  | { readonly kind: "edit"; readonly diff: Diff }
  | { readonly kind: "panel"; readonly panel: Panel }
  | { readonly kind: "trace"; readonly steps: readonly Step[] }
  | { readonly kind: "notice"; readonly level: "info" | "warning" | "error"; readonly text: string }
  /** What was said earlier, of which about the last `rows` are drawn. */
  | { readonly kind: "history"; readonly blocks: readonly Block[]; readonly rows: number };

export type Output = Block | { readonly kind: "new page" } | { readonly kind: "void reply" };

type Activity = Extract<Signal, { type: "activity" }>["what"] | "writing" | "working";

/** The events so far, folded into finished blocks and what is still going on. */
export class Conversation {
  /** What is still to be printed. The painter takes from its front. */
  readonly output: Output[] = [];
  /** Absent between turns. */
  activity: Activity | undefined;
  retrying: string | undefined;
  reply = new Reply();
  reasoning = "";
  shellTail = "";
  /** Of the running turn, or of the last one until the next message. */
  steps: Step[] = [];
  todo: Extract<Display, { kind: "todo" }> | undefined;
  /** What each running sub-agent did last. */
  readonly agents = new Map<string, string>();
  /** Whether the user has said anything. */
  isUsed = false;
  readonly uses = new Map<string, number>();
  private turn: { readonly start: number; readonly end?: number } | undefined;

  /** The length of the running turn, or of the last one. */
  elapsed(now: number): number | undefined {
    return this.turn && (this.turn.end ?? now) - this.turn.start;
  }

  add(block: Block): void {
    if (block.kind === "user") this.foldSteps();
    this.output.push(block);
  }

  /** Moves the last turn's summary to the scrollback, where it can no longer be opened. */
  foldSteps(): void {
    if (this.activity) return;
    if (this.steps.length > 0) this.output.push({ kind: "trace", steps: this.steps });
    this.steps = [];
  }

  newPage(): void {
    this.output.push({ kind: "new page" });
  }

  /** Forgets the conversation so far, and shows the end of this one. */
  replace(entries: readonly Entry[], rows: number): void {
    this.steps = [];
    this.turn = this.todo = undefined;
    this.isUsed = false;
    this.uses.clear();
    this.agents.clear();
    const start = this.output.length;
    for (const entry of entries) this.apply(entry, 0);
    const blocks = this.output.splice(start).filter((one) => one.kind !== "new page" && one.kind !== "void reply");
    this.output.push({ kind: "history", blocks, rows });
  }

  apply(event: AgentEvent, now: number): void {
    if (event.type === "notice") return this.add({ kind: "notice", level: event.level, text: event.text });
    if (event.from) return this.applyFromAgent(event.from, event);
    switch (event.type) {
      case "turn_start":
        this.foldSteps();
        this.turn = { start: now };
        this.activity = "requesting";
        return;
      case "activity":
        if (this.activity) this.activity = event.what;
        this.retrying = undefined;
        return;
      case "user":
        this.isUsed = true;
        return this.add({ kind: "user", text: event.text });
      case "reasoning_delta":
        this.retrying = undefined;
        this.reasoning += event.text;
        return;
      case "text_delta":
        this.activity = "writing";
        this.retrying = undefined;
        this.reasoning = "";
        return this.addPieces(this.reply.push(event.text));
      case "retry":
        this.retrying = `Retrying in ${Math.ceil(event.waitMs / 1000)} s: ${event.reason}`;
        return this.voidReply();
      case "assistant":
        return this.finishReply(event);
      case "tool_start":
        this.activity = "working";
        return this.updateCall(event.callId, () => ({ ...event, kind: "call" }));
      case "tool_progress":
        return this.updateCall(event.callId, (call) => call && { ...call, tail: event.tail });
      case "shell_progress":
        this.shellTail = event.tail;
        return;
      case "tool_result":
        return this.finishCall(event);
      case "panel":
        return this.add({ kind: "panel", panel: event.panel });
      case "turn_end":
        return this.finishTurn(event, now);
      default:
    }
  }

  private applyFromAgent(id: string, event: AgentEvent): void {
    if (event.type === "turn_start") this.agents.set(id, "");
    if (event.type === "tool_start") this.agents.set(id, `${event.tool}(${event.summary})`);
    if (event.type === "turn_end") this.agents.delete(id);
  }

  private addPieces(pieces: readonly Piece[]): void {
    for (const piece of pieces) this.output.push({ kind: "reply", ...piece });
  }

  private closeReply(): void {
    this.addPieces(this.reply.end());
    [this.reply, this.reasoning] = [new Reply(), ""];
  }

  private voidReply(): void {
    if (!this.reply.open().opens) this.output.push({ kind: "void reply" });
    [this.reply, this.reasoning] = [new Reply(), ""];
  }

  private finishReply(entry: EntryOf<"assistant">): void {
    if (!this.reply.begun) this.addPieces(this.reply.push(answerText(entry)));
    this.closeReply();
    for (const part of entry.parts) {
      if (part.type === "reasoning" && part.text.trim()) this.steps.push({ kind: "reasoning", text: part.text });
    }
  }

  private updateCall(id: string, change: (call: CallStep | undefined) => CallStep | undefined): void {
    const at = this.steps.findLastIndex((step) => step.kind === "call" && step.callId === id);
    const known = this.steps[at];
    const call = change(known?.kind === "call" ? known : undefined);
    if (call) this.steps[at < 0 ? this.steps.length : at] = call;
  }

  private finishCall(result: ResultEntry): void {
    const { callId, tool, summary, display } = result;
    this.updateCall(callId, (call) => ({
      kind: "call",
      callId,
      tool,
      summary: summary || (call?.summary ?? ""),
      result,
    }));
    this.uses.set(tool, (this.uses.get(tool) ?? 0) + 1);
    if (display?.kind === "diff") this.add({ kind: "edit", diff: display });
    if (display?.kind === "todo") this.todo = display;
  }

  private finishTurn({ reason, message }: TurnEndEntry, now: number): void {
    this.closeReply();
    if (this.todo?.items.length) this.add({ kind: "panel", panel: { title: "To do", blocks: [this.todo] } });
    if (reason === "interrupted") this.add({ kind: "notice", level: "info", text: "Interrupted." });
    else if (reason !== "completed") this.add({ kind: "notice", level: "error", text: message ?? reason });
    this.turn = this.turn && { start: this.turn.start, end: now };
    this.activity = this.retrying = this.todo = undefined;
  }
}
