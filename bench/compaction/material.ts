import { readFileSync } from "node:fs";
import { join } from "node:path";
import { headAndTail } from "../../src/domain/head-and-tail";
import { OUTPUT_LIMIT } from "../../src/services/tool-registry/outputs";

const ROOT = join(import.meta.dir, "../..");
/** Pinned dependencies, so that the material does not change with this project. */
const SOURCES = ["effect/src", "openai/src", "@anthropic-ai/sdk/src"].map((path) => join(ROOT, "node_modules", path));
const BUILDS = 12;

export interface Material {
  /** The first page of real source files. */
  files: string[];
  /** What the compiler and the bundler really print for some of them, bounded as a tool result is. */
  builds: string[];
}

export function gatherMaterial(): Material {
  const paths = SOURCES.flatMap((cwd) => [...new Bun.Glob("**/*.ts").scanSync({ cwd, absolute: true })].sort());
  const built = paths.filter((_, at) => at % Math.floor(paths.length / BUILDS) === 0);
  const tsc = [join(ROOT, "node_modules/.bin/tsc"), "--ignoreConfig", "--noEmit", "--noResolve", "--pretty", "false"];
  return {
    files: paths.map((path) => readFileSync(path, "utf8").slice(0, OUTPUT_LIMIT)),
    builds: built.flatMap((path) => [
      outputOf([...tsc, path]),
      outputOf([process.execPath, "build", "--target=bun", "--outfile=.cache/bench-build.js", path]),
    ]),
  };
}

function outputOf(command: string[]): string {
  const { stdout, stderr } = Bun.spawnSync(command, { cwd: ROOT });
  const text = `${stdout.toString()}${stderr.toString()}`.replace(/\d+ms/g, "9ms");
  return text.length <= OUTPUT_LIMIT ? text : Object.values(headAndTail(text, { head: 4000, tail: 8000 })).join("\n");
}
