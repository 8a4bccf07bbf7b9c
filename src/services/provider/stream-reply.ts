import { brief, classify, Failure } from "./failure";
import type { Reply } from "./reply";
import { ServerEvents } from "./server-events";
import type { Wire } from "./wire";

/** Far above any model's output, framing included. */
const MAX_STREAM_BYTES = 256 * 2 ** 20;
const SAMPLE_BYTES = 4096;
/**
 * After its end, a reply can still bring usage, and only a body that is read to its end leaves the connection open for
 * the next request. Some relays never close the stream.
 */
const LINGER_MS = 1500;

/** Makes one attempt, filling `reply` as the stream arrives. Returns why it failed, if it did. */
export async function streamReply(
  wire: Wire,
  body: Uint8Array,
  reply: Reply,
  { stallMs, signal }: { readonly stallMs: number; readonly signal: AbortSignal },
): Promise<Failure | undefined> {
  const controller = new AbortController();
  let cutShort: Failure | undefined;
  const cut = (failure: Failure): void => {
    cutShort ??= failure;
    controller.abort();
  };
  signal.addEventListener("abort", () => controller.abort());
  const stall = setTimeout(() => {
    const advice = "Raise provider_stall_ms if the model is only slow.";
    cut(new Failure("broken", `No data came for ${stallMs / 1000} s`, { advice }));
  }, stallMs);

  let linger: Timer | undefined;

  let received = 0;
  const sample: Uint8Array[] = [];

  let response: Response | undefined;
  let drained = false;
  try {
    response = await wire.post(body, controller.signal);
    stall.refresh();
    reply.opened = response.headers.get("content-type")?.includes("event-stream") === true;
    const events = new ServerEvents(wire.reader(reply));
    const reader = response.body?.getReader();
    controller.signal.addEventListener("abort", () => reader?.cancel().catch(() => {}));
    while (reader && !controller.signal.aborted) {
      const { value: bytes } = await reader.read();
      drained = !bytes;
      if (!bytes) break;
      // Keep-alive comments are signs of life too.
      stall.refresh();
      if (received < SAMPLE_BYTES) sample.push(bytes);
      received += bytes.length;
      if (received > MAX_STREAM_BYTES) throw new Failure("fatal", "The reply passed 256 MB and was dropped");
      events.feed(bytes);
      if (reply.stop || events.isDone)
        linger ??= setTimeout(() => cut(new Failure("broken", "The stream stayed open")), LINGER_MS);
    }
    if (!controller.signal.aborted) events.end();
    if (reply.stop) return undefined;
    if (cutShort) return cutShort;
    if (events.count > 0) return new Failure("broken", "The stream ended before the reply did");
    return notAStream(Buffer.concat(sample).toString());
  } catch (error) {
    const failure = cutShort ?? classify(error, Date.now(), response !== undefined);
    // Once the reply has ended, only its usage can still be lost.
    return reply.stop && failure.kind === "broken" ? undefined : failure;
  } finally {
    clearTimeout(stall);
    clearTimeout(linger);
    if (!drained) controller.abort();
  }
}

/** Relays answer 200 with a web page, or with an error as plain JSON. */
function notAStream(text: string): Failure {
  const [json] = Bun.JSONL.parseChunk(text.replaceAll("\n", " ")).values;
  if (json instanceof Object && "error" in json && json.error) return classify({ error: json }, Date.now());
  const advice = "Check base_url and protocol.";
  // A whole reply in one piece is paid for, and would come the same way again.
  const kind = /"(choices|content|output)":\s*\[/.test(text) ? "fatal" : "broken";
  return new Failure(kind, `The answer is not an event stream: ${brief(text).slice(0, 120) || "(empty)"}`, {
    advice,
  });
}
