import { expect, test } from "bun:test";
import { readdirSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { isChild } from "../agent/delegation";
import { ALLOW, plain, use, worldWith } from "../services/mcp/servers";
import { call, type RecordedRequest, together } from "../support";
import { processesOf } from "./processes";
import { isFull, SOAK_STEPS, TIMEOUT_MS } from "./size";

const SERVER = join(import.meta.dir, "../tools/lsp/scripted-server.ts");
const FILES = 20;
/** The first steps load the code and warm the compiler. */
const WARM_FROM = 0.2;
const MAX_GROWTH_MB = 20;

const text = (label: string) => Array.from({ length: 150 }, (_, at) => `${label} holds value ${at}\n`).join("");

const STEPS = [
  (n: number) => call("edit_file", { path: `f${n % FILES}.toy`, old_text: "END", new_text: `${n}\nEND` }),
  (n: number) => call("read_file", { path: `f${n % FILES}.toy` }),
  (n: number) => use("plain", "echo", { word: n }),
  (n: number) => call("agent", { task: `Job ${n}`, background: n % 2 === 0 }),
  (n: number) => call("run_command", { command: `seq ${n} ${n + 300} | tee out.txt` }),
  () => call("use_tool", { name: "tasks", arguments: { action: "wait" } }),
  (n: number) =>
    together(
      call("search_code", { pattern: `value ${n % 150}$` }),
      call("use_tool", { name: "get_diagnostics", arguments: { path: `f${n % FILES}.toy` } }),
    ),
];

test.skipIf(process.platform !== "linux")(
  "a long session with sub-agents, MCP and a language server ends with flat memory and leaves nothing behind",
  async () => {
    const samples: { megabytes: number; descriptors: number; processes: number }[] = [];
    const sample = () => ({
      megabytes: Number(/RssAnon:\s+(\d+)/.exec(readFileSync(`/proc/${run.child.pid}/status`, "utf8"))[1]) / 1024,
      descriptors: readdirSync(`/proc/${run.child.pid}/fd`).length,
      processes: processesOf(world).length,
    });
    let step = 0;
    const script = (request: RecordedRequest) => {
      world.requests.length = 0;
      if (isChild(request))
        return request.results.length > 0 ? "Done." : together(use("plain", "echo"), STEPS[1](step));
      if (step === SOAK_STEPS) return "Finished.";
      // Here every sub-agent and command has ended.
      if (step % STEPS.length === 0) samples.push(sample());
      return STEPS[step % STEPS.length](step++);
    };
    await using world = await worldWith(
      { plain: plain() },
      {
        args: [...ALLOW, "--trust"],
        git: true,
        contextWindow: 64_000,
        breaksPrefix: true,
        files: Object.fromEntries(Array.from({ length: FILES }, (_, n) => [`f${n}.toy`, `${text(`f${n}`)}END\n`])),
        config: {
          context: { summary: false },
          language_servers: { toy: { command: process.execPath, args: [SERVER, "usual"], extensions: [".toy"] } },
        },
        script,
      },
    );
    const run = world.spawn("Work");
    const { exitCode, stdout, stderr } = await run.exited;
    expect({ exitCode, stdout, errors: stderr.match(/^.*(: [A-Z_]{6,}: |warning).*/gm) }).toEqual({
      exitCode: 0,
      stdout: "Finished.\n",
      errors: null,
    });
    expect(world.read("server.log").match(/^start/gm)).toHaveLength(1);

    // The median of each tenth, since the collector makes single readings jump.
    const tenths = Object.values(Object.groupBy(samples, (_, at) => Math.floor((at * 10) / samples.length)));
    const trend = (key: string) =>
      tenths.map((all) => all.map((one) => one[key]).sort((a, b) => a - b)[all.length >> 1]);
    const growth = (key: string) => trend(key).at(-1) - trend(key)[WARM_FROM * 10];
    if (isFull) for (const key of Object.keys(samples[0])) console.log(key, trend(key).map(Math.round).join(" "));
    expect(growth("processes")).toBe(0);
    // Connections to the model are pooled.
    expect(growth("descriptors")).toBeLessThanOrEqual(2);

    expect(processesOf(world)).toEqual([]);
    expect(readdirSync(world.env.TMPDIR)).toEqual([]);
    expect([...new Bun.Glob("**/*.tmp").scanSync({ cwd: world.root, dot: true })]).toEqual([]);
    expect(growth("megabytes")).toBeLessThan(MAX_GROWTH_MB);
  },
  TIMEOUT_MS,
);
