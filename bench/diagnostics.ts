/**
 * Breaks and mends a published crate and a published npm package through the executable. Prints the time from an edit to
 * its diagnostics, and the size of a failed build's result beside cargo's own output. It downloads both packages.
 * With a folder as its argument, it also saves those outputs there, for counting tokens.
 */
import { cpSync, mkdirSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import type { World } from "../test/support";
import { edit, TOOLCHAINS, use, worldOf } from "../test/tools/steps";
import { median } from "./race/harness/statistics";

type Change = [path: string, good: string, bad: string];

const ROUNDS = 3;
const config = { tools: { diagnostics: { wait_ms: 60_000 } } };
const [saveTo] = process.argv.slice(2);

function sh(world: World, script: string): string {
  const { stdout, stderr } = Bun.spawnSync(["sh", "-c", script], { cwd: world.root });
  return `${stdout.toString()}${stderr.toString()}`;
}

/** From each reply to the request that holds its result. */
function stepTimes({ requests }: World): number[] {
  return requests.slice(1).map(({ arrivedAt }, at) => arrivedAt - requests[at]!.answeredAt!);
}

async function timeEdits(name: string, [path, good, bad]: Change, fetch: (world: World) => void): Promise<void> {
  const rounds = Array.from({ length: ROUNDS }, () => [edit(path, good, bad), edit(path, bad, good)]).flat();
  await using world = await worldOf([use("get_diagnostics", { path }), ...rounds], { config, env: TOOLCHAINS });
  fetch(world);
  await world.run(["--trust", "Go"]);
  const verdicts = world.results.slice(1).map((result) => result.split("\n")[1]);
  if (verdicts.some((verdict, at) => verdict !== (at % 2 ? "No new errors." : "New errors:"))) {
    throw new Error(world.results.join("\n"));
  }
  const [start, ...edits] = stepTimes(world);
  console.log(`${name}: first answer ${Math.round(start!)} ms, edit to diagnostics ${Math.round(median(edits))} ms`);
}

function fetchCrate(world: World): void {
  sh(world, "cargo new --lib fetch && cd fetch && cargo add regex-syntax@=0.8.12 && cargo vendor");
  cpSync(join(world.root, "fetch/vendor/regex-syntax"), world.project, { recursive: true });
  // Its one optional dependency would need the registry.
  const manifest = world.read("Cargo.toml").replace(/\[dependencies\.arbitrary\][^]*?true\n|"dep:arbitrary"/g, "");
  world.write({ "Cargo.toml": manifest });
}

const fetchPackage = (compiler: string) => (world: World) => {
  sh(world, "npm pack rxjs@7.8.2 && tar xf rxjs-7.8.2.tgz && cp -r package/src package/tsconfig.json project");
  mkdirSync(world.path("node_modules"));
  sh(world, `ln -s "${join(import.meta.dir, "..", compiler)}" project/node_modules/typescript`);
};

const BREAKS: Record<string, Change> = {
  "a new parameter": ["src/hir/interval.rs", "pub fn negate(&mut self)", "pub fn negate(&mut self, _all: bool)"],
  "a changed type": ["src/hir/interval.rs", "fn is_canonical(&self) -> bool", "fn is_canonical(&self) -> u8"],
  "a renamed method": ["src/ast/parse.rs", "fn bump_space(&self)", "fn skip_space(&self)"],
};
const argument: Change = ["src/internal/util/isFunction.ts", "(value: any)", "(value: any, strict: boolean)"];

await timeEdits("regex-syntax, rust-analyzer", BREAKS["a new parameter"]!, fetchCrate);
await timeEdits("rxjs, TypeScript 7", argument, fetchPackage("node_modules/typescript"));
await timeEdits("rxjs, TypeScript 5", argument, fetchPackage(".cache/language-servers/node_modules/typescript"));

for (const [name, change] of Object.entries(BREAKS)) {
  await using world = await worldOf([edit(...change), use("cargo_check")], { env: TOOLCHAINS });
  fetchCrate(world);
  await world.run("Go");
  const [ours, raw] = [world.results[1]!, sh(world, "cd project && cargo check --all-targets --offline")];
  console.log(`regex-syntax, ${name}: ${ours.length} characters, against ${raw.length} from cargo`);
  if (saveTo) writeFileSync(join(saveTo, `${name}.json`), JSON.stringify({ ours, raw }));
}
