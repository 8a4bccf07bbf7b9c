import { describe, expect, test } from "bun:test";
import { Fiber } from "effect";
import { PROTOCOLS } from "../../support/model-server";
import { KEY, openLine, read } from "./line";

const IMAGE = { mediaType: "image/png", base64: "aW1hZ2U=" };
const kinds = (reply: any) => reply.parts.map((part: any) => part.type);

describe.each([...PROTOCOLS])("%s", (protocol) => {
  const endpoint = { protocol };

  test("streams text, reasoning and parallel calls, and sends the reasoning back", async () => {
    const toolCalls = [read({ path: "说明🙂.md" }), read("")];
    await using line = await openLine({
      endpoint,
      script: [{ reasoning: "Look first.", text: "好的 ok", toolCalls, deltaChars: 2 }, "Done."],
    });
    const reply = await line.step("go");
    expect(kinds(reply)).toEqual(["reasoning", "text", "call", "call"]);
    expect(reply.parts.slice(2).map((call: any) => call.arguments)).toEqual(['{"path":"说明🙂.md"}', "{}"]);
    expect(line.ofType("text_delta").map(({ text }) => text)).toEqual(["好的", " o", "k"]);
    expect(
      line
        .ofType("reasoning_delta")
        .map(({ text }) => text)
        .join(""),
    ).toBe("Look first.");
    await line.step();
    expect(line.requests[1].text).toContain("Look first.");
    expect(line.requests[1].results).toEqual(["ok", "ok"]);
  });

  test("bills cached, uncached and output tokens once each", async () => {
    const usage = { input: 1000, cached: 900, output: 50, reasoning: 30 };
    const prices = { input: 10, output: 100, cacheRead: 1 };
    await using line = await openLine({ endpoint: { protocol, prices }, script: [{ text: "Hi", usage }] });
    await line.step("go");
    expect(line.session.bill()).toMatchObject({ requests: 1, usage: { input: 100, cacheRead: 900, output: 50 } });
    expect(line.session.bill().cost).toBeCloseTo((100 * 10 + 900 + 50 * 100) / 1e6, 10);
  });

  test("with no usage, the cost is estimated and never zero", async () => {
    const prices = { input: 10, output: 100 };
    await using line = await openLine({ endpoint: { protocol, prices }, script: [{ text: "Hi", usage: false }] });
    await line.step("字".repeat(1000));
    expect(line.session.bill().estimated).toBe(true);
    expect(line.session.bill().cost).toBeGreaterThan(0.01);
    expect(line.context.size()).toBeGreaterThan(1000);
  });

  test("call ids become unique and valid", async () => {
    const script = [{ toolCalls: [read({}, "c1"), read({ a: 1 }, "fn.read:3")] }, { toolCalls: [read({}, "c1")] }];
    await using line = await openLine({ endpoint, script: [...script, { toolCalls: [read({}, "")] }, "Done."] });
    await line.step("go");
    for (let left = 3; left > 0; left--) await line.step();
    const ids = line.requests[3].entries.flatMap((entry) => (entry.kind === "call" ? [entry.id] : []));
    expect(new Set(ids).size).toBe(4);
    expect(ids.join("")).toMatch(/^c1[\w-]+$/);
  });

  test("no call runs from a reply that the output limit cut", async () => {
    const toolCalls = [read({ path: "a" }), read('{"content":"half')];
    await using line = await openLine({ endpoint, script: [{ toolCalls, truncated: true }, "Done."] });
    const reply = await line.step("go");
    expect(reply.stop).toBe("length");
    expect(reply.parts.map((call: any) => [call.arguments, call.problem.code])).toEqual(
      Array(2).fill(["{}", "OUTPUT_LIMIT"]),
    );
    await line.step();
    expect(line.requests[1].text).not.toContain("half");
  });

  test.each(["close", "drop"] as const)(
    "a stream that ends early (%s) is retried, billed and not doubled",
    async (how) => {
      const text = "One whole answer";
      await using line = await openLine({
        endpoint,
        script: [{ text, deltaChars: 2, cut: { afterEvents: 6, how } }, text],
      });
      expect((await line.step("go")).parts).toMatchObject([{ text }]);
      expect(line.ofType("retry")).toHaveLength(1);
      expect(line.session.bill()).toMatchObject({ requests: 2, estimated: true });
    },
  );

  test("a web page under 200 is never success", async () => {
    await using line = await openLine({ endpoint, script: () => ({ raw: { body: "<html>\n<h1>Login</h1>" } }) });
    expect((await line.fails("go")).message).toMatch(
      /after 4 attempts.*not an event stream: <html> <h1>Login.*base_url/,
    );
    expect(line.ofType("assistant")).toEqual([]);
  });

  test("529, then an overload inside a stream, then a reply", async () => {
    const error = { type: "overloaded_error", message: "Overloaded" };
    const frames = [protocol === "openai" ? { error } : { type: "error", error }];
    await using line = await openLine({ endpoint, script: [{ error: { status: 529 } }, { frames }, "Fine."] });
    await line.step("go");
    expect(line.ofType("retry").map(({ reason }) => reason)).toEqual(["HTTP 529: Scripted error", "Overloaded"]);
    expect(line.ofType("retry").map(({ waitMs }) => waitMs)).toEqual(line.waits);
    expect(line.waits.map((wait) => Math.floor(wait / 500))).toEqual([1, 2]);
  });

  test("an empty reply is asked for again, twice", async () => {
    await using line = await openLine({ endpoint, script: ["", { reasoning: "Hmm." }, " "] });
    expect((await line.fails("go")).message).toContain("after 3 attempts. The reply was empty.");
    expect(line.session.bill().requests).toBe(3);
  });

  test("silence ends an attempt, and keep-alive comments do not", async () => {
    const alive = {
      text: "Slow",
      frames: (usual: any[]) => [...Array(25).fill(": keep-alive\n\n"), ...usual],
      eventIntervalMs: 15,
    };
    await using line = await openLine({
      endpoint,
      stallMs: 250,
      script: [{ text: "x", cut: { afterEvents: 1, how: "hang" } }, alive],
    });
    expect((await line.step("go")).parts).toMatchObject([{ text: "Slow" }]);
    expect(line.ofType("retry").map(({ reason }) => reason)).toEqual(["No data came for 0.25 s"]);
  });

  test("an interruption hangs up, keeps the text that was shown, and is billed", async () => {
    const held = { reasoning: "r", text: "Shown", toolCalls: [read()], cut: { afterEvents: -4, how: "hang" } } as const;
    await using line = await openLine({ endpoint, script: [held as any, "Done."] });
    line.append({ type: "user", text: "go" });
    const fiber = line.runtime.runFork(line.context.ask);
    await line.next("text_delta");
    await line.runtime.runPromise(Fiber.interrupt(fiber));
    await line.requests[0].closed;
    expect(line.ofType("assistant")).toMatchObject([{ stop: "interrupted", parts: [{ type: "text", text: "Shown" }] }]);
    expect(line.session.bill()).toMatchObject({ requests: 1, estimated: true });
    await line.step("go on");
    expect(line.requests[1].text).toContain("Shown");
  });

  test.each([true, false])("images go only to a model that sees (%p)", async (images) => {
    await using line = await openLine({
      endpoint: { protocol, images },
      script: [{ toolCalls: [read(), read({ a: 1 })] }, "Done.", "Yes."],
    });
    await line.step({ text: "", images: [IMAGE] }, { output: "a.png", images: [IMAGE] });
    await line.step();
    await line.step("Sure?");
    const body = JSON.stringify(line.requests[2].body);
    expect(body.split(IMAGE.base64).length - 1).toBe(images ? 3 : 0);
    expect(body.includes("cannot see")).toBe(!images);
  });

  test("an invented tool name, a blank result and half a character can all be sent back", async () => {
    await using line = await openLine({
      endpoint,
      script: [{ text: " ", toolCalls: [{ name: "fs.read file", input: {} }] }, "Done."],
    });
    await line.step("half \ud83d", " ");
    await line.step();
    expect(line.requests[1].text).toContain("half \ufffd");
    expect(line.requests[1].entries.filter(({ kind }) => kind === "call")).toMatchObject([{ name: "fs_read_file" }]);
    expect(line.requests[1].results).toEqual(["(no output)"]);
  });

  test("DeepSeek gets reasoning back on every turn, also where there was none", async () => {
    const script = [{ reasoning: "First.", toolCalls: [read()] }, { toolCalls: [read({ a: 1 })] }, "Done."];
    await using line = await openLine({ endpoint: { protocol, model: "deepseek-v4-pro" }, script });
    await line.step("go");
    await line.step();
    await line.step();
    const { body, text } = line.requests[2];
    expect(text).toContain("First.");
    expect(body.max_tokens ?? body.max_output_tokens).toBe(393_216);
    if (protocol !== "openai") return;
    expect(
      body.messages.flatMap((it: any) => (it.role === "assistant" ? [[it.content, it.reasoning_content]] : [])),
    ).toEqual([
      ["", "First."],
      ["", ""],
    ]);
  });

  test("the output allowance is clipped to the room left", async () => {
    await using line = await openLine({
      endpoint: { protocol, model: "deepseek-flash", contextWindow: 32_000 },
      contextWindow: 32_000,
      script: ["Hi"],
    });
    await line.step("word ".repeat(8000));
    const { body, inputTokens } = line.requests[0];
    expect(inputTokens + (body.max_tokens ?? body.max_output_tokens)).toBeWithin(28_000, 32_001);
  });

  test.each(PROTOCOLS.filter((other) => other !== protocol))(
    "a switch to %s sends no foreign reasoning",
    async (other) => {
      const script = [
        { reasoning: "Private.", toolCalls: [read({}, "fn.read:3")] },
        { text: "Done.", breaksPrefix: true },
      ];
      await using line = await openLine({ endpoint, others: { next: { protocol: other, model: "other" } }, script });
      await line.step("go");
      await line.runtime.runPromise(line.provider.select({ provider: "next" }));
      await line.step();
      expect(line.requests[1]).toMatchObject({ protocol: other, results: ["ok"] });
      expect(JSON.stringify(line.requests[1].body)).not.toContain("Private.");
      expect(line.ofType("model").map(({ model }) => model)).toEqual(["test-model", "other"]);
    },
  );

  test("a redirect is not followed, and a quoted key is not shown", async () => {
    const moved = { raw: { status: 307, body: "" }, headers: { location: "/elsewhere" } };
    await using line = await openLine({
      endpoint,
      script: [moved, { error: { status: 401, message: `Bad key ${KEY}` } }],
    });
    expect((await line.fails("go")).message).toContain("redirects to /elsewhere");
    expect(line.server.unknownRoutes).toEqual([]);
    expect((await line.fails()).message).toEndWith("HTTP 401: Bad key [key]. Check the API key and what it may use.");
  });
});

test("an assumed window is mentioned once, and a known one never", async () => {
  await using line = await openLine({
    others: { known: { model: "deepseek-flash" } },
    script: ["a", "b", { text: "c", breaksPrefix: true }],
  });
  await line.step("1");
  await line.step("2");
  await line.runtime.runPromise(line.provider.select({ provider: "known" }));
  await line.step("3");
  expect(line.ofType("notice")).toMatchObject([{ text: expect.stringContaining("128K window for test-model") }]);
});
