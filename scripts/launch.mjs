#!/usr/bin/env node
// The command that npm installs. It builds the executable on first use, into the user's home: the package's own
// folder may be read-only, and install scripts may be off.
import { createHash } from "node:crypto";
import { statSync } from "node:fs";
import { homedir } from "node:os";
import { join } from "node:path";
import { bunVersion, exe, findBun, handOver, prepare, root } from "./node-side.mjs";

function build(executable) {
  const bun = findBun();
  if (!bun) {
    console.error(`Bun ${bunVersion} is missing. Install bettercode again, with optional dependencies.`);
    process.exit(1);
  }
  console.error("Building BetterCode for this machine. This happens once, and takes up to a minute.");
  prepare(bun, ["build.ts", "--outfile", executable]);
}

const installation = createHash("sha256").update(root).digest("hex").slice(0, 12);
const executable = join(homedir(), ".bettercode", "builds", installation, `bettercode${exe}`);
const built = statSync(executable, { throwIfNoEntry: false })?.mtimeMs ?? 0;
if (built < statSync(join(root, "package.json")).ctimeMs) build(executable);
handOver(executable, process.argv.slice(2));
