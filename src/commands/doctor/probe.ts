import { Context, Effect, Layer } from "effect";
import { formatCost } from "../../domain/bill";
import { callsOf } from "../../domain/message-text";
import { Events } from "../../services/frontend/events";
import { Project } from "../../services/project/project";
import { Provider } from "../../services/provider/provider";
import { newSessionId, ofProbes, sessionPath } from "../../services/session/locate";
import { Session } from "../../services/session/session";
import type { Finding } from "./finding";

/** No vendor needs a longer prefix than 4,096 tokens before it caches. */
const PADDING = "This line only makes the request long enough to be cached.\n".repeat(400);
/** DeepSeek takes a few seconds to build its cache. */
const CACHE_WAIT = "3 seconds";
/** Pieces that all arrive within this were held back and sent as one. */
const BURST_MS = 20;

const PING = { name: "ping", description: "Tests tool calls.", parameters: { type: "object", properties: {} } };

/** Sends two requests, or three if the second found no cache, and reports what the provider really did. */
export const probe = Effect.fnUntraced(function* () {
  const path = sessionPath(ofProbes(yield* Project), newSessionId());
  let arrivals: number[] = [];
  let streamed = false;
  const services = yield* Provider.layer().pipe(
    Layer.provideMerge(Session.layer({ path, resumed: false })),
    Layer.build,
    Effect.provideService(Events, {
      emit: ({ type }) => void (type.endsWith("_delta") && arrivals.push(performance.now())),
    }),
  );
  const session = Context.get(services, Session);

  const ask = Effect.fnUntraced(function* (text: string) {
    yield* session.append({ type: "user", text });
    arrivals = [];
    const request = {
      system: PADDING,
      tools: [PING],
      messages: session.transcript().messages,
      cause: "answer",
    } as const;
    const reply = yield* session.append(yield* Context.get(services, Provider).complete(request));
    streamed ||= (arrivals.at(-1) ?? 0) - (arrivals[0] ?? 0) > BURST_MS;
    for (const { id, name } of callsOf(reply)) {
      yield* session.append({ type: "tool_result", callId: id, tool: name, summary: "", ok: true, output: "pong" });
    }
    return reply;
  });

  const first = yield* ask("Call the ping tool once.");
  yield* ask("Now count from 1 to 30 in words, and call no tool.");
  if (!session.bill().estimated && session.bill().usage.cacheRead === 0) {
    yield* Effect.sleep(CACHE_WAIT);
    yield* ask("Say OK.");
  }

  const bill = session.bill();
  const calls = callsOf(first).some(({ name, problem }) => name === PING.name && !problem);
  const finding = (
    area: string,
    works: boolean,
    good: string,
    bad: string,
    level: Finding["level"] = "note",
  ): Finding => (works ? { area, level: "ok", text: good } : { area, level, text: bad });
  return [
    finding(
      "Streaming",
      streamed,
      "Text arrives piece by piece.",
      "The reply came all at once. If a relay buffers it, turn that off.",
    ),
    finding(
      "Tool calls",
      calls,
      "The model called a tool.",
      "The model called no tool when told to. Use a model and a server that can.",
      "problem",
    ),
    finding(
      "Usage",
      !bill.estimated,
      "Tokens are reported.",
      "No tokens are reported, so cost and context use are estimates.",
    ),
    finding(
      "Cache",
      !bill.estimated && bill.usage.cacheRead > 0,
      `${bill.usage.cacheRead} tokens came from the cache.`,
      "No cache hit was reported, so each step may cost its whole history. The vendor's own address usually caches.",
    ),
    { area: "Probe", level: "ok", text: `${bill.requests} requests, cost ${formatCost(bill)}.` } satisfies Finding,
  ];
}, Effect.scoped);
