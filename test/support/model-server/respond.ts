import type { ServerResponse } from "node:http";
import { estimateTokens } from "./accounting";
import type { Answer, RecordedRequest, Reply, WireFormat } from "./types";

export function sendJson(response: ServerResponse, status: number, body: object, headers?: Reply["headers"]): void {
  response.writeHead(status, { "content-type": "application/json", ...headers });
  response.end(JSON.stringify(body));
}

export async function sendReply(
  response: ServerResponse,
  format: WireFormat,
  request: RecordedRequest,
  reply: Reply,
): Promise<void> {
  const { error, raw, frames, headers, pause, cut } = reply;
  if (error) return sendJson(response, error.status, format.error({ message: "Scripted error", ...error }), headers);
  if (raw) return void response.writeHead(raw.status ?? 200, { "content-type": "text/html", ...headers }).end(raw.body);
  const answer = answerFor(reply, request);
  if (!request.body.stream) return sendJson(response, 200, format.whole(answer, request.body), headers);

  const usual = format.stream(answer, request.body);
  const events = (typeof frames === "function" ? frames(usual) : (frames ?? usual))
    .map((frame) => (typeof frame === "string" ? frame : format.frame(frame)))
    .slice(0, cut?.afterEvents);
  response.writeHead(200, { "content-type": "text/event-stream", "cache-control": "no-cache", ...headers });
  await write(response, events.slice(0, pause?.afterEvents), reply.eventIntervalMs);
  if (pause) {
    await pause.until;
    await write(response, events.slice(pause.afterEvents), reply.eventIntervalMs);
  }

  const ending = cut ? (cut.how ?? "drop") : "close";
  if (ending === "close") response.end();
  if (ending === "drop") response.write(":\n", () => response.socket?.end());
}

/** Keeps to a fixed timetable, so that late timers do not stretch the stream. */
async function write(response: ServerResponse, events: string[], intervalMs?: number): Promise<void> {
  if (events.length === 0) return response.flushHeaders();
  if (!intervalMs) return void response.write(events.join(""));
  const start = performance.now();
  for (const [index, event] of events.entries()) {
    const wait = start + index * intervalMs - performance.now();
    if (wait > 0) await Bun.sleep(wait);
    if (response.destroyed) return;
    response.write(event);
  }
}

function answerFor(reply: Reply, request: RecordedRequest): Answer {
  const { text = "", reasoning, truncated = false, finishReason } = reply;
  const id = crypto.randomUUID().replaceAll("-", "").slice(0, 20);
  const calls = (reply.toolCalls ?? []).map((call, index) => ({
    id: call.id ?? `${request.protocol === "anthropic" ? "toolu" : "call"}_${id}${index}`,
    name: call.name,
    input: typeof call.input === "string" ? call.input : JSON.stringify(call.input),
    freeform: call.freeform ?? false,
  }));
  const output = estimateTokens([reasoning, text, ...calls.map((call) => call.input)].join(""));
  const estimate = { input: request.inputTokens, cached: 0, cacheWrite: 0, output, reasoning: 0 };
  const usage = reply.usage === false ? undefined : { ...estimate, ...reply.usage };
  const delta = new RegExp(`.{1,${reply.deltaChars ?? ""}}`, "gsu");
  const split = (whole: string) => whole.match(delta) ?? [];
  return { id, model: request.body.model, text, reasoning, calls, truncated, finishReason, usage, split };
}
