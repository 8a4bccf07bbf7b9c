import { Database } from "bun:sqlite";
import { existsSync, mkdirSync, readdirSync, renameSync, statSync, utimesSync } from "node:fs";
import { basename, dirname, join } from "node:path";
import { compile, type Form, ROOT } from "./compile";

export const EXECUTABLE = join(ROOT, "dist", process.platform === "win32" ? "bettercode.exe" : "bettercode");

/** Everything that can end up in the executable. */
const SOURCES = ["src", "skills", "agents", "package.json", "bun.lock", "scripts/compile.ts", "scripts/order"];

interface BuildOptions {
  readonly onlyIfStale?: boolean;
  readonly outfile?: string;
  readonly form?: Form;
}

/** Builds the executable for this machine. Safe to call from several processes at once, and while it runs. */
export async function build({ onlyIfStale, outfile = EXECUTABLE, form }: BuildOptions): Promise<void> {
  const staging = join(dirname(outfile), "staging");
  mkdirSync(staging, { recursive: true });
  using lock = new Database(join(staging, "lock"));
  lock.run("PRAGMA busy_timeout = 600000; BEGIN EXCLUSIVE");
  if (onlyIfStale && !isStale(outfile)) return;

  const started = new Date();
  const staged = join(staging, basename(outfile));
  await compile(staged, { form });
  // A source saved during the build must count as newer.
  utimesSync(staged, started, started);
  renameSync(staged, outfile);
}

function isStale(executable: string): boolean {
  const built = statSync(executable, { throwIfNoEntry: false })?.mtimeMs ?? 0;
  return SOURCES.map((source) => join(ROOT, source)).some((path) => existsSync(path) && changedSince(path, built));
}

function changedSince(path: string, time: number): boolean {
  const stats = statSync(path);
  if (stats.mtimeMs > time) return true;
  return stats.isDirectory() && readdirSync(path).some((name) => changedSince(join(path, name), time));
}
