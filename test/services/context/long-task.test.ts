import { expect, test } from "bun:test";
import { readdirSync, rmSync } from "node:fs";
import { call, startWorld } from "../../support";

const RULE = "Rule: 永远不要改 vendor/, and use tabs.";
const SUMMARY = "## Done\nRead many files.\n## Next\nRead the rest.";
const asksSummary = (request: any) => request.entries.at(-1).text.startsWith("<note>Pause the work");
const text = (label: string, lines: number) =>
  Array.from({ length: lines }, (_, at) => `${label} holds value ${at}\n`).join("");
const filesOf = (count: number, lines: number) =>
  Object.fromEntries(Array.from({ length: count }, (_, at) => [`f${at}.txt`, text(`file${at}`, lines)]));

test("1,000 steps fit a 32K window, and the first message's rule is in the last request", async () => {
  let step = 0;
  await using world = await startWorld({
    contextWindow: 32_000,
    breaksPrefix: true,
    files: filesOf(1000, 60),
    script(request) {
      if (asksSummary(request)) return SUMMARY;
      return step < 1000
        ? call("read_file", { path: `f${step}.txt` }, { text: `Reading file ${step++} next.` })
        : "Finished.";
    },
    // The server keeps each request, and a thousand of this size are too many.
    onRequest: () =>
      void (world.requests.length > 1 && world.requests.at(-2)!.kind === "main" && world.requests.splice(-2, 1)),
  });
  const run = await world.run(["--output", "json", `${RULE} Read every file.`]);
  expect(run.result).toMatchObject({ exitCode: 0, answer: "Finished." });
  expect(world.requests.map(({ kind }) => kind)).toEqual(["main"]);
  expect(world.requests[0].text).toContain(`${RULE} Read every file.`);
  const steps = run.events.flatMap((event) => (event.type === "compaction" ? [event.step] : []));
  expect(new Set(steps)).toEqual(new Set(["hide", "digest", "summary"]));
  expect(steps.length).toBeLessThan(50);
}, 60_000);

test("killed during a compaction, it resumes, compacts once, and sends the same prefix ever after", async () => {
  const asked = Promise.withResolvers<void>();
  let phase = "first";
  let step = 0;
  await using world = await startWorld({
    protocol: "anthropic",
    contextWindow: 16_000,
    files: filesOf(40, 20),
    script(request) {
      if (asksSummary(request)) return phase === "first" ? (asked.resolve(), new Promise(() => {})) : SUMMARY;
      if (phase === "first")
        return call("read_file", { path: `f${step++}.txt` }, { reasoning: "Hmm.", text: text("remark", 120) });
      return { text: "Done.", reasoning: "So.", breaksPrefix: phase === "second" };
    },
  });
  const killed = world.spawn(RULE);
  await asked.promise;
  killed.kill("SIGKILL");
  await killed.exited;

  phase = "second";
  expect(await world.run(["-c", "go on"])).toMatchObject({
    exitCode: 0,
    stderr: expect.stringContaining("made a summary"),
  });
  expect(world.requests.at(-1)!.text).toMatch(/永远不要改.*Read many files.*go on/s);
  phase = "third";
  expect(await world.run(["-c", "next"])).toMatchObject({
    exitCode: 0,
    stderr: expect.not.stringContaining("Compacted"),
  });
});

test("the model can search and read what was hidden, also after the files were deleted", async () => {
  const pointer = (request: any) => /hidden: (\S+) lines (\d+)-/.exec(request.results[0])!;
  const reads = Array.from({ length: 8 }, (_, at) => call("read_file", { path: `f${at}.txt` }, { breaksPrefix: true }));
  await using world = await startWorld({
    contextWindow: 16_000,
    git: true,
    files: filesOf(8, 300),
    script: [
      ...reads,
      { text: "Read.", breaksPrefix: true },
      (request) =>
        call("search_code", { pattern: "file0 holds value 77$", path: pointer(request)[1].replace(/[^/]+$/, "") }),
      (request) => call("read_file", { path: pointer(request)[1], offset: Number(pointer(request)[2]), limit: 1 }),
      call("read_file", { path: "f0.txt" }),
      { text: "Found.", breaksPrefix: true },
    ],
  });
  await world.run("Read them all.");
  expect(world.git("status", "--porcelain")).toBe("");
  rmSync(world.path(".bettercode"), { recursive: true });
  expect((await world.run(["-c", "What did f0 hold?"])).exitCode).toBe(0);
  expect(world.requests.at(-2)!.results.slice(-2)).toEqual([
    expect.stringContaining("file0 holds value 77"),
    expect.stringContaining("file0 holds value 0"),
  ]);
  expect(world.results.at(-1)).toContain("file0 holds value 299");

  expect(readdirSync(world.path(".bettercode/context"))).toHaveLength(1);
  await world.run(["-c", "/clear"]);
  expect(readdirSync(world.path(".bettercode/context"))).toEqual([]);
});
