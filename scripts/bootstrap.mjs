// The entry point of `npm start` and `npm test`. It needs only Node, and installs the rest, Bun included.
import { statSync, writeFileSync } from "node:fs";
import { delimiter, join } from "node:path";
import { bunVersion, exe, findBun, handOver, prepare, root } from "./node-side.mjs";

const tools = join(root, "node_modules", ".bin");

function install() {
  const modified = (path) => statSync(path, { throwIfNoEntry: false })?.mtimeMs ?? 0;
  const stamp = join(root, "node_modules", ".installed");
  if (modified(stamp) > modified(join(root, "bun.lock"))) return;

  const args = ["install", "--frozen-lockfile"];
  const bun = findBun();
  if (bun) prepare(bun, args);
  else prepare("npx", ["--yes", `bun@${bunVersion}`, ...args], { shell: process.platform === "win32" });
  writeFileSync(stamp, "");
}

/** The caller's folder and environment. A package manager changes both, which would reach the agent's commands. */
function asCalled() {
  const cwd = process.env.INIT_CWD ?? process.env.npm_config_local_prefix ?? process.cwd();
  const added = /^(PATH|INIT_CWD|npm_(package|lifecycle)_.*|npm_config_(local_|global_)?prefix)$/i;
  const kept = Object.entries(process.env).filter(([name]) => !added.test(name));
  const folders = process.env.PATH.split(delimiter).filter((folder) => folder !== root && folder !== tools);
  return { cwd, env: { ...Object.fromEntries(kept), PWD: cwd, PATH: folders.join(delimiter) } };
}

const [action, ...args] = process.argv.slice(2);
install();
const bun = findBun();
prepare(bun, ["build.ts", "--if-stale"]);
if (action === "start") {
  handOver(join(root, "dist", `bettercode${exe}`), args, asCalled());
} else {
  const PATH = [tools, process.env.PATH].join(delimiter);
  handOver(bun, ["test", "--parallel", ...args], { cwd: root, env: { ...process.env, PATH } });
}
