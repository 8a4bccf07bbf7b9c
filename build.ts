// `bun run build` finds this file by its name. A script called "build" in package.json would make npm prepare the
// package when it installs from a git URL, and with --global that fails.
import { build } from "./scripts/executable";

try {
  await build({ onlyIfStale: process.argv.includes("--if-stale") });
} catch (error) {
  console.error(error instanceof Error ? error.message : error);
  process.exit(1);
}
