// Records which functions and strings ordinary runs use, so that the build can lay them side by side and a run maps
// fewer pages. A record only loses its effect as the code changes: renew it before a release, on Linux x64.
import { rmSync } from "node:fs";
import { join } from "node:path";
import { call, startWorld, type World } from "../test/support";
import { compile, type Form, orderFile, ROOT } from "./compile";

const RECORDER = join(ROOT, "dist", "staging", "recorder");

const script = [
  call("search_code", { pattern: "answer" }),
  call("read_file", { path: "a.js" }),
  call("edit_file", { path: "a.js", old_text: "41", new_text: "42" }),
  call("run_command", { command: "sh check.sh" }),
  "# Fixed\n\n- It is **42** now, in `a.js`:\n\n```js\nconst answer = 42;\n```\n\nAll done.",
];
const files = { "a.js": "const answer = 41;\n", "check.sh": "grep 42 a.js\n" };

async function converse(world: World): Promise<void> {
  const terminal = world.terminal([]);
  await terminal.waitFor("Ask anything");
  terminal.type("Fix it.\r");
  await terminal.waitFor(/All done[^]*Ask anything/);
  terminal.type("/exit\r");
  await terminal.exited;
}

async function record(form: Form, run: "one-shot" | "terminal"): Promise<void> {
  const protocol = run === "one-shot" ? "openai" : "anthropic";
  const args = ["--permission-mode", "allow"];
  await using world = await startWorld({ script, files, protocol, git: true, args, binary: RECORDER });
  const out = join(world.root, "order");
  world.env.BUN_BYTECODE_ORDER_OUT = world.env.BUN_AOT_ORDER_OUT = out;
  await (run === "one-shot" ? world.run("Fix it.") : converse(world));
  const text = await Bun.file(out).text();
  // The other kinds of line list what a run did not use.
  await Bun.write(orderFile(form, run), form === "bytecode" ? text.replace(/^[^vFMS].*\n/gm, "") : text);
}

for (const form of ["machine-code", "bytecode"] as const) {
  await compile(RECORDER, { form, recording: true });
  await record(form, "one-shot");
  await record(form, "terminal");
}
rmSync(RECORDER);
