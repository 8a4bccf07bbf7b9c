import Anthropic from "@anthropic-ai/sdk";
import { describe, expect, test } from "bun:test";
import OpenAI from "openai";
import { type ModelServer, type Protocol, startModelServer } from ".";

const user = { role: "user", content: "Hello" };
const other = { role: "user", content: "Something else" };
const said = { role: "assistant", content: "Hi" };

/** For each protocol: its route, how a history is sent, a call, its result, and its last stream event. */
const DIALECTS = {
  openai: {
    path: "/v1/chat/completions",
    body: (messages: object[]) => ({ messages, tools: [{ function: { name: "read" } }] }),
    call: (id = "a") => ({ role: "assistant", tool_calls: [{ id, function: { name: "read", arguments: "{}" } }] }),
    result: (id = "a", content = "text") => ({ role: "tool", tool_call_id: id, content }),
    end: "[DONE]",
  },
  anthropic: {
    path: "/v1/messages",
    body: (messages: object[]) => ({
      messages,
      max_tokens: 100,
      tools: [{ name: "read", input_schema: { type: "object" } }],
    }),
    call: (id = "a") => ({ role: "assistant", content: [{ type: "tool_use", id, name: "read", input: {} }] }),
    result: (id = "a", content = "text") => ({
      role: "user",
      content: [{ type: "tool_result", tool_use_id: id, content }],
    }),
    end: "message_stop",
  },
  "openai-responses": {
    path: "/v1/responses",
    body: (input: object[]) => ({ input, tools: [{ name: "read" }] }),
    call: (call_id = "a") => ({ type: "function_call", call_id, name: "read", arguments: "{}" }),
    result: (call_id = "a", output = "text") => ({ type: "function_call_output", call_id, output }),
    end: "response.completed",
  },
} satisfies Record<Protocol, object>;

function post(server: ModelServer, protocol: Protocol, history: object[], extra = {}) {
  const { path, body } = DIALECTS[protocol];
  const request = { model: "m", stream: true, ...body(history), ...extra };
  return fetch(server.url + path, { method: "POST", body: JSON.stringify(request) });
}

/** Why the request was refused, or "accepted". */
async function verdict(...args: Parameters<typeof post>): Promise<string> {
  const response = await post(...args);
  args[0].problems.length = 0;
  return response.ok ? "accepted" : (await response.json()).error.message;
}

const anything = () => startModelServer({ script: () => "ok", breaksPrefix: true });

describe.each(Object.keys(DIALECTS) as Protocol[])("%s", (protocol) => {
  const { call, result, end } = DIALECTS[protocol];

  test("refuses calls and results that do not pair up, and bad ids", async () => {
    using server = await anything();
    const check = (...history: object[]) => verdict(server, protocol, [user, ...history]);
    expect(await check(call(), user)).toContain("without a result");
    expect(await check(result())).toContain("without a matching call");
    expect(await check(call(), result(), result())).toContain("without a matching call");
    expect(await check(call(), result(), call(), result())).toContain("must be unique");
    expect(await check(call("x".repeat(65)), result("x".repeat(65)))).toContain("x".repeat(65));
    expect(await check(call(), result())).toBe("accepted");
  });

  test("accepts a prefix that grows or is rewound, and no other", async () => {
    using server = await startModelServer({ script: () => "ok" });
    const check = (history: object[], extra = {}) => verdict(server, protocol, history, extra);
    expect(await check([user])).toBe("accepted");
    expect(await check([user, call(), result()])).toBe("accepted");
    expect(await check([user, call(), result("a", "shortened"), said, user])).toContain("shortened");
    expect(await check([user, call(), result(), said, user])).toBe("accepted");
    expect(await check([user, call(), result(), said, other])).toBe("accepted");
    expect(await check([user], { tools: undefined })).toContain("prefix broke");
    expect(await check([other])).toContain("prefix broke");
    server.allowNewConversation();
    expect(await check([{ role: "user", content: "Second" }])).toBe("accepted");
    expect(await check([{ role: "user", content: "Third" }])).toContain("prefix broke");
  });

  test("a route and a marked reply may break the prefix; a request past the script fails disposal", async () => {
    const server = await startModelServer({
      script: ["one", { text: "summary", breaksPrefix: true }],
      routes: [{ when: "Something", script: ["routed"] }],
    });
    expect(await (await post(server, protocol, [user])).text()).toContain("one");
    expect(await (await post(server, protocol, [other])).text()).toContain("routed");
    expect(await (await post(server, protocol, [{ role: "user", content: "New" }])).text()).toContain("summary");
    expect((await post(server, protocol, [user])).status).toBe(400);
    expect(() => server[Symbol.dispose]()).toThrow("The script has ended");
  });

  test("overflows its window without taking a step", async () => {
    using server = await startModelServer({ script: ["fits"], contextWindow: 50 });
    const overflow = await post(server, protocol, [{ role: "user", content: "long ".repeat(50) }]);
    expect(await overflow.text()).toMatch(/prompt is too long|exceeds the context window/);
    expect(await (await post(server, protocol, [user])).text()).toContain("fits");
  });

  test("plays errors, pauses and cut streams", async () => {
    const gate = Promise.withResolvers<void>();
    using server = await startModelServer({
      script: [
        { error: { status: 429 }, headers: { "retry-after": "1" } },
        { text: "partial", cut: { afterEvents: -1, how: "close" } },
        { text: "partial", cut: { afterEvents: 2 } },
        { text: "held", pause: { afterEvents: -1, until: gate.promise } },
      ],
    });
    const next = () => post(server, protocol, [user]);
    const limited = await next();
    expect([limited.status, limited.headers.get("retry-after")]).toEqual([429, "1"]);

    const closed = await (await next()).text();
    expect(closed).toContain("partial");
    expect(closed).not.toContain(end);

    await expect(next().then((response) => response.text())).rejects.toThrow();

    const held = (await next()).body!.pipeThrough(new TextDecoderStream()).getReader();
    expect((await held.read()).value).not.toContain(end);
    gate.resolve();
    expect((await held.read()).value).toContain(end);
  });
});

