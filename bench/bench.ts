import { basename, join } from "node:path";
import { build } from "../scripts/executable";

const USAGE = `Usage: bun run bench [race [--help | OPTIONS] | growth [NAME...] | install-peers]
Without an argument it runs the race, then every growth script.`;

function run(script: string, args: string[] = []): boolean {
  const command = [process.execPath, join(import.meta.dir, script), ...args];
  return Bun.spawnSync(command, { stdio: ["ignore", "inherit", "inherit"] }).success;
}

function growth(names: string[]): boolean {
  const all = [...new Bun.Glob("growth/*.ts").scanSync(import.meta.dir)].map((path) => basename(path, ".ts")).sort();
  const unknown = names.find((name) => !all.includes(name));
  if (unknown) fail(`"${unknown}" is not one of: ${all.join(", ")}`);
  const results = (names.length > 0 ? names : all).map((name) => {
    console.log(`\n## ${name}`);
    return run(`growth/${name}.ts`);
  });
  return results.every(Boolean);
}

function fail(message: string): never {
  console.error(message);
  process.exit(2);
}

const [part, ...args] = process.argv.slice(2);
if (part === "install-peers") process.exit(run("race/install-peers.ts") ? 0 : 1);
if (part !== undefined && part !== "race" && part !== "growth") fail(USAGE);

await build({ onlyIfStale: true });
const raced = part === "growth" || run("race/race.ts", args);
const grew = part === "race" || growth(args);
process.exit(raced && grew ? 0 : 1);
