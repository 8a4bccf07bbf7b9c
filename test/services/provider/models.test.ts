import { expect, test } from "bun:test";
import { NO_USAGE } from "../../../src/domain/bill";
import { addressOf } from "../../../src/domain/endpoint-request";
import { Body } from "../../../src/services/provider/body";
import { describeModel } from "../../../src/services/provider/model-data";
import { costOf } from "../../../src/services/provider/pricing";
import { loadWire } from "../../../src/services/provider/wire";

const model = (id: string, rest: object = {}) =>
  describeModel({
    provider: "p",
    protocol: "openai",
    baseUrl: "http://127.0.0.1:1/v1",
    apiKey: "k",
    model: id,
    ...rest,
  });
const MILLION = { ...NO_USAGE, input: 1e6 };

test.each([
  ["2027-01-04T01:00:00Z", 1.32],
  ["2027-01-04T04:00:00Z", 0.66],
  ["2027-01-04T09:59:59Z", 1.32],
  ["2027-01-04T10:00:00Z", 0.66],
  ["2027-01-02T02:00:00Z", 0.66],
  ["2027-10-07T02:00:00Z", 0.66],
  ["2027-10-08T02:00:00Z", 1.32],
])("DeepSeek's input at %s costs %d", (time, price) => {
  expect(costOf(model("deepseek-v4-pro"), MILLION, Date.parse(time))).toBeCloseTo(price, 9);
});

test("long inputs cost more, configured prices are taken as they are, and unknown ones stay unknown", () => {
  expect(costOf(model("claude-haiku-5-5"), { ...NO_USAGE, input: 100_000 }, 0)).toBeCloseTo(0.01, 9);
  expect(costOf(model("claude-haiku-5-5"), MILLION, 0)).toBeCloseTo(0.5, 9);
  expect(costOf(model("deepseek-flash", { prices: { input: 7, output: 1 } }), MILLION, 0)).toBe(7);
  expect(costOf(model("constructor"), MILLION, 0)).toBeUndefined();
});

test("Claude's names at DeepSeek's address have DeepSeek's prices", () => {
  const at = (id: string) => model(id, { baseUrl: "https://api.deepseek.com/anthropic" }).prices?.input;
  expect([at("claude-opus-5-6"), at("claude-sonnet-5-6")]).toEqual([1.32, 0.3]);
});

test.each([
  ["gpt-4.1", undefined],
  ["gpt-6.2-sol", ["reasoning.encrypted_content"]],
])("%s is asked to include %j", async (id, include) => {
  const wire = await loadWire(model(id, { protocol: "openai-responses" }));
  const { fields } = wire.encode({ system: "", tools: [], messages: [], room: 1e5, cacheKey: "k" });
  expect((fields as any).include).toEqual(include);
});

test.each(["anthropic/claude-opus-4.5", "claude-opus-4-5-20251101", "Claude-Opus-4-5"])("%s is known", (id) => {
  expect(model(id)).toMatchObject({ model: id, contextWindow: 200_000, windowAssumed: false });
});

test.each([
  ["http://h/v1", "/v1/messages", "http://h/v1/messages"],
  ["http://h/anthropic/", "/v1/messages", "http://h/anthropic/v1/messages"],
  ["http://h/api/paas/v4", "/chat/completions", "http://h/api/paas/v4/chat/completions"],
  ["http://h/v1/chat/completions", "/chat/completions", "http://h/v1/chat/completions"],
  ["http://h/x?version=1", "/responses", "http://h/x/responses?version=1"],
])("%s with %s", (baseUrl, path, address) => {
  expect(addressOf(model("m", { baseUrl }), path)).toBe(address);
});

const anthropic = { protocol: "anthropic" };
const adaptive = { type: "adaptive", display: "summarized" };

// Bodies are only encoded here. Nothing is sent.
test.each([
  ["deepseek-v4-pro", {}, {}],
  ["deepseek-v4-pro", { effort: "max" }, { thinking: { type: "enabled" }, reasoning_effort: "max" }],
  ["deepseek-v4-pro", { effort: "none" }, { thinking: { type: "disabled" } }],
  [
    "deepseek-v4-pro",
    { ...anthropic, effort: "low" },
    { thinking: { type: "enabled" }, output_config: { effort: "low" } },
  ],
  ["glm-5.4", { thinking: true }, { thinking: { type: "enabled", clear_thinking: false } }],
  [
    "qwen",
    { baseUrl: "https://dashscope.aliyuncs.com/compatible-mode/v1", thinking: false },
    { enable_thinking: false },
  ],
  ["x/y", { baseUrl: "https://openrouter.ai/api/v1", effort: "high" }, { reasoning: { effort: "high" } }],
  ["gpt-6-luna", { effort: "none" }, { reasoning_effort: "none" }],
  [
    "gpt-6.2-sol",
    { baseUrl: "https://api.openai.com/v1", effort: "none" },
    { reasoning: { effort: "low", summary: "auto" } },
  ],
  ["claude-sonnet-5-6", anthropic, { thinking: adaptive }],
  ["claude-sonnet-5-6", { ...anthropic, thinking: false }, {}],
  ["claude-sonnet-5", { ...anthropic, effort: "none" }, { thinking: { type: "disabled" } }],
  ["claude-opus-4-8", anthropic, {}],
  ["claude-opus-4-8", { ...anthropic, effort: "xhigh" }, { thinking: adaptive, output_config: { effort: "xhigh" } }],
  ["claude-haiku-4-5", { ...anthropic, effort: "low" }, { thinking: { type: "enabled", budget_tokens: 2048 } }],
  ["claude-haiku-4-5", { ...anthropic, thinking: true, maxOutput: 2000 }, {}],
])("%s with %j asks for %j", async (id, rest, expected) => {
  const wire = await loadWire(model(id, rest));
  const body = JSON.parse(
    Buffer.from(
      new Body().render(wire.encode({ system: "", tools: [], messages: [], room: 1e5, cacheKey: "k" }), []),
    ).toString(),
  );
  expect(
    Object.fromEntries(Object.entries(body).filter(([key]) => /think|reason|config|temper|top_/.test(key))),
  ).toEqual(expected);
});
