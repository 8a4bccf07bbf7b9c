import { describe, expect, test } from "bun:test";
import { Schema } from "effect";
import * as fc from "fast-check";
import { Part } from "../../../src/domain/entries/messages";
import { Usage } from "../../../src/domain/entries/requests";
import { Body } from "../../../src/services/provider/body";
import { describeModel } from "../../../src/services/provider/model-data";
import { Reply } from "../../../src/services/provider/reply";
import { streamReply } from "../../../src/services/provider/stream-reply";
import { loadWire } from "../../../src/services/provider/wire";
import { check } from "../../support/fuzz";
import { chatCompletions } from "../../support/model-server/chat-completions";
import { messages } from "../../support/model-server/messages";
import { responses } from "../../support/model-server/responses";

const awkward = fc.constantFrom(
  "\n",
  "\r\n",
  "\n\n",
  "data: [DONE]",
  "库存",
  "🙂",
  "\u2028",
  '"',
  "\\",
  "{}",
  "}{",
  " ",
);
const prose = fc.string({ unit: fc.oneof(awkward, fc.string({ unit: "binary", maxLength: 2 })), maxLength: 8 });
const input = fc.dictionary(prose, fc.oneof(prose, fc.jsonValue({ maxDepth: 1 })), { maxKeys: 2 });

const answers = fc
  .record({
    text: prose,
    reasoning: prose,
    inputs: fc.array(input, { maxLength: 3 }),
    counts: fc.tuple(fc.nat(1e6), fc.nat(1e6), fc.integer({ min: 1, max: 1e5 })),
    deltaChars: fc.integer({ min: 1, max: 30 }),
  })
  .map(({ text, reasoning, inputs, counts: [fresh, cached, output], deltaChars }) => ({
    id: "r1",
    model: "m",
    text,
    reasoning: reasoning || undefined,
    calls: inputs.map((one, at) => ({ id: `c${at}`, name: `f${at % 2}`, input: JSON.stringify(one), freeform: false })),
    truncated: false,
    usage: { input: 1 + fresh + cached, cached, cacheWrite: 0, output, reasoning: 0 },
    split: (whole: string) => whole.match(new RegExp(`.{1,${deltaChars}}`, "gsu")) ?? [],
  }));

/** How the bytes travel: the line ends, what stands between two events, and the sizes of the packets. */
const journeys = fc.record({
  lineEnd: fc.constantFrom("\n", "\r\n"),
  filler: fc.constantFrom("", ": keep-alive\n\n", "\n"),
  sizes: fc.array(fc.integer({ min: 1, max: 400 }), { minLength: 1, maxLength: 5 }),
});

const REQUEST = { stream_options: { include_usage: true }, messages: [] };
const isStorable = Schema.is(Schema.Struct({ parts: Schema.Array(Part), usage: Schema.optional(Usage) }));

describe.each([chatCompletions, messages, responses])("$protocol", async (format) => {
  const endpoint = { provider: "p", protocol: format.protocol, baseUrl: "http://127.0.0.1", apiKey: "", model: "m" };
  const wire = await loadWire(describeModel(endpoint));

  function bytesOf(frames: any[], { lineEnd = "\n", filler = "" } = {}) {
    const events = frames.map((frame) => (typeof frame === "string" ? frame : format.frame(frame)));
    return Buffer.from(events.join(filler).replaceAll("\n", lineEnd));
  }

  /** Everything but the socket is the real thing. */
  async function receive(bytes: Buffer, sizes = [bytes.length]) {
    const packets: Buffer[] = [];
    for (let at = 0; at < bytes.length;)
      packets.push(bytes.subarray(at, (at += sizes[packets.length % sizes.length]!)));
    const post = async () =>
      new Response(ReadableStream.from(packets), { headers: { "content-type": "text/event-stream" } });
    const shown = { text: "", reasoning: "" };
    const reply = new Reply((type, text) => (shown[type] += text));
    const options = { stallMs: 60_000, signal: new AbortController().signal };
    const failure = await streamReply({ ...wire, post }, bytes, reply, options);
    return { failure, shown, usage: reply.usage, parts: reply.settle(new Set()) as any[] };
  }

  test("stream assembly: a reply arrives exactly, however its bytes travel, or it fails", async () => {
    await check(
      fc.asyncProperty(answers, journeys, fc.option(fc.nat(), { freq: 2 }), async (answer, journey, cut) => {
        const whole = bytesOf(format.stream(answer, REQUEST), journey);
        const sent = cut === null ? whole : whole.subarray(0, cut % whole.length);
        const { failure, shown, usage, parts } = await receive(sent, journey.sizes);
        if (cut !== null && failure) return void expect(failure.kind).toBe("broken");

        const said = { text: answer.text, reasoning: answer.reasoning ?? "" };
        const stored = (type: string) => parts.flatMap((part) => (part.type === type ? part.text : [])).join("");
        expect([failure, shown, { text: stored("text"), reasoning: stored("reasoning") }]).toEqual([
          undefined,
          said,
          said,
        ]);
        const calls = parts.filter(({ type }) => type === "call");
        expect(calls.map((call) => [call.id, call.name, call.problem ?? call.arguments])).toEqual(
          answer.calls.map((call) => [call.id, call.name, call.input]),
        );
        const { input, cached, output } = answer.usage;
        if (cut === null) expect(usage).toMatchObject({ input: input - cached, cacheRead: cached, output });
      }),
      { numRuns: 40 },
    );
  });

  test("stream assembly: a damaged stream fails, or gives a reply that can be stored and sent back", async () => {
    const value = fc.oneof(fc.constantFrom(undefined, null, 0, 7, -1.5, true, "constructor", [], {}, [null]), prose);
    const damages = fc.array(fc.tuple(fc.nat(), value), { minLength: 1, maxLength: 4 });
    await check(
      fc.asyncProperty(answers, damages, async (answer, damage) => {
        const frames = JSON.parse(JSON.stringify(format.stream(answer, REQUEST)));
        const places = placesIn(frames).filter(([holder]) => holder !== frames);
        for (const [at, replacement] of damage) {
          const [holder, key] = places[at % places.length]!;
          holder[key] = structuredClone(replacement);
        }
        const { failure, usage, parts } = await receive(bytesOf(frames));
        if (failure) return void expect(failure.message).toBeString();

        const stored = JSON.parse(JSON.stringify({ parts, usage }));
        expect(isStorable(stored), JSON.stringify(stored)).toBeTrue();
        const history: any[] = [{ type: "assistant", ...endpoint, parts: stored.parts, stop: "end" }];
        const layout = wire.encode({ system: "", tools: [], messages: history, room: 99, cacheKey: "k" });
        expect(JSON.parse(Buffer.from(new Body().render(layout, history)).toString())[layout.key]).toBeArray();
      }),
      { numRuns: 60 },
    );
  });
});

function placesIn(holder: any): [any, string][] {
  if (!(holder instanceof Object)) return [];
  return Object.keys(holder).flatMap((key) => [[holder, key] as [any, string], ...placesIn(holder[key])]);
}
