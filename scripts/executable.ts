import { Database } from "bun:sqlite";
import { existsSync, mkdirSync, readdirSync, renameSync, statSync, utimesSync } from "node:fs";
import { basename, dirname, join } from "node:path";

export const ROOT = dirname(import.meta.dir);
export const EXECUTABLE = join(ROOT, "dist", process.platform === "win32" ? "bettercode.exe" : "bettercode");
export const ORDER_FILE = join(ROOT, "scripts", "bytecode.order");

/** Everything that can end up in the executable. */
const SOURCES = [
  "src",
  "skills",
  "agents",
  "package.json",
  "bun.lock",
  "scripts/executable.ts",
  "scripts/bytecode.order",
];

const FLAGS = [
  "--compile",
  "--minify",
  // Bytecode starts more than twice as fast. Its default format, cjs, has no top-level await.
  "--bytecode",
  "--format=esm",
  // See record-order.ts. It saves a few megabytes in every run.
  `--bytecode-order=${ORDER_FILE}`,
  // Without splitting, a module behind an import() that is never taken still costs time and memory.
  "--splitting",
  // Leaves out 70 MB of Bun's own tools, and BUN_BE_BUN with them. A user's script still finds every Node module.
  "--trim",
  // Most code runs too few times to repay compiling it. Waiting longer saves a third of the CPU time of a short run.
  "--compile-jit-policy=32",
  // Otherwise a cloned repository's .env is read and its bunfig.toml preload is run.
  "--no-compile-autoload-dotenv",
  "--no-compile-autoload-bunfig",
  // So that a skill's script can import the packages beside it. Our own imports are all bundled.
  "--compile-autoload-package-json",
];

export interface CompileOptions {
  readonly libc?: "glibc" | "musl";
  readonly flags?: readonly string[];
}

export function compile(outfile: string, { libc = hostLibc(), flags = [] }: CompileOptions = {}): void {
  const define = `--define=process.env.OPENTUI_LIBC="${libc}"`;
  // OpenTUI also names its glibc library on a path that musl never takes, which would embed it.
  const unused = libc === "musl" ? ["x64", "arm64"].map((cpu) => `--external=@opentui/core-linux-${cpu}`) : [];
  const command = [
    process.execPath,
    "build",
    ...FLAGS,
    define,
    ...unused,
    ...flags,
    "src/main.ts",
    "--outfile",
    outfile,
  ];
  const { success, stdout, stderr } = Bun.spawnSync(command, { cwd: ROOT });
  if (!success) throw new Error(`The build failed.\n${stdout.toString()}${stderr.toString()}`);
}

/** Builds the executable for this machine. Safe to call from several processes at once, and while it runs. */
export function build({ onlyIfStale }: { onlyIfStale: boolean }): void {
  const staging = join(dirname(EXECUTABLE), "staging");
  mkdirSync(staging, { recursive: true });
  using lock = new Database(join(staging, "lock"));
  lock.run("PRAGMA busy_timeout = 600000; BEGIN EXCLUSIVE");
  if (onlyIfStale && !isStale()) return;

  const started = new Date();
  const staged = join(staging, basename(EXECUTABLE));
  compile(staged);
  // A source saved during the build must count as newer.
  utimesSync(staged, started, started);
  renameSync(staged, EXECUTABLE);
}

function isStale(): boolean {
  const built = statSync(EXECUTABLE, { throwIfNoEntry: false })?.mtimeMs ?? 0;
  return SOURCES.map((source) => join(ROOT, source)).some((path) => existsSync(path) && changedSince(path, built));
}

function changedSince(path: string, time: number): boolean {
  const stats = statSync(path);
  if (stats.mtimeMs > time) return true;
  return stats.isDirectory() && readdirSync(path).some((name) => changedSince(join(path, name), time));
}

function hostLibc(): "glibc" | "musl" {
  return existsSync("/etc/alpine-release") ? "musl" : "glibc";
}
