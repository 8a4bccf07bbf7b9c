import { expect, test } from "bun:test";
import * as fc from "fast-check";
import { settleArguments } from "../../../src/services/provider/call-arguments";
import { chatReader } from "../../../src/services/provider/chat/stream";
import { Reply } from "../../../src/services/provider/reply";
import { openLine, read } from "./line";
import { check } from "../../support/fuzz";

const delta = (fields: object, finish_reason: string | null = null) => ({
  choices: [{ delta: fields, finish_reason }],
});
const piece = (index: any, id: any, name: any, args: any) =>
  delta({ tool_calls: [{ index, id, function: { name, arguments: args } }] });
const STOP = delta({}, "stop");
const _ = undefined;
const [A, B] = ['{"a":1}', '{"b":2}'];

function parse(chunks: any[]) {
  const reply = new Reply(() => {});
  chunks.forEach(chatReader(reply));
  return { ...reply, parts: reply.settle(new Set()) as any[] };
}

test.each([
  ["no index", [piece(_, "x", "f", '{"a"'), piece(_, _, _, ":1}"), piece(_, "y", "f", B)], [A, B]],
  ["no index, interleaved", [piece(_, "x", "f", '{"a"'), piece(_, "y", "f", B), piece(_, "x", _, ":1}")], [A, B]],
  ["interleaved from index 1", [piece(1, "x", "f", '{"a"'), piece(2, "y", "f", B), piece(1, _, _, ":1}")], [A, B]],
  ["id and name on every piece", [piece(0, "x", "f", '{"a":'), piece(0, "x", "f", "1}"), piece(0, "x", "", "")], [A]],
  ["a late, then empty id", [piece(0, _, "f", '{"a"'), piece(0, "x", _, ":1"), piece(0, "", null, "}")], [A]],
  ["a shared index", [piece(0, "x", "f", A), piece(0, "y", "f", B)], [A, B]],
  ["a shared index and id", [piece(0, "x", "f", A), piece(0, "x", "g", B), piece(0, "x", "g", A)], [A, B, A]],
  ["a shared id", [piece(0, "x", "f", A), piece(1, "x", "f", B)], [A, B]],
  ["neither index nor id", [piece(_, _, "f", A), piece(_, _, "f", B)], [A, B]],
  ["arguments sent twice", [piece(0, "x", "f", A), piece(0, "x", "f", '{ "a": 1 }')], [A]],
  ["a placeholder first", [piece(0, "x", "f", "{}"), piece(0, _, _, A)], [A]],
  ["arguments as an object, or null", [piece(0, "x", "f", { a: 1 }), piece(1, "y", "f", null)], [A, "{}"]],
])("calls with %s", (_name, chunks, expected) => {
  const { parts } = parse([{ choices: null }, {}, ...chunks, STOP, STOP]);
  expect(parts.map((call) => call.problem ?? call.arguments)).toEqual(expected);
  expect(new Set(parts.map(({ id }) => id)).size).toBe(expected.length);
});

test.each([A + B, '{"a":', "[1]", '"text"', `${A} x`, `x${A}`, `${A}}`])("the arguments %s are refused", (text) => {
  expect(settleArguments(text)).toMatchObject({ arguments: "{}", problem: { code: "INVALID_ARGUMENTS" } });
});

test("any object survives being repeated, and no cut one is repaired", async () => {
  const objects = fc.dictionary(fc.string(), fc.jsonValue({ maxDepth: 2 })).map((value) => JSON.stringify(value));
  await check(
    fc.property(objects, fc.nat(), (text, at) => {
      expect(settleArguments(`${text}\n${text}`)).toEqual({ arguments: text });
      expect(settleArguments(text.slice(0, 1 + (at % (text.length - 1)))).problem).toBeDefined();
    }),
  );
});

test("a leading <think> is reasoning wherever the stream is cut, and a later one is text", async () => {
  await check(
    fc.property(fc.integer({ min: 1, max: 9 }), fc.stringMatching(/^[a</ t]{1,9}$/), (size, thought) => {
      const pieces = `\n<think>${thought}</think>\n\nUse <think> here <`.match(new RegExp(`.{1,${size}}`, "gs"))!;
      expect(parse([...pieces.map((content) => delta({ content })), STOP]).parts).toEqual([
        { type: "reasoning", text: thought },
        { type: "text", text: "Use <think> here <" },
      ]);
    }),
  );
  expect(parse([delta({ content: "<th" }), STOP]).parts).toEqual([{ type: "text", text: "<th" }]);
});

