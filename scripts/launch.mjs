#!/usr/bin/env node
// The command that npm installs. It builds the executable on first use, into the user's home: the package's own
// folder may be read-only, and install scripts may be off.
import { createHash } from "node:crypto";
import { homedir } from "node:os";
import { join } from "node:path";
import { bunVersion, exe, findBun, handOver, prepare, root } from "./node-side.mjs";

const bun = findBun();
if (!bun) {
  console.error(`Bun ${bunVersion} is missing. Install bettercode again, with optional dependencies.`);
  process.exit(1);
}
const installation = createHash("sha256").update(root).digest("hex").slice(0, 12);
const executable = join(homedir(), ".bettercode", "builds", installation, `bettercode${exe}`);
prepare(bun, ["build.ts", "--if-stale", "--outfile", executable]);
handOver(executable, process.argv.slice(2));
