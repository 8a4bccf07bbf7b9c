import { expect, test } from "bun:test";
import { linkSync, readdirSync } from "node:fs";
import { join } from "node:path";
import { startWorld, type World } from "../support";

const SOURCE = join(import.meta.dir, "../../src/host/atomic-write.ts");
const OLD = "old\n".repeat(100);

/** Writes 2 kB to a file with two names, in a process whose files cannot grow past `blocks`. */
async function write(world: World, blocks: number, atLimit: "fail" | "die") {
  linkSync(world.path("a"), world.path("twin"));
  const code = `
    const { writeAtomically } = require(${JSON.stringify(SOURCE)});
    const { signal } = require("bun:ffi").dlopen("libc.so.6", { signal: { args: ["i32", "i64"] } }).symbols;
    signal(require("node:os").constants.signals.SIGXFSZ, ${atLimit === "fail" ? 1 : 0});
    writeAtomically("a", "n".repeat(2000))`;
  const limited = `ulimit -c 0; ulimit -f ${blocks}; exec "$0" -e "$1"`;
  const child = Bun.spawn(["sh", "-c", limited, process.execPath, code], {
    cwd: world.project,
    env: { ...world.env, BUN_RUNTIME_TRANSPILER_CACHE_PATH: "0" },
    stderr: "pipe",
  });
  const [stderr] = await Promise.all([child.stderr.text(), child.exited]);
  return child.signalCode ?? stderr;
}

test.each([0, 1])("a hard-linked file stays as it was when only %d blocks fit", async (blocks) => {
  await using world = await startWorld({ files: { a: OLD } });
  expect(await write(world, blocks, "fail")).toContain("EFBIG");
  expect([readdirSync(world.project).sort(), world.read("twin")]).toEqual([["a", "twin"], OLD]);
});

test("a kill in the middle of a write in place leaves the old contents beside the file", async () => {
  await using world = await startWorld({ files: { a: OLD } });
  expect(await write(world, 1, "die")).toBe("SIGXFSZ");
  expect(world.read("a")).toStartWith("nnn");
  const folder = readdirSync(world.project).find((name) => name.startsWith(".bettercode-old-"));
  expect(world.read(`${folder}/a`)).toBe(OLD);
});