test.each([
  { choices: [], usage: { prompt_tokens: 1000, completion_tokens: 50, prompt_cache_hit_tokens: 900 } },
  { choices: [{ usage: { prompt_tokens: 1000, completion_tokens: 50, cached_tokens: 900 } }] },
])("usage is found in %j", (chunk) => {
  expect(parse([STOP, chunk, { usage: { prompt_tokens: 0 } }]).usage).toMatchObject({
    input: 100,
    cacheRead: 900,
    output: 50,
  });
});

test("the finish reason does not decide whether there are calls", async () => {
  const script = [
    { toolCalls: [read()], finishReason: "stop" },
    { text: "Done.", finishReason: "tool_calls" },
  ];
  await using line = await openLine({ script });
  expect((await line.step("go")).parts).toMatchObject([{ type: "call" }]);
  expect(await line.step()).toMatchObject({ stop: "end", parts: [{ type: "text" }] });
});

test.each([
  ["openai", "insufficient_system_resource"],
  ["openai", "aborted"],
  ["openai", "network_error"],
  ["anthropic", "schema_enforcement_failed"],
] as const)("%s: the calls of a reply that ends in %s are dropped", async (protocol, finishReason) => {
  await using line = await openLine({
    endpoint: { protocol },
    script: [{ toolCalls: [read()], finishReason }, "Again."],
  });
  expect((await line.step("go")).parts).toMatchObject([{ text: "Again." }]);
});

test.each([
  ["openai", "content_filter", "refusal"],
  ["anthropic", "refusal", "refusal"],
  ["anthropic", "pause_turn", "pause"],
] as const)("%s: %s is a %s", async (protocol, finishReason, stop) => {
  await using line = await openLine({ endpoint: { protocol }, script: [{ text: "No.", finishReason }] });
  expect((await line.step("go")).stop).toBe(stop);
});

test("reasoning goes back under its own name, with its details merged, and Gemini's signature with its call", async () => {
  const detail = (fields: object) => ({ reasoning_details: [{ type: "reasoning.text", index: 0, ...fields }] });
  const extra_content = { google: { thought_signature: "sig" } };
  const frames = [
    ": OPENROUTER PROCESSING\n\n",
    delta({ reasoning_content: "", reasoning: "ab", ...detail({ text: "ab" }) }),
    delta({ reasoning: "c", ...detail({ text: "c", signature: "s" }) }),
    piece(_, "x", "read_file", "{}"),
    delta({ tool_calls: [{ extra_content }] }),
    STOP,
  ];
  await using line = await openLine({ endpoint: { model: "gemini-4" }, script: [{ frames }, "Done."] });
  await line.step("go");
  await line.step();
  expect(line.requests[1].body.messages[2]).toEqual({
    role: "assistant",
    content: "",
    reasoning: "abc",
    ...detail({ text: "abc", signature: "s" }),
    tool_calls: [{ id: "x", type: "function", function: { name: "read_file", arguments: "{}" }, extra_content }],
  });
});

test("an anthropic relay: late usage counts once, hourly writes cost more, and frames need no event line", async () => {
  const late = { input_tokens: 100, cache_read_input_tokens: 500, cache_creation_input_tokens: 400, output_tokens: 7 };
  const frames = [
    { type: "message_start", message: { usage: { input_tokens: 0, output_tokens: 0 } } },
    { type: "something_new" },
    {
      type: "content_block_start",
      index: 0,
      content_block: { type: "tool_use", id: "t", name: "read_file", input: { a: 1 } },
    },
    { type: "message_delta", delta: {}, usage: { ...late, cache_creation: { ephemeral_1h_input_tokens: 300 } } },
    { type: "message_delta", delta: { stop_reason: "tool_use" }, usage: { input_tokens: null, output_tokens: 50 } },
    { type: "message_stop" },
  ].map((frame) => `data: ${JSON.stringify(frame)}\n\n`);
  await using line = await openLine({
    endpoint: { protocol: "anthropic", model: "claude-sonnet-5-6" },
    script: [{ frames }],
  });
  expect((await line.step("go")).parts).toMatchObject([{ arguments: A }]);
  const { usage, cost } = line.session.bill();
  expect(usage).toMatchObject({ input: 100, cacheRead: 500, cacheWrite: 100, cacheWriteHour: 300, output: 50 });
  expect(cost).toBeCloseTo((100 * 2 + 500 * 0.1 + 100 * 2.5 + 300 * 4 + 50 * 10) / 1e6, 10);
});

