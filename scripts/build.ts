import { build } from "./executable";

try {
  build({ onlyIfStale: process.argv.includes("--if-stale") });
} catch (error) {
  console.error(error instanceof Error ? error.message : error);
  process.exit(1);
}
