// Times each tool through the executable, beside the bare work that it cannot do without: `bun bench/tools.ts TREE`.
// TREE is a large git checkout of C code, such as Linux. It is only read. The other inputs are made here.
import { readdirSync, readFileSync, writeFileSync } from "node:fs";
import { join, resolve } from "node:path";
import { smallText } from "../src/host/quiet-reads";
import { call, startWorld, type World } from "../test/support";
import { TOOLCHAINS } from "../test/tools/steps";
import { median, sum } from "./race/harness/statistics";
import { RIPGREP } from "./ripgrep";

const [given, only = ""] = process.argv.slice(2);
if (!given) throw new Error("Usage: bun bench/tools.ts TREE [REGEX OF ROWS]");
const TREE = resolve(given);
const RUNS = Number(process.env.RUNS ?? 5);

const lines = (count: number, line: (n: number) => string) =>
  Array.from({ length: count }, (_, n) => `${line(n)}\n`).join("");
const code = (count: number, name: string) => lines(count, (n) => `  const ${name}${n} = load(${n}, "${name}");`);
const LOG = lines(1_400_000, (n) => `2027-01-01T00:00:00Z INFO request ${n} served in ${n % 97} ms from the cache`);
const ONE_LINE = `${code(28_000, "value").replaceAll("\n", "")}state = 0;`;
const SOURCES = Array.from({ length: 2000 }, (_, n) => `src/${n % 50}/file${n}.txt`);
const paragraph = (n: number) => `<h2>Part ${n}</h2><p>Some <b>text</b> with <a href="/${n}">a link</a>.</p>`;
const PAGES: Record<string, string> = { "/small": lines(100, paragraph), "/large": lines(50_000, paragraph) };

using site = Bun.serve({
  hostname: "127.0.0.1",
  port: 0,
  fetch: ({ url }) => new Response(PAGES[new URL(url).pathname], { headers: { "content-type": "text/html" } }),
});
let next: (results: string[]) => any;
await using world: World = await startWorld({
  files: Object.fromEntries(SOURCES.map((path) => [path, code(100, "old")])),
  git: true,
  args: ["--permission-mode", "allow", "--trust"],
  env: TOOLCHAINS,
  contextWindow: 10_000_000,
  script: ({ results }: any) => next(results),
});
world.write(Object.fromEntries(SOURCES.map((path) => [path, code(100, "new")])));
world.write({ "small.txt": `${code(100, "value")}state = 0;\n`, "one-line.txt": ONE_LINE, "big.log": LOG });
world.write({ "long.txt": `${code(250_000, "value")}state = 0;\n`, ".gitignore": "*.log\n" });

interface Case {
  readonly name: string;
  /** Of run `n`. */
  step(n: number): ReturnType<typeof call>;
  floor(): unknown;
  /** Each result must hold it. */
  readonly shows: string;
  readonly inTree?: boolean;
}

const bare = (cwd: string, ...argv: string[]) => Bun.spawnSync(argv, { cwd, env: world.env });
const rewrite = (name: string) => writeFileSync(join(world.root, "copy"), world.bytes(name));
const read = (name: string, path: string, offset: number, shows: string): Case => ({
  name: `read_file: ${name}`,
  step: (n) => call("read_file", { path, offset: offset && offset + RUNS - n }),
  floor: () => readFileSync(world.path(path)),
  shows,
});
const edit = (name: string, path: string): Case => ({
  name: `edit_file: ${name}`,
  step: (n) => call("edit_file", { path, old_text: "state = ", new_text: `state = ${n}` }),
  floor: () => rewrite(path),
  shows: "Edited",
});
const refusedEdit = (name: string, path: string, old_text: string, shows: string): Case => ({
  name: `edit_file: ${name}`,
  step: (n) => call("edit_file", { path, old_text, new_text: `${n}` }),
  floor: () => world.read(path),
  shows,
});
const search = (name: string, pattern: string, path: string | undefined, shows: string): Case => ({
  name: `search_code: ${name}`,
  step: () => call("search_code", { pattern, path }),
  floor: () => bare(path ? world.project : TREE, RIPGREP, "-n", pattern, path ?? "."),
  shows,
  inTree: !path,
});
const find = (pattern: string): Case => ({
  name: `find_files: ${pattern} in the tree`,
  step: () => call("find_files", { pattern }),
  floor: () => bare(TREE, RIPGREP, "--files", "-g", pattern),
  shows: "/",
  inTree: true,
});
const git = (name: string, command: string[], shows: string, inTree = true): Case => ({
  name: `git_${command[0]}: ${name}`,
  step: () => call(`git_${command[0]}`, {}),
  floor: () => bare(inTree ? TREE : world.project, "git", ...command),
  shows,
  inTree,
});
const shell = (command: string, shows: string): Case => ({
  name: `run_command: ${command}`,
  step: () => call("run_command", { command }),
  floor: () => bare(world.project, "bash", "-c", command),
  shows,
});
const web = (name: string, path: string): Case => ({
  name: `web_fetch: ${name}`,
  step: () => call("web_fetch", { url: new URL(path, site.url).href }),
  floor: async () => new HTMLRewriter().on("a", {}).transform(await (await fetch(new URL(path, site.url))).text()),
  shows: "## Part 1",
});

