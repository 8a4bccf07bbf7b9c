#!/usr/bin/env node
// The command that npm installs. It builds the executable on first use, into the user's home: the package's own
// folder may be read-only, and install scripts may be off.
import { createHash } from "node:crypto";
import { cpSync, mkdirSync, mkdtempSync, renameSync, rmSync, statSync, symlinkSync } from "node:fs";
import { homedir } from "node:os";
import { dirname, join } from "node:path";
import { bunVersion, exe, findBun, handOver, prepare, root } from "./node-side.mjs";

/** Builds from a copy, because Bun runs no macros in a source that lies under node_modules. */
function build(executable) {
  const bun = findBun();
  if (!bun) {
    console.error(`Bun ${bunVersion} is missing. Install bettercode again, with optional dependencies.`);
    process.exit(1);
  }
  mkdirSync(dirname(executable), { recursive: true });
  const scratch = mkdtempSync(`${executable}-`);
  const remove = () => rmSync(scratch, { recursive: true, force: true });
  process.on("exit", remove);

  const [copy, nested] = [join(scratch, "package"), join(root, "node_modules")];
  cpSync(root, copy, { recursive: true, filter: (path) => path !== nested });
  // A dependency is either inside the package or beside it.
  symlinkSync(nested, join(copy, "node_modules"), "junction");
  symlinkSync(dirname(root), join(scratch, "node_modules"), "junction");
  prepare(bun, ["build.ts"], { cwd: copy });
  renameSync(join(copy, "dist", `bettercode${exe}`), executable);
  remove();
}

const installation = createHash("sha256").update(root).digest("hex").slice(0, 12);
const executable = join(homedir(), ".bettercode", "builds", installation, `bettercode${exe}`);
const built = statSync(executable, { throwIfNoEntry: false })?.mtimeMs ?? 0;
if (built < statSync(join(root, "package.json")).ctimeMs) build(executable);
handOver(executable, process.argv.slice(2));
