import type { Message } from "../../domain/entries/messages";
import { toJson } from "./encoding";

/** A request as a protocol lays it out: its fields, and under `key` an array. Items are JSON text, each after a comma. */
export interface Layout {
  readonly fields: object;
  readonly key: string;
  /** The items that come before those of the messages. */
  readonly lead?: string;
  /** The items of one message. Before `lastExchange`, they do not change when messages are added. */
  itemsAt(at: number): string;
}

/** The position of the message that the latest reply answered. */
export function lastExchange(messages: readonly Message[]): number {
  return messages.findLastIndex(({ type }) => type === "assistant") - 1;
}

/** The bytes of the latest request. The next one mostly extends them, so a step costs what it adds. */
export class Body {
  private bytes = Buffer.alloc(0);
  /** What need not be written again: the first `count` of these messages, which end at the byte `end`. */
  private kept: { messages: readonly Message[]; lead: string; count: number; end: number } | undefined;

  /** The same array of messages must only have grown since the last call. The result holds until the next one. */
  render({ fields, key, lead = "", itemsAt }: Layout, messages: readonly Message[]): Uint8Array {
    const head = `{"${key}":[`;
    const add = (at: number, text: string): number => this.write(at, at === head.length ? text.slice(1) : text);
    let { count: at, end } =
      this.kept?.messages === messages && this.kept.lead === lead
        ? this.kept
        : { count: 0, end: add(this.write(0, head), lead) };
    for (const settled = lastExchange(messages); at < settled; at++) end = add(end, itemsAt(at));
    this.kept = { messages, lead, count: at, end };
    for (; at < messages.length; at++) end = add(end, itemsAt(at));
    // The fields come last, since the output allowance changes with every step.
    end = this.write(end, `],${toJson(fields).slice(1)}`);
    return this.bytes.subarray(0, end);
  }

  private write(at: number, text: string): number {
    const most = at + 3 * text.length;
    if (most > this.bytes.length) {
      // Pages that are never written cost nothing, and each outgrown buffer costs its size until it is collected.
      const larger = Buffer.allocUnsafeSlow(Math.max(most * 4, 2 ** 20));
      this.bytes.copy(larger, 0, 0, at);
      this.bytes = larger;
    }
    return at + this.bytes.write(text, at);
  }
}