describe("reasoning, read and replayed by the vendors' own clients", () => {
  const script = () => ({ reasoning: "Hmm", text: "Hi", usage: { input: 1000, cached: 900 }, deltaChars: 2 });

  test("Anthropic's thinking is signed, and bound to what precedes it", async () => {
    using server = await startModelServer({ script, breaksPrefix: true });
    const client = new Anthropic({ baseURL: server.url, apiKey: "dummy", authToken: null });
    const request = { model: "m", ...DIALECTS.anthropic.body([user]) } as any;
    const { content, usage } = await client.messages.stream(request).finalMessage();
    expect(usage).toMatchObject({ input_tokens: 100, cache_read_input_tokens: 900 });

    const [thinking, text] = content;
    const check = (first: object, blocks: object[], extra = {}) =>
      verdict(server, "anthropic", [first, { role: "assistant", content: blocks }, user], extra);
    const marked = { role: "user", content: [{ type: "text", text: "Hello", cache_control: { type: "ephemeral" } }] };
    expect(await check(marked, content)).toBe("accepted");
    expect(await check(other, content)).toContain("bound to a different conversation");
    expect(await check(user, content, { system: "New" })).toContain("bound to a different conversation");
    expect(await check(user, [{ ...thinking, signature: "" }, text])).toContain("Invalid `signature`");
    expect(await check(user, [thinking])).toContain("final block");
    expect(await check(user, [{ type: "text", text: " " }])).toContain("non-empty");
    expect(await verdict(server, "anthropic", Array(5).fill(marked))).toContain("maximum of 4");
  });

  test("a Responses reasoning item needs its successor and its own model", async () => {
    using server = await startModelServer({ script, breaksPrefix: true });
    const client = new OpenAI({ baseURL: `${server.url}/v1`, apiKey: "dummy" });
    const { output } = await client.responses.create({ model: "m", input: "Hello" });
    const check = (items: object[], extra = {}) => verdict(server, "openai-responses", [user, ...items, user], extra);
    expect(await check(output)).toBe("accepted");
    expect(await check(output.slice(0, 1))).toContain("required following item");
    expect(await check(output, { model: "other" })).toContain("could not be verified");
  });

  test("DeepSeek wants reasoning_content on every assistant message", async () => {
    using server = await anything();
    const check = (message: object) => verdict(server, "openai", [user, message, user], { model: "deepseek-flash" });
    expect(await check(said)).toContain("must be passed back");
    expect(await check({ ...said, reasoning_content: "" })).toBe("accepted");
  });
});

test("arguments in the history must be a JSON object", async () => {
  using server = await anything();
  const { call, result } = DIALECTS["openai-responses"];
  const history = [user, { ...call(), arguments: '{"path":' }, result()];
  expect(await verdict(server, "openai-responses", history)).toContain("not a JSON object");
});
