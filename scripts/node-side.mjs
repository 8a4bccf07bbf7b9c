// What bootstrap.mjs and launch.mjs share. Both run on plain Node, before there is an executable.
import { spawn, spawnSync } from "node:child_process";
import { readdirSync, readFileSync } from "node:fs";
import { createRequire } from "node:module";
import { constants } from "node:os";
import { dirname, join } from "node:path";
import { fileURLToPath } from "node:url";

export const root = dirname(dirname(fileURLToPath(import.meta.url)));
export const bunVersion = JSON.parse(readFileSync(join(root, "package.json"), "utf8")).dependencies.bun;
export const exe = process.platform === "win32" ? ".exe" : "";

/** The pinned Bun, or nothing if it is not installed. */
export function findBun() {
  const isPinned = (path) => spawnSync(path, ["--version"]).stdout?.toString().trim() === bunVersion;
  return [...packagedBuns(), "bun"].find(isPinned);
}

/** Bun's install script moves the program out of its platform package. Where scripts are off, it is still there. */
function packagedBuns() {
  try {
    const modules = dirname(dirname(createRequire(import.meta.url).resolve("bun/package.json")));
    const platforms = readdirSync(join(modules, "@oven")).map((name) => join("@oven", name, "bin", `bun${exe}`));
    return [join("bun", "bin", "bun.exe"), ...platforms].map((path) => join(modules, path));
  } catch {
    return [];
  }
}

/** Runs a set-up step, and keeps stdout for the agent's answer. */
export function prepare(command, args, options = {}) {
  const { status, error } = spawnSync(command, args, { cwd: root, stdio: ["ignore", 2, 2], ...options });
  if (status === 0) return;
  console.error(`Setting up failed at: ${command} ${args.join(" ")}${error ? `\n${error.message}` : ""}`);
  process.exit(1);
}

/** Runs a program in our place, and exits as it does. */
export function handOver(command, args, options = {}) {
  const child = spawn(command, args, { stdio: "inherit", ...options });
  // The terminal sends Ctrl+C to the child itself.
  process.on("SIGINT", () => {});
  for (const signal of ["SIGTERM", "SIGHUP"]) process.on(signal, () => child.kill(signal));
  child.on("exit", (code, signal) => process.exit(code ?? 128 + constants.signals[signal]));
}
