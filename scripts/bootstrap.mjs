// The entry point of `npm start` and `npm test`. It needs only Node, and installs the rest, Bun included.
import { spawn, spawnSync } from "node:child_process";
import { readFileSync, statSync, writeFileSync } from "node:fs";
import { constants } from "node:os";
import { delimiter, dirname, join } from "node:path";
import { fileURLToPath } from "node:url";

const root = dirname(dirname(fileURLToPath(import.meta.url)));
const bun = join(root, "node_modules", "bun", "bin", "bun.exe");
const windows = process.platform === "win32";

/** Keeps stdout for the agent's answer. */
function prepare(command, args, shell = false) {
  const { status, error } = spawnSync(command, args, { cwd: root, stdio: ["ignore", 2, 2], shell });
  if (status === 0) return;
  console.error(`Setting up failed at: ${command} ${args.join(" ")}${error ? `\n${error.message}` : ""}`);
  process.exit(1);
}

function install() {
  const modified = (path) => statSync(path, { throwIfNoEntry: false })?.mtimeMs ?? 0;
  const stamp = join(root, "node_modules", ".installed");
  if (modified(stamp) > modified(join(root, "bun.lock"))) return;

  const version = JSON.parse(readFileSync(join(root, "package.json"), "utf8")).devDependencies.bun;
  const usable = (candidate) => spawnSync(candidate, ["--version"]).stdout?.toString().trim() === version;
  const found = [bun, "bun"].find(usable);
  const args = ["install", "--frozen-lockfile"];
  if (found) prepare(found, args);
  else prepare("npx", ["--yes", `bun@${version}`, ...args], windows);
  // A package manager that skips install scripts leaves only a placeholder for Bun.
  if (!usable(bun)) prepare(process.execPath, [join(root, "node_modules", "bun", "install.js")]);
  writeFileSync(stamp, "");
}

function handOver(command, args, options) {
  const child = spawn(command, args, { stdio: "inherit", ...options });
  // The terminal sends Ctrl+C to the child itself.
  process.on("SIGINT", () => {});
  process.on("SIGTERM", () => child.kill("SIGTERM"));
  child.on("exit", (code, signal) => process.exit(code ?? 128 + constants.signals[signal]));
}

const [action, ...args] = process.argv.slice(2);
install();
prepare(bun, ["scripts/build.ts", "--if-stale"]);
if (action === "start") {
  // Package managers run scripts in the package's folder, and note where they were called from.
  const cwd = process.env.INIT_CWD ?? process.env.npm_config_local_prefix;
  handOver(join(root, "dist", windows ? "bettercode.exe" : "bettercode"), args, { cwd });
} else {
  const PATH = [join(root, "node_modules", ".bin"), process.env.PATH].join(delimiter);
  handOver(bun, ["test", "--parallel", ...args], { cwd: root, env: { ...process.env, PATH } });
}
