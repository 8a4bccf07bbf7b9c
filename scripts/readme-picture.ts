// Runs the executable on a pty against a scripted model, and saves the screen as docs/terminal.svg.
// Usage: bun scripts/readme-picture.ts [dark|light] [FILE]
import { join } from "node:path";
import { call, startWorld, together } from "../test/support";
import { ROOT } from "./compile";
import { pictureOf } from "./screen-picture";

const [theme = "dark", file = join(ROOT, "docs/terminal.svg")] = process.argv.slice(2);
const colors =
  theme === "light" ? { text: "#24292f", background: "#ffffff" } : { text: "#d5dae2", background: "#14171c" };

const CART = `export function total(prices) {
  let sum = 0;
  for (let i = 0; i < prices.length - 1; i++) sum += prices[i];
  return sum;
}
`;
const TEST = `import assert from "node:assert";
import { total } from "./cart.mjs";
assert.equal(total([1, 2, 3]), 6);
`;
const ANSWER = `The loop in \`total\` stopped **one item early**, so the last price was never added.

| Cart | Before | After |
|---|--:|--:|
| \`[1, 2, 3]\` | 3 | 6 |
`;

await using world = await startWorld({
  homeFiles: { "shop/cart.mjs": CART, "shop/cart.test.mjs": TEST },
  provider: { model: "scripted-model", prices: { input: 1, output: 4, cache_read: 0.1 } },
  config: { agent: { auto_check_after_write: false } },
  env: { COLORTERM: "truecolor", BETTERCODE_THEME: theme },
  script: [
    together(call("search_code", { pattern: "total" }), call("read_file", { path: "cart.mjs" })),
    call("edit_file", { path: "cart.mjs", old_text: "length - 1", new_text: "length" }),
    call("run_command", { command: "node --test" }),
    ANSWER,
  ],
});
const terminal = world.terminal(["--permission-mode", "allow"], { cwd: join(world.home, "shop"), cols: 92, rows: 40 });
await terminal.waitFor("scripted-model");
terminal.type("The cart total is too low. Find out why, and fix it.\r");
await terminal.waitFor(/Enter to open[^]*Ask anything/);
await Bun.write(file, pictureOf(terminal.emulator, colors));
