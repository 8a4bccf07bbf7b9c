// Records which functions and strings ordinary runs use, so that the build can lay them side by side and a run maps
// fewer pages. The record names them by hash, and only loses its effect as the code changes: renew it before a release.
import { join } from "node:path";
import { call, startWorld, type World } from "../test/support";
import { ORDER_FILE } from "./executable";

const script = [
  call("search_code", { pattern: "answer" }),
  call("read_file", { path: "a.js" }),
  call("edit_file", { path: "a.js", old_text: "41", new_text: "42" }),
  call("run_command", { command: "sh check.sh" }),
  "# Fixed\n\n- It is **42** now, in `a.js`:\n\n```js\nconst answer = 42;\n```\n\nAll done.",
];
const files = { "a.js": "const answer = 41;\n", "check.sh": "grep 42 a.js\n" };

async function record(protocol: "openai" | "anthropic", use: (world: World) => Promise<unknown>): Promise<string[]> {
  await using world = await startWorld({ script, files, protocol, git: true, args: ["--permission-mode", "allow"] });
  const out = join(world.root, "order");
  world.env.BUN_BYTECODE_ORDER_OUT = out;
  await use(world);
  return (await Bun.file(out).text()).trimEnd().split("\n");
}

async function converse(world: World): Promise<void> {
  const terminal = world.terminal([]);
  await terminal.waitFor("Ask anything");
  terminal.type("Fix it.\r");
  await terminal.waitFor(/All done[^]*Ask anything/);
  terminal.type("/exit\r");
  await terminal.exited;
}

const oneShot = (world: World): Promise<unknown> => world.run("Fix it.");
const lines = [await record("openai", oneShot), await record("anthropic", oneShot), await record("openai", converse)];
// The other kinds of line list what a run did not use.
const used = lines.flat().filter((line) => /^[vFMS]/.test(line));
await Bun.write(ORDER_FILE, `${[...new Set(used)].join("\n")}\n`);
