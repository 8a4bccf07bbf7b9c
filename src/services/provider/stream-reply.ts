import { brief, classify, Failure } from "./failure";
import type { Reply } from "./reply";
import type { Wire } from "./wire";

/** Far above any model's output, framing included. */
const MAX_STREAM_BYTES = 256 * 2 ** 20;
const SAMPLE_BYTES = 4096;
/** After its end, a reply can still bring usage. Some relays then never close the stream. */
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
  // Keep-alive comments are signs of life, and the SDKs drop them, so the bytes are watched.
  const watch = new TransformStream<Uint8Array, Uint8Array>({
    transform(chunk, out) {
      stall.refresh();
      if (received < SAMPLE_BYTES) sample.push(chunk);
      received += chunk.length;
      if (received > MAX_STREAM_BYTES) cut(new Failure("fatal", "The reply passed 256 MB and was dropped"));
      else out.enqueue(chunk);
    },
  });

  let response: Response | undefined;
  try {
    response = await wire.transport.post(body, controller.signal);
    stall.refresh();
    reply.opened = response.headers.get("content-type")?.includes("event-stream") === true;
    const read = wire.reader(reply);
    let events = 0;
    for await (const event of wire.transport.events(new Response(response.body?.pipeThrough(watch)), controller)) {
      if (signal.aborted) break;
      events++;
      if (event instanceof Object) read(event as never);
      if (reply.stop) linger ??= setTimeout(() => cut(new Failure("broken", "The stream stayed open")), LINGER_MS);
    }
    if (reply.stop) return undefined;
    if (cutShort) return cutShort;
    if (events > 0) return new Failure("broken", "The stream ended before the reply did");
    return notAStream(Buffer.concat(sample).toString());
  } catch (error) {
    const failure = cutShort ?? classify(error, Date.now(), response !== undefined);
    // Once the reply has ended, only its usage can still be lost.
    return reply.stop && failure.kind === "broken" ? undefined : failure;
  } finally {
    clearTimeout(stall);
    clearTimeout(linger);
  }
}

/** Relays answer 200 with a web page, or with an error as plain JSON. */
function notAStream(text: string): Failure {
  const [json] = Bun.JSONL.parseChunk(text.replaceAll("\n", " ")).values;
  if (json instanceof Object && "error" in json && json.error) return classify({ error: json }, Date.now());
  const advice = "Check base_url and protocol.";
  return new Failure("broken", `The answer is not an event stream: ${brief(text).slice(0, 120) || "(empty)"}`, {
    advice,
  });
}