const CASES: Case[] = [
  read("100 lines", "small.txt", 1, "value99"),
  read("the end of a 100 MB log", "big.log", 1_399_000, "request 1399100 "),
  read("one line of 1 MB", "one-line.txt", 0, "Unchanged|value9 "),
  edit("100 lines", "small.txt"),
  edit("one line of 1 MB", "one-line.txt"),
  edit("10 MB", "long.txt"),
  refusedEdit("a miss in 10 MB", "long.txt", "const value7 = fetch(7);", "MATCH_NOT_FOUND"),
  refusedEdit("a million matches in 10 MB", "long.txt", "a", "MATCH_NOT_UNIQUE"),
  {
    name: "write_file: 400 KB",
    step: (n) => call("write_file", { path: `written${n}.txt`, content: code(10_000, `v${n}`) }),
    floor: () => writeFileSync(join(world.root, "copy"), code(10_000, "v0")),
    shows: "Created",
  },
  search("100 lines", "value7", "small.txt", "value77"),
  search("a 100 MB log", "request 13999\\d+", "big.log", "1399999"),
  search("one line of 1 MB", "value27000", "one-line.txt", "value27000"),
  search("a rare word in the tree", "kmem_cache_create_usercopy", undefined, "slab"),
  search("a common word in the tree", "return", undefined, "narrow"),
  search("Chinese in the tree", "内存管理", undefined, "zh_CN"),
  find("*.c"),
  find("**/sched/*.h"),
  git("the tree", ["status", "--short"], "##"),
  git("the tree", ["diff"], "No changes|diff"),
  git("the tree", ["log", "-10"], "\\d-\\d"),
  git("2,000 files, 14 MB", ["diff"], "new99", false),
  {
    name: "get_diagnostics: one file of the tree, by clangd",
    step: () => call("get_diagnostics", { path: "scripts/unifdef.c" }),
    floor: () => bare(TREE, "clangd", "--check=scripts/unifdef.c", "--check-locations=false"),
    shows: "\\d errors?, ",
    inTree: true,
  },
  shell("echo up", "up"),
  shell("cat big.log", "request 1399999"),
  shell("cat one-line.txt", "state"),
  web("7 KB", "/small"),
  web("3.5 MB", "/large"),
];

/** Of the executable's own threads, without its children. Unlike the wall time, it means something on a busy machine. */
function cpuMs(pid: number): number {
  const threads = readdirSync(`/proc/${pid}/task`).map((id) => smallText(`/proc/${pid}/task/${id}/schedstat`));
  return sum(threads.map((text) => Number.parseInt(text) || 0)) / 1e6;
}

const rows: { name: string; ours: number; floor: number; cpu: number }[] = [];
for (const { name, step, floor, shows, inTree } of CASES.filter(({ name }) => new RegExp(only).test(name))) {
  const [floors, cpu]: [number[], number[]] = [[], []];
  // The two take turns, so that a busy machine slows both. A folder is listed between the calls, since the same
  // call with the same result, or a row of errors, would stop the turn.
  next = async (results) => {
    const [n, isBetween] = [results.length >> 1, results.length % 2];
    if (isBetween) cpu.push(cpuMs(running.child.pid) - cpu.pop()!);
    if (isBetween && !new RegExp(shows).test(results.at(-1)!)) {
      console.error(`${name} gave: ${results.at(-1)!.slice(0, 300)}`);
      process.exitCode = 1;
    }
    if (isBetween) return call("read_file", { path: ".", limit: 1, offset: n + 1 });
    if (n > RUNS) return "Done.";
    const started = performance.now();
    await floor();
    floors.push(performance.now() - started);
    cpu.push(cpuMs(running.child.pid));
    return step(n);
  };
  const running = world.spawn([...(inTree ? ["--project", TREE] : []), "Go"]);
  await running.exited;
  const requests = world.requests.splice(0);
  const times = requests.flatMap(({ arrivedAt }, at) => (at % 2 ? [arrivedAt - requests[at - 1]!.answeredAt!] : []));
  // The first call also loads the tool.
  rows.push({ name, ours: median(times.slice(1)), floor: median(floors.slice(1)), cpu: median(cpu.slice(1)) });
}

const figure = (value: number) => value.toFixed(1).padStart(9);
console.log(
  `${"Medians in ms, from the model's call to the next request".padEnd(56)}     ours    floor    above  own CPU`,
);
for (const { name, ours, floor, cpu } of rows.sort((a, b) => b.ours - b.floor - (a.ours - a.floor))) {
  console.log(name.padEnd(56) + [ours, floor, ours - floor, cpu].map(figure).join(""));
}
