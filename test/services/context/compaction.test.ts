import { describe, expect, test } from "bun:test";
import { readFileSync } from "node:fs";
import { join } from "node:path";
import * as fc from "fast-check";
import { sumTokens } from "../../../src/domain/tokens";
import { liveEntries, Transcript } from "../../../src/domain/transcript";
import { PROTOCOLS } from "../../support/model-server";
import { openLine, read } from "../provider/line";
import { check } from "../../support/fuzz";

const WINDOW = 16_000;
const SUMMARY = "## Done\nRead the files.\n## Learned\nThe port is 8812.\n## Decided\nNothing.\n## Next\nGo on.";
const asksSummary = (request: any) => request.entries.at(-1).text.startsWith("<note>Pause the work");
const lines = (label: string, count: number) =>
  Array.from({ length: count }, (_, at) => `${label} line ${at} of the output\n`).join("");

/** A model that keeps reading, with `reply` merged into each step. */
function working({ reply = {}, summary = SUMMARY as any, endpoint = {}, ...options }: any = {}) {
  const script = (request: any) => (asksSummary(request) ? summary : { toolCalls: [read()], ...reply });
  return openLine({
    script,
    breaksPrefix: true,
    contextWindow: WINDOW,
    endpoint: { contextWindow: WINDOW, ...endpoint },
    ...options,
  });
}
const rejected = (line: any) => line.requests.filter(({ kind }: any) => kind === "rejected");
const steps = (line: any) => line.ofType("compaction").map(({ step }: any) => step);

async function work(line: any, count: number, size: number, task = "Read everything. Never touch vendor/.") {
  for (let at = 0; at < count; at++) await line.step(at === 0 ? task : undefined, lines(`file${at}`, size));
}

describe.each([...PROTOCOLS])("%s", (protocol) => {
  test("forty large reads fit, with signed reasoning, by hiding alone", async () => {
    await using line = await working({ endpoint: { protocol }, reply: { reasoning: "Next file." } });
    await work(line, 40, 200);
    expect(rejected(line)).toEqual([]);
    expect(new Set(steps(line))).toEqual(new Set(["hide"]));
    expect(line.requests).toHaveLength(40);
    expect(line.requests.at(-1).results.at(-1)).toBe(lines("file38", 200));
  });

  test("a server with a smaller window than configured leads to compaction and a retry", async () => {
    await using line = await working({ endpoint: { protocol, contextWindow: 200_000 } });
    await work(line, 30, 200);
    expect(rejected(line)).toHaveLength(1);
  });
});

test("a pointer gives the exact lines of what it hides", async () => {
  await using line = await working();
  await work(line, 12, 200);
  const [, path, from, to] = /^\[hidden: (\S+) lines (\d+)-(\d+)\]$/.exec(line.requests.at(-1).results[2])!;
  const saved = readFileSync(join(line.root, path), "utf8").split("\n");
  expect(`${saved.slice(Number(from) - 1, Number(to)).join("\n")}\n`).toBe(lines("file2", 200));
});

test("Chinese is counted before it is sent, and then the server's count is the base", async () => {
  await using line = await working({ reply: { usage: { input: 5000 } } });
  line.append({ type: "user", text: "库存".repeat(2000) });
  expect(line.context.size()).toBeWithin(4000, 4600);
  await line.step(undefined, "字".repeat(100));
  expect(line.context.size()).toBeWithin(5100, 5200);
});

test("the digest holds tasks, changed files, failures, fixes and to-dos, and costs no request", async () => {
  await using line = await working({ reply: { toolCalls: [read({ content: "x".repeat(2000) })] } });
  const diff = { kind: "diff", path: "src/a.ts", patch: "", added: 2, removed: 1 };
  const todo = {
    kind: "todo",
    items: [
      { text: "Ship it", state: "open" },
      { text: "Finished", state: "done" },
    ],
  };
  const run = (summary: string, ok: boolean, output = "") =>
    line.step(undefined, { tool: "run_command", summary, ok, output });
  line.append({ type: "note", kind: "state", key: "rules", text: "Outdated rules" });
  line.append({ type: "note", kind: "state", key: "rules", text: "Current rules" });
  await line.step("Fix the build", { display: diff });
  await line.step(undefined, { display: diff });
  await line.step(undefined, { display: todo });
  await run("make", false, "cc a.c\na.c:3: error: no x\nstop");
  await run("make", true);
  await run("lint", false, "3 problems");
  while (steps(line).length === 0) await line.step();
  expect(steps(line)).toEqual(["digest"]);
  const { text } = line.requests.at(-1);
  expect(text).toContain(`Tasks:
- Fix the build (latest)
Changed files:
- src/a.ts (+4 -2)
Failed when last run:
- run_command lint: 3 problems
Failed, then passed:
- run_command make: a.c:3: error: no x
Open to-dos:
- Ship it</note>`);
  expect([text.includes("Current rules"), text.includes("Outdated rules")]).toEqual([true, false]);
  expect(line.requests.some(asksSummary)).toBe(false);
});

