// `bun run build` finds this file by its name. A script called "build" in package.json would make npm prepare the
// package when it installs from a git URL, and with --global that fails.
import { parseArgs } from "node:util";
import { build } from "./scripts/executable";

try {
  const { values } = parseArgs({
    options: { "if-stale": { type: "boolean" }, bytecode: { type: "boolean" }, outfile: { type: "string" } },
  });
  const form = values.bytecode ? "bytecode" : undefined;
  await build({ onlyIfStale: values["if-stale"], outfile: values.outfile, form });
} catch (error) {
  console.error(error instanceof Error ? error.message : error);
  process.exit(1);
}
