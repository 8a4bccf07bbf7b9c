import { expect, test } from "bun:test";
import { cacheMisses } from "../../src/services/context/spending";
import { call, startWorld } from "../support";

const prices = { input: 10, output: 100, cache_read: 1 };
const usage = (input: number, cached: number) => ({ usage: { input, cached, output: 100 } });

test("/cost and /context explain a session, and the project's sum counts a fork's past once", async () => {
  await using world = await startWorld({
    provider: { prices },
    files: { "big.txt": "a line of some length\n".repeat(900), "small.txt": "x\n" },
    script: [
      call("read_file", { path: "big.txt" }, usage(2000, 0)),
      call("read_file", { path: "small.txt" }, usage(9000, 2000)),
      { text: "Read.", ...usage(9100, 0) },
      { text: "## Done\nRead both.\n## Next\nNothing.", ...usage(9300, 9100) },
      { text: "Again.", breaksPrefix: true, ...usage(3000, 0) },
    ],
  });
  const data = async (...args: string[]) => (await world.run(["--output", "json", ...args])).result.data;
  await world.run("Read both");

  const context = await data("-c", "/context");
  expect(context.size).toBeWithin(9100, 9130);
  expect(context.shares.reduce((sum: number, it: any) => sum + it.amount, 0)).toBeWithin(
    context.size - 4,
    context.size + 4,
  );
  expect(context.shares.toSorted((a: any, b: any) => b.amount - a.amount)[0].label).toBe("Tool results");

  expect((await world.run(["-c", "/compact"])).stdout).toStartWith("Compacted: made a summary, 9.11K to ");
  await world.run(["-c", "再来一次"]);
  const { total, causes, turns, dearest, misses } = await data("-c", "/cost");
  expect(total.cost).toBeCloseTo((21_300 * 10 + 11_100 + 500 * 100) / 1e6, 9);
  const requests = (lines: any[]) => lines.map(({ label, bill }) => [label, bill.requests]);
  expect(requests(causes)).toEqual([
    ["answers", 4],
    ["summaries", 1],
  ]);
  expect(requests(turns)).toEqual([
    ["1. Read both", 4],
    ["2. 再来一次", 1],
  ]);
  expect(dearest).toMatchObject([{ call: "read_file big.txt", requests: 3 }]);
  expect(dearest[0].cost).toBeCloseTo((dearest[0].tokens * (10 + 1 + 1)) / 1e6, 9);
  expect(misses).toEqual([
    { request: 3, tokens: 9000, reason: "the provider lost an unchanged prefix" },
    { request: 5, tokens: 3000, reason: "compaction (manual)" },
  ]);

  await world.run(["-c", "/session fork"]);
  expect((await world.run("/cost")).stdout).toMatch(
    /^Cost of this project: \$0\.2741\n.*\d{4}-\d\d-\d\d test-model +5 /s,
  );
  expect(await world.run(["-c", "--max-cost", "0.27", "more"])).toMatchObject({
    exitCode: 1,
    stderr: expect.stringContaining("cost limit"),
  });
});

test("/context shows the system prompt and the tools before the first message", async () => {
  await using world = await startWorld({ script: ["Hi."] });
  const { size, shares } = (await world.run(["--output", "json", "/context"])).result.data;
  expect(shares.map(({ label }: any) => label)).toEqual(["System prompt", "Tool definitions"]);
  await world.run("Hello");
  expect(size / world.requests[0]!.inputTokens).toBeWithin(0.9, 1.4);
});

test("a miss is put down to a switch, a rewind or a pause", () => {
  const request = (minute: number, model = "a", cacheRead = 0) => {
    const counts = { input: 10_000 - cacheRead, cacheRead, cacheWrite: 0, cacheWriteHour: 0 };
    return { type: "usage", cause: "answer", provider: "p", model, time: minute * 60_000, usage: counts };
  };
  const entries: any[] = [
    request(0),
    request(1, "a", 9984),
    request(21),
    { type: "rewind" },
    request(22),
    { type: "model" },
    request(23, "b"),
  ];
  expect(cacheMisses(entries, () => ({ model: "claude", baseUrl: "" }) as any).map(({ reason }) => reason)).toEqual([
    "the cache expired in 20 idle minutes",
    "rewind",
    "switch to b",
  ]);
});

test("the total counts two sub-agents and a summary, and a resume on another day extends the same prefix", async () => {
  const paid = usage(1000, 0);
  const delegate = (task: string) => call("agent", { role: "general", task }, paid);
  await using world = await startWorld({
    provider: { prices },
    routes: ["Count A", "Count B"].map((when) => ({ when, script: [{ text: "A long count. ".repeat(200), ...paid }] })),
    script: [
      delegate("Count A"),
      delegate("Count B"),
      { text: "Counted.", ...paid },
      { text: "Still.", ...paid },
      { text: "## Done\nCounted.\n## Next\nNothing.", ...paid },
    ],
  });
  // These zones are 26 hours apart, so never on the same date.
  await world.run("Count", { env: { TZ: "Etc/GMT+12" } });
  const before = world.requests.at(-1)!;
  world.write({ "new.txt": "x" });
  await world.run(["-c", "And now?"], { env: { TZ: "Etc/GMT-14" } });
  const after = world.requests.at(-1)!;
  expect(after.text).toStartWith(before.text);
  expect(new Set(after.text.match(/\d{4}-\d\d-\d\d/g)).size).toBe(2);

  await world.run(["-c", "/compact"]);
  const { cost, data } = (await world.run(["-c", "--output", "json", "/cost"])).result;
  expect(data.causes.map(({ label, bill }: any) => `${label} ${bill.requests}`)).toEqual([
    "answers 4",
    "sub-agents 2",
    "summaries 1",
  ]);
  expect(cost).toBeCloseTo(7 * 0.02, 9);
});

test("/compact gives both sizes on one scale, also if the server counts fewer tokens than we guess", async () => {
  await using world = await startWorld({
    files: { "big.txt": "a line of text\n".repeat(600) },
    script: [call("read_file", { path: "big.txt" }), { text: "Read.", ...usage(300, 0) }, "## Done\nRead it."],
  });
  await world.run("Read it");
  const { before, after } = (await world.run(["--output", "json", "-c", "/compact"])).result.data;
  expect(before).toBeWithin(300, 320);
  expect(after).toBeWithin(50, 150);
});