const talkative = { text: "I found something that is worth a long remark. ".repeat(40) };

test("a summary extends the cached prefix, is billed, and comes before the newest message", async () => {
  await using line = await working({ reply: talkative });
  while (line.context.size() < line.context.budget().limit - 600)
    await line.step(line.requests.length ? undefined : "Task A");
  const taskB = `Task B: ${"照做 ".repeat(400)}`;
  await line.step(taskB);
  const [before, asking, after] = line.requests.slice(-3);
  expect(asking.text).toStartWith(before.text);
  expect(line.ofType("usage").at(-2).cause).toBe("summary");
  expect(after.text).toMatch(/Task A.*The port is 8812.*Task B/s);
  expect(after.entries.at(-1).text).toBe(taskB);
  await line.step("next");
  expect(steps(line)).toEqual(["summary"]);
  expect(line.ofType("text_delta").some(({ text }) => text.includes("8812"))).toBe(false);
});

test.each([
  ["a call", { text: SUMMARY, toolCalls: [read()] }],
  ["a cut", { text: SUMMARY, truncated: true }],
  ["a refusal in words", "Sorry, I cannot help with that."],
  ["bare headings", "## Done\n## Next"],
  ["too much", SUMMARY + " and more".repeat(1000)],
  ["an error", { error: { status: 400 } }],
])("a summary that is %s gives way to the digest", async (_name, summary) => {
  await using line = await working({ reply: talkative, summary });
  await work(line, 4, 50);
  expect(await line.runtime.runPromise(line.context.compact(""))).toMatchObject({
    step: "digest",
    failure: expect.any(String),
  });
  await line.step("next");
});

test("three failed summaries open the breaker, and /compact closes it", async () => {
  const summary = { text: "No." };
  await using line = await working({ reply: talkative, summary });
  const until = async (count: number) => {
    while (steps(line).length < count) await line.step(line.requests.length ? undefined : "go");
  };
  await until(5);
  expect(line.requests.filter(asksSummary)).toHaveLength(3);
  expect(line.ofType("notice").filter(({ text }) => text.includes("until /compact"))).toHaveLength(1);
  summary.text = SUMMARY;
  await line.runtime.runPromise(line.context.compact("the port"));
  expect(line.requests.at(-1).text).toContain("focus on: the port");
  await until(7);
  expect(steps(line).slice(4)).toEqual(["digest", "summary", "summary"]);
});

test("with summaries off, not even /compact asks a model", async () => {
  await using quiet = await openLine({ script: () => ({ ...talkative, toolCalls: [read()] }), summary: false });
  expect(await quiet.runtime.runPromise(quiet.context.compact(""))).toBeUndefined();
  await work(quiet, 5, 50);
  expect(await quiet.runtime.runPromise(quiet.context.compact(""))).toMatchObject({ step: "digest" });
  expect(quiet.requests).toHaveLength(5);
});

test("one step's results that outgrow the window are shortened, and the small one stays whole", async () => {
  await using line = await working({ reply: { toolCalls: [read(), read({ a: 1 }), read({ a: 2 })] } });
  line.append({ type: "user", text: "go" });
  const { parts } = (await line.runtime.runPromise(line.context.ask)) as any;
  const outputs = [lines("a", 1500), lines("b", 30), lines("c", 1500)];
  outputs.forEach((output, at) =>
    line.append({ type: "tool_result", callId: parts[at].id, tool: "read_file", summary: "", ok: true, output }),
  );
  await line.step();
  expect(line.requests[1].results).toEqual([
    expect.stringMatching(/^a line 0.*cut to fit.*a line 1499/s),
    outputs[1],
    expect.stringContaining("cut to fit"),
  ]);
  expect(line.requests[1].inputTokens).toBeWithin(8000, WINDOW);
});

