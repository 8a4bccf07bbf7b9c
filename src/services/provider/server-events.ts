import { createParser } from "eventsource-parser";
import { classify } from "./failure";

/**
 * Cuts a response's bytes into its JSON events, and throws those that report an error. The SDKs' own readers search the
 * bytes one by one, which doubles the CPU time of a stream, and one skips the unnamed events that relays send.
 */
export class ServerEvents {
  count = 0;
  /** The server has said that nothing more will come. */
  isDone = false;
  private readonly decoder = new TextDecoder();
  private readonly parser = createParser({ onEvent: ({ event, data }) => this.receive(event, data) });

  constructor(private readonly take: (event: never) => void) {}

  feed(bytes: Uint8Array): void {
    this.parser.feed(this.decoder.decode(bytes, { stream: true }));
  }

  /** Some servers leave out the empty line after their last event. */
  end(): void {
    this.parser.feed("\n\n");
  }

  private receive(name: string | undefined, data: string): void {
    this.isDone ||= data === "[DONE]";
    if (this.isDone || !data) return;
    this.count++;
    if (name === "error" && !data.startsWith("{")) throw classify({ error: data }, Date.now());
    const event: { readonly type?: unknown; readonly error?: unknown } | null = JSON.parse(data);
    if (!(event instanceof Object)) return;
    if (name === "error" || event.type === "error" || event.error)
      throw classify({ error: event.error ?? event }, Date.now());
    this.take(event as never);
  }
}
