import { expect, test } from "bun:test";
import { mkdirSync, readdirSync, symlinkSync } from "node:fs";
import { join } from "node:path";
import { call, type World } from "../../support";
import { useSystems } from "../../services/launcher/systems";
import { worldThatRuns } from "../../tools/shell/support";

useSystems();

const files = {
  "package.json": { scripts: { test: "node --test" } },
  "packages/sum/index.js": "module.exports = (a, b) => a - b\n",
  "node_modules/is-equal/index.js": "module.exports = require('assert').equal\n",
  "test/unrelated.test.js": "throw 'was red all along'\n",
};
const FIX = "sed -i 's/a - b/a + b/' packages/sum/index.js";
const addTest = (args: string, expected: number) =>
  call("write_file", {
    path: "test/sum.test.js",
    content: `require('is-equal')(require('@app/sum')(${args}), ${expected})`,
  });

async function worldAfter(steps: Parameters<typeof worldThatRuns>[0], more = {}) {
  const world = await worldThatRuns(steps, { files: { ...files, ...more } });
  mkdirSync(world.path("node_modules/@app"));
  symlinkSync("../../packages/sum", world.path("node_modules/@app/sum"));
  await world.run("Go");
  return world;
}
const prove = async (world: World, line = "/prove") => (await world.run(["-c", "--output", "json", line])).result;

test("a test that needs the change goes from red to green, at no cost and with no trace", async () => {
  await using world = await worldAfter([FIX, addTest("1, 2", 3)]);
  const requests = world.requests.length;
  const { stdout, exitCode } = await world.run(["-c", "/prove"]);
  expect(stdout).toMatch(
    /Red to green[^]*npm run test -- .\/test\/sum.test.js[^]*Old code +failed[^]*New code +passed/,
  );
  expect([exitCode, world.requests.length]).toEqual([0, requests]);
  expect(world.read("packages/sum/index.js")).toContain("a + b");
  expect(readdirSync(join(world.root, "tmp")).filter((name) => name.includes("prove"))).toEqual([]);
});

test("a test that passes either way proves nothing", async () => {
  await using world = await worldAfter([FIX, addTest("1, 0", 1)]);
  expect(await prove(world, "/prove node test/sum.test.js")).toMatchObject({
    exitCode: 1,
    data: { verdict: "passes_without" },
  });
});

test("a given command gets its verdict, and cannot touch the project or its own next run", async () => {
  await using world = await worldAfter([`${FIX}; echo new > added; rm gone`], { gone: "old" });
  const verdict = async (command: string) => (await prove(world, `/prove ${command}`)).data.verdict;
  expect(await verdict("cat add* && ! cat gone")).toBe("proved");
  expect(await verdict("grep old gone")).toBe("broken");
  expect(await verdict("no-such-program")).toBe("inconclusive");
  expect(await verdict(`cat left || { touch left ${world.path("left")} node_modules/is-equal/left; false; }`)).toBe(
    "still_fails",
  );
  expect([world.exists("left"), world.exists("node_modules/is-equal/left")]).toEqual([false, false]);
  expect(await prove(world)).toMatchObject({ exitCode: 2, error: expect.stringContaining("no test") });
});

test("Rust's tests are carried over into the old file", async () => {
  const change = String.raw`printf 'fn new() {}\n#[cfg(test)]\nmod tests { added }\n' > lib.rs`;
  await using world = await worldAfter([change], { "lib.rs": "fn old() {}\n#[cfg(test)]\nmod tests {}\n" });
  const { data, panel } = await prove(world, "/prove cat lib.rs; grep -q new lib.rs");
  expect(data).toMatchObject({ verdict: "proved", tests: ["lib.rs"] });
  expect(panel.blocks.at(-1).text).toBe("fn old() {}\n#[cfg(test)]\nmod tests { added }");
});

test("in a workspace, the tests run in their own package, and a source folder named target is copied", async () => {
  const member = {
    "packages/sum/package.json": { scripts: { test: "node --test" } },
    "packages/sum/target/one.js": "module.exports = 1",
  };
  const content = "require('assert').equal(require('.')(require('./target/one'), 2), 3)";
  await using world = await worldAfter([FIX, call("write_file", { path: "packages/sum/a.test.js", content })], member);
  expect((await prove(world)).data).toMatchObject({
    verdict: "proved",
    command: "cd packages/sum && npm run test -- ./a.test.js",
  });
});

test("a turn that changed only tests, or put them in a new Rust file, gets no verdict", async () => {
  await using onlyTests = await worldAfter([addTest("1, 0", 1)]);
  expect(await prove(onlyTests)).toMatchObject({ exitCode: 2, error: expect.stringContaining("only tests") });
  await using rust = await worldAfter([String.raw`printf '#[cfg(test)]\nmod tests {}\n' > new.rs`]);
  expect(await prove(rust)).toMatchObject({ exitCode: 2, error: expect.stringContaining("new source files") });
});

test("a new script that the command names is there on both sides, so that its lack proves nothing", async () => {
  await using world = await worldAfter([`${FIX}; echo 1 > repro.js`]);
  expect((await prove(world, "/prove node ./repro.js")).data).toMatchObject({
    verdict: "passes_without",
    tests: ["repro.js"],
  });
});