test("when the user's messages alone overflow, the oldest long ones move to a file", async () => {
  await using line = await working({ reply: { toolCalls: [], text: "Noted." } });
  await line.step("Rule: use tabs.");
  for (let at = 0; at < 8; at++) await line.step(lines(`paste${at}`, 300));
  const { text } = line.requests.at(-1);
  expect(text).toContain("Rule: use tabs.");
  expect(text).toContain(lines("paste7", 300));
  expect(text).not.toContain("paste0 line 150");
  expect(readFileSync(join(line.root, /the whole: (\S+)/.exec(text)![1]), "utf8")).toContain(lines("paste0", 300));
  expect(line.ofType("notice").at(-1).text).toContain("Some moved to .bettercode/context/");
});

test("when nothing can free enough room, it stops with an error and never loops", async () => {
  await using known = await working({ system: "word ".repeat(20_000) });
  expect(await known.fails("go")).toMatchObject({
    kind: "overflow",
    message: expect.stringContaining("cannot make this fit"),
  });
  expect(known.requests).toEqual([]);

  await using line = await working({ contextWindow: undefined, script: () => ({ error: { status: 413 } }) });
  expect((await line.fails(lines("paste", 900))).kind).toBe("overflow");
  expect(line.requests.length).toBeLessThan(5);
});

test("a rewind brings back what a later compaction hid", async () => {
  await using line = await working();
  await work(line, 12, 200);
  line.append({ type: "rewind", to: line.ofType("assistant")[3].seq });
  await line.step();
  expect(line.requests.at(-1).results).toEqual([0, 1, 2].map((at) => lines(`file${at}`, 200)));
});

test("any mix of sizes stays within the window, keeps the first rule, and rebuilds the same from the log", async () => {
  const size = fc.oneof({ weight: 5, arbitrary: fc.nat(100) }, { weight: 1, arbitrary: fc.nat(3000) });
  const turns = fc.array(fc.record({ user: fc.option(size, { freq: 2 }), said: size, result: size }), {
    minLength: 12,
    maxLength: 30,
  });
  await check(
    fc.asyncProperty(turns, async (script) => {
      const reply = { text: "" };
      await using line = await working({ reply, endpoint: { protocol: "anthropic" } });
      line.append({ type: "user", text: "Rule: use tabs." });
      for (const { user, said, result } of script) {
        reply.text = lines("said", said);
        await line.step(user === null ? undefined : lines("问题", user + 1), lines("got", result));
        expect(line.requests.at(-1).text).toContain("Rule: use tabs.");
      }
      expect(rejected(line)).toEqual([]);
      const rebuilt = Transcript.of(liveEntries(JSON.parse(JSON.stringify(line.session.entries()))));
      expect(rebuilt.messages).toEqual(line.session.transcript().messages);
      expect(rebuilt.estimate).toBeGreaterThan(sumTokens(rebuilt.messages));
    }),
    { numRuns: 25 },
  );
}, 30_000);

describe("by price", () => {
  const priced = (model: string) =>
    working({ contextWindow: undefined, endpoint: { protocol: "anthropic", model, contextWindow: 1e6 } });

  test("a warm cache is left alone until a cut pays, and the newest work stays", async () => {
    await using line = await priced("claude-sonnet-5-6");
    await work(line, 20, 600);
    expect(steps(line)).toEqual([]);
    while (steps(line).length === 0) await line.step(undefined, "small");
    expect(line.ofType("compaction")).toMatchObject([{ trigger: "price", step: "hide" }]);
    expect(line.requests.length).toBeWithin(40, 120);
    expect(line.requests.at(-1).results.slice(13, 20)).toEqual(
      [13, 14, 15, 16, 17, 18, 19].map((at) => lines(`file${at}`, 600)),
    );
  });

  test.each([
    ["claude-sonnet-5-6", ["hide"]],
    ["deepseek-v4-pro", []],
    ["unpriced", []],
  ])("after ten idle minutes, %s cuts %j", async (model, expected) => {
    await using line = await priced(model);
    await work(line, 16, 600);
    line.clock.offset = 10 * 60_000;
    await line.step("back again");
    expect(steps(line)).toEqual(expected);
  });
});
