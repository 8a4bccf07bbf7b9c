import { expect, test } from "bun:test";
import { statedWindow } from "../../../src/services/context/budget";
import { classify } from "../../../src/services/provider/failure";
import { openLine, read } from "./line";

test.each([
  [{ "retry-after": "2" }, 2000],
  [{ "retry-after": "9", "retry-after-ms": "250" }, 250],
  [{ "retry-after": "Thu, 01 Jan 1970 00:00:00 GMT" }, 0],
])("a 429 with %j waits %d ms", async (headers, wait) => {
  await using line = await openLine({ script: [{ error: { status: 429 }, headers }, "Fine."] });
  await line.step("go");
  expect(line.waits).toEqual([wait]);
});

test.each([
  [{ error: { status: 429, message: "Slow down" }, headers: { "retry-after": "7200" } }, /Slow down.*120 minutes/],
  [{ error: { status: 429, code: "insufficient_quota", message: "Quota spent" } }, /Quota spent.*Add credit/],
  [{ error: { status: 402, message: "Insufficient Balance" } }, /Insufficient Balance/],
  [{ error: { status: 429, message: "signature is bound to a different conversation" } }, /HTTP 429: signature/],
  [{ error: { status: 400, message: "Function tools with reasoning_effort are not supported" } }, /openai-responses/],
  [{ error: { status: 422, message: "Bad \x1b[2Jparameter" } }, /HTTP 422: Bad parameter\.$/],
  [{ error: { status: 500 }, headers: { "x-should-retry": "false" } }, /HTTP 500/],
  [{ raw: { status: 400, body: '[{"error":{"message":"In an array"}}]' } }, /HTTP 400: In an array/],
  [
    { raw: { status: 400, body: '{"error":{"message":"Upstream","metadata":{"raw":"The cause"}}}' } },
    /Upstream: The cause/,
  ],
  [{ raw: { body: '{\n"error":{"message":"余额不足"}}' } }, /余额不足/],
  [{ raw: { body: '{"choices":[{"message":{"content":"Hi"}}]}' } }, /not an event stream/],
  [{ frames: [{ error: { code: 400, message: "Bad template" } }] }, /Bad template/],
])("%j ends at once", async (reply, message) => {
  await using line = await openLine({ script: [reply] });
  expect((await line.fails("go")).message).toMatch(message);
  expect(line.waits).toEqual([]);
});

test.each([
  ["GenerateRequestsPerMinute", { kind: "busy", details: { retryAfterMs: 23_500 } }],
  ["GenerateRequestsPerDay", { kind: "fatal" }],
])("Gemini's quota %s is %j", (quotaId, expected) => {
  const message = "You exceeded your current quota, please check your plan. Please retry in 23.5s.";
  expect(classify({ status: 429, error: [{ error: { message, details: [{ quotaId }] } }] }, 0)).toMatchObject(expected);
});

test.each([
  ["anthropic", "Invalid `signature` in `thinking` block", "signed."],
  ["openai-responses", "The encrypted content could not be verified", "encrypted."],
] as const)("%s: refused signatures are left out, once, and nothing else is", async (protocol, message, mark) => {
  const refusal = { error: { status: 400, message } };
  const script = [{ reasoning: "Hmm.", toolCalls: [read()] }, refusal, "Done.", refusal];
  await using line = await openLine({ endpoint: { protocol }, script, breaksPrefix: true });
  await line.step("go", "a long result ".repeat(200));
  expect((await line.step()).parts).toMatchObject([{ text: "Done." }]);
  expect(line.requests.map(({ body }) => JSON.stringify(body).includes(mark))).toEqual([false, true, false]);
  expect(line.requests[2].results).toEqual(line.requests[1].results);
  expect((await line.fails("again")).message).toContain(message);
});

test("a busy server gets six retries with growing waits, and no bill", async () => {
  await using line = await openLine({ script: () => ({ raw: { status: 503, body: `<html>${"x".repeat(9000)}` } }) });
  const { message } = await line.fails("go");
  expect(message).toContain("after 7 attempts. HTTP 503: <html>");
  expect(message.length).toBeLessThan(800);
  expect(line.waits.map((wait) => Math.floor(Math.log2(wait / 500)))).toEqual([0, 1, 2, 3, 4, 5]);
  expect(line.session.bill().requests).toBe(0);
});

test("an address that never answered gets two retries", async () => {
  await using line = await openLine();
  line.server.close();
  expect((await line.fails("go")).message).toMatch(/after 3 attempts.*Check base_url and the network/);
});

test.each([
  ["This model's maximum context length is 1048576 tokens. However, you requested 1100000 tokens", 1048576],
  ["prompt is too long: 210000 tokens > 200000 maximum", 200000],
  ["Your input exceeds the context window of this model", undefined],
  ["request (9000 tokens) exceeds the available context size (8192 tokens), try increasing it", 8192],
  ["The number of tokens to keep is greater than the context length", undefined],
  ["Your request exceeded model token limit: 262144", 262144],
  ["Prompt exceeds max length", undefined],
  ["Range of input length should be [1, 129024]", undefined],
  ["The input token count (1200000) exceeds the maximum number of tokens allowed (1048575)", 1048575],
  ["invalid params, context window exceeds limit (2013)", undefined],
  ["the input is longer than the context length", undefined],
])("an overflow: %s", (message, window) => {
  expect(classify({ status: 400, error: { message } }, 0).kind).toBe("overflow");
  expect(classify({ error: { message } }, 0).kind).toBe("overflow");
  expect(statedWindow(message)).toBe(window);
});

test("a rate limit on tokens is no overflow, and 413 is one", () => {
  const message = "Rate limit: the prompt is too long for your tokens per minute";
  expect(classify({ status: 429, error: { message } }, 0).kind).toBe("busy");
  expect(classify({ status: 413, message: "413" }, 0).kind).toBe("overflow");
});
