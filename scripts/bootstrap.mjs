// The entry point of `npm start` and `npm test`. It needs only Node, and installs the rest, Bun included.
import { statSync, writeFileSync } from "node:fs";
import { delimiter, join } from "node:path";
import { bunVersion, exe, findBun, handOver, prepare, root } from "./node-side.mjs";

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

const [action, ...args] = process.argv.slice(2);
install();
const bun = findBun();
prepare(bun, ["build.ts", "--if-stale"]);
if (action === "start") {
  // Package managers run scripts in the package's folder, and note where they were called from.
  const cwd = process.env.INIT_CWD ?? process.env.npm_config_local_prefix;
  handOver(join(root, "dist", `bettercode${exe}`), args, { cwd });
} else {
  const PATH = [join(root, "node_modules", ".bin"), process.env.PATH].join(delimiter);
  handOver(bun, ["test", "--parallel", ...args], { cwd: root, env: { ...process.env, PATH } });
}