test("anthropic: marks sit on the system text, the previous request's end and this one's", async () => {
  const step = { reasoning: "r", toolCalls: [read(), read({ a: 1 })] };
  await using line = await openLine({ endpoint: { protocol: "anthropic" }, script: [step, step, "Done."] });
  await line.step("go");
  await line.step();
  await line.step();
  const { system, messages } = line.requests[2].body;
  const marks = (blocks: any[]) => blocks.map((block) => (block.cache_control ? "*" : "-")).join("");
  expect([system, ...messages.map((it: any) => it.content)].map(marks)).toEqual(["*", "-", "---", "-*", "---", "-*"]);
});

test("responses: reasoning that arrives only at the end is replayed, and an unfinished call never runs", async () => {
  const azure = (usual: any[]) =>
    usual.map((event) =>
      event.item?.type === "reasoning" ? { ...event, item: { ...event.item, encrypted_content: null } } : event,
    );
  const unfinished = (usual: any[]) => usual.filter((event) => event.type !== "response.output_item.done");
  const script = [
    { toolCalls: [read()], frames: unfinished },
    { reasoning: "r", toolCalls: [read()], frames: azure },
    "Done.",
  ];
  await using line = await openLine({ endpoint: { protocol: "openai-responses" }, script });
  await line.step("go");
  await line.step();
  const { input, store, prompt_cache_key } = line.requests[2].body;
  expect(input.slice(1, 3)).toMatchObject([
    { encrypted_content: expect.any(String) },
    { id: expect.stringMatching(/^fc_/) },
  ]);
  expect([store, prompt_cache_key]).toEqual([false, line.requests[0].body.prompt_cache_key]);
});

test("a stream that stays open after the reply's end is not waited for", async () => {
  await using line = await openLine({
    endpoint: { protocol: "anthropic" },
    script: [{ text: "Hi", cut: { afterEvents: 99, how: "hang" } }],
  });
  expect((await line.step("go")).parts).toMatchObject([{ text: "Hi" }]);
});

test("text that ran into the window's end is withdrawn before the request is made again", async () => {
  const script = [{ toolCalls: [read()] }, { text: "Half", finishReason: "model_context_window_exceeded" }, "Whole"];
  await using line = await openLine({ endpoint: { protocol: "anthropic" }, script, breaksPrefix: true });
  await line.step("go", "a long result ".repeat(2000));
  await line.step();
  const shown = line.events.filter(({ type }) => type === "text_delta" || type === "retry");
  expect(shown.map(({ type, text }) => text ?? type)).toEqual(["Half", "retry", "Whole"]);
});

test("the connection is kept for the next request, also when the body ends after [DONE] has been read", async () => {
  const ports = new Set<number | undefined>();
  const events = `data: ${JSON.stringify(delta({ content: "Hi" }, "stop"))}\n\ndata: [DONE]\n\n`;
  using server = Bun.serve({
    hostname: "127.0.0.1",
    port: 0,
    fetch(request, self) {
      ports.add(self.requestIP(request)?.port);
      const read = line.next("text_delta");
      return new Response(
        new ReadableStream({ start: (out) => out.enqueue(events), pull: (out) => read.then(() => out.close()) }),
      );
    },
  });
  await using line = await openLine({ endpoint: { baseUrl: server.url.href } });
  for (const text of ["one", "two", "three"]) await line.step(text);
  expect(ports.size).toBe(1);
});

test("a template that demands alternating roles gets them, from its first refusal on", async () => {
  const strict =
    (reply: object) =>
    ({ body }: any) => {
      const turns = body.messages.filter((it: any) => !it.tool_calls && /user|assistant/.test(it.role));
      const alternates = turns.every((it: any, at: number) => (it.role === "user") === (at % 2 === 0));
      const message = "Jinja Exception: Conversation roles must alternate user/assistant/user/assistant/...";
      return alternates ? reply : { error: { status: 500, message } };
    };
  const script = [
    {},
    { toolCalls: [read()], breaksPrefix: true },
    // The server takes the reply that we put in for a second one of its own.
    { text: "Seen.", breaksPrefix: true },
    { reasoning: "r", truncated: true },
    { text: "Done." },
  ];
  await using line = await openLine({ endpoint: { images: true }, script: script.map(strict) });
  line.append({ type: "note", kind: "state", text: "Root: /" });
  await line.step("go", { images: [{ mediaType: "image/png", base64: "AA==" }] });
  line.append({ type: "note", kind: "advice", text: "Careful." });
  await line.step();
  await line.step("more");
  expect((await line.step("again")).parts).toMatchObject([{ text: "Done." }]);
  const { messages } = line.requests.at(-1)!.body;
  expect(messages[1].content).toBe("<note>Root: /</note>\n\ngo");
  expect(messages[5].content).toMatchObject([{ text: expect.stringContaining("Careful.") }, { type: "image_url" }]);
  expect(line.waits).toEqual([]);
});
