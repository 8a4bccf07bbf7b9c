import { parseArgs } from "node:util";
import { build } from "./executable";

const { values } = parseArgs({ options: { "if-stale": { type: "boolean" }, outfile: { type: "string" } } });

try {
  build({ onlyIfStale: values["if-stale"] === true, outfile: values.outfile });
} catch (error) {
  console.error(error instanceof Error ? error.message : error);
  process.exit(1);
}
