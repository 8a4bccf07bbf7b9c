import type { AssistantEntry, Part, ToolCall } from "../../domain/entries/messages";
import type { Usage } from "../../domain/entries/requests";
import { settleArguments } from "./call-arguments";

type Replay = Record<string, unknown>;

export interface OpenText {
  readonly type: "text" | "reasoning";
  text: string;
  replay?: Replay;
}

export interface OpenCall {
  readonly type: "call";
  id: string;
  name: string;
  arguments: string;
  replay?: Replay;
}

/** A reply while it streams, in no protocol's terms. */
export class Reply {
  readonly parts: (OpenText | OpenCall)[] = [];
  /** Set only by the event that ends a reply, so a stream that breaks off leaves it unset. */
  stop: AssistantEntry["stop"] | undefined;
  usage: Usage | undefined;
  /** The server opened a stream, and so probably charges for it. */
  opened = false;

  constructor(private readonly show: (type: OpenText["type"], text: string) => void) {}

  open(type: OpenText["type"]): OpenText {
    const part = { type, text: "" };
    this.parts.push(part);
    return part;
  }

  openCall(id = "", name = ""): OpenCall {
    const call: OpenCall = { type: "call", id, name, arguments: "" };
    this.parts.push(call);
    return call;
  }

  write(part: OpenText, text: unknown): void {
    if (!text || typeof text !== "string") return;
    part.text += text;
    this.show(part.type, text);
  }

  /** It holds nothing to show or to run. */
  isEmpty(): boolean {
    return !this.parts.some((part) => part.type === "call" || (part.type === "text" && part.text.trim()));
  }

  /** The parts as they are stored. `usedIds` gains the ids of the calls. */
  settle(usedIds: Set<string>): Part[] {
    return this.parts.flatMap((part): Part[] => {
      if (part.type !== "call") return part.text || part.replay ? [part] : [];
      if (this.stop === "refusal") return [];
      // A field of another type than its protocol promises would make a log line that no resume can read.
      const [given, name] = [part.id, part.name].map((field) => (typeof field === "string" ? field : "")) as [
        string,
        string,
      ];
      const id = /^[\w-]{1,40}$/.test(given) && !usedIds.has(given) ? given : newCallId();
      usedIds.add(id);
      return [{ ...part, id, name, ...(this.stop === "length" ? CUT_OFF : settleArguments(part.arguments)) }];
    });
  }
}

const CUT_OFF: Pick<ToolCall, "arguments" | "problem"> = {
  arguments: "{}",
  problem: {
    code: "OUTPUT_LIMIT",
    message: "Your reply reached the output limit, so none of its calls ran. Send the work in smaller parts.",
  },
};

function newCallId(): string {
  return `call_${crypto.randomUUID().slice(-12)}`;
}

/** For the protocols that count cached tokens as part of the input. */
export function splitUsage(total: number, counts: Omit<Usage, "input" | "cacheWriteHour">): Usage {
  return { input: Math.max(0, total - counts.cacheRead - counts.cacheWrite), cacheWriteHour: 0, ...counts };
}

/** A count from a server, which may be null or nonsense. */
export function count(value: unknown): number {
  return typeof value === "number" && value > 0 && value < 2 ** 40 ? Math.round(value) : 0;
}
