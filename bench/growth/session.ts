import { readdirSync, readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { placesAt } from "../../src/services/project/project";
import { recentSessions } from "../../src/services/session/browse";
import { call, startWorld } from "../../test/support";
import { medianMs, row } from "../budget";
import { median } from "../race/harness/statistics";
import { startSink } from "../sink";

const RUNS = 7;
const STEPS_TIMED = 30;
const page = (label: unknown) => `const value${label} = compute("a line of code", ${label});\n`.repeat(42);

const arrivals: number[] = [];
let bytes = 0;
let callsLeft = 0;
using sink = startSink((size) => {
  arrivals.push(performance.now());
  bytes = size;
  const target = { name: "read_file", arguments: JSON.stringify({ path: "f.txt", offset: callsLeft, limit: 1 }) };
  return callsLeft-- > 0 ? { tool_calls: [{ index: 0, function: target }] } : { content: "Done." };
});

await using world = await startWorld({
  files: { "f.txt": page(0) },
  script: [call("read_file", { path: "f.txt" }), "Done."],
});
await world.run("Read the file.");
const userFolder = join(world.home, ".bettercode");
const project = { ...placesAt(world.project), userFolder };
const folder = join(userFolder, "sessions", project.key);
const sample = readFileSync(
  join(
    folder,
    readdirSync(folder).find((name) => name.endsWith(".jsonl"))!,
  ),
  "utf8",
);
const entries = Bun.JSONL.parse(sample) as any[];
const first = (type: string) => entries.find((entry) => entry.type === type);

/** Stores a log that repeats the real step, with a result of 2 KB each time. */
function store(id: string, steps: number): void {
  const repeated = Array.from({ length: steps }, (_, at) => [
    { ...first("usage"), estimated: true },
    { ...first("assistant"), parts: [{ ...first("assistant").parts[0], id: `c${at}` }] },
    { ...first("tool_result"), callId: `c${at}`, metadata: { path: `f${at}.txt` }, output: page(at % 10) },
  ]);
  const all = [...entries.slice(0, entries.indexOf(first("usage"))), ...repeated.flat()];
  writeFileSync(
    join(folder, `${id}.jsonl`),
    all.map((entry, seq) => `${JSON.stringify({ ...entry, seq })}\n`).join(""),
  );
}

const provider = world.provider({ base_url: sink.url.href, context_window: 10_000_000 });
world.writeHome({ ".bettercode/config.yaml": { providers: [provider] } });
const gaps = () => median(arrivals.splice(0).flatMap((time, at, all) => (at > 0 ? [time - all[at - 1]!] : [])));

const resumes: number[] = [];
for (let run = 0; run < RUNS; run++) {
  store("long", 5000);
  const started = performance.now();
  await world.run(["-r", "long", "go on"]);
  resumes.push(arrivals.splice(0)[0]! - started);
}
row(`resume 5,000 steps, to the request of ${(bytes / 1e6).toFixed(1)} MB`, median(resumes), 200, "ms");

const [steps, sendings]: number[][] = [[], []];
for (let run = 0; run < RUNS; run++) {
  store("large", 1500);
  callsLeft = STEPS_TIMED;
  await world.run(["-r", "large", "go on"]);
  steps.push(gaps());
  const bare = `const body = Buffer.alloc(${bytes}, "x");
for (let left = ${STEPS_TIMED}; left >= 0; left--) await (await fetch("${sink.url.href}", { method: "POST", body })).text();`;
  await Bun.spawn([process.execPath, "-e", bare], { env: {} }).exited;
  sendings.push(gaps());
}
const large = `a step with ${Math.round(bytes / 4000)}K tokens of history; budget: twice sending them`;
row(large, median(steps), 2 * median(sendings), "ms");

for (let at = 0; at < 1000; at++) store(`s${at}`, 10);
row("list 1,000 sessions, each with its title", await medianMs(RUNS, () => recentSessions(project, 1000)), 30, "ms");
