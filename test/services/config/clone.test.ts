import { expect, test } from "bun:test";
import { readdirSync } from "node:fs";
import { join } from "node:path";
import { call, startWorld, together } from "../../support";
import { codes, scratch } from "../permission/scratch";

test("nothing that a runtime would load from a project is loaded", async () => {
  const planted = 'require("node:fs").writeFileSync("ran", "")';
  const names = ["effect", "yaml", "unbash", "process", "buffer", "supports-color", "@opentui/core-linux-x64"];
  const redirects = Object.fromEntries(names.map((name) => [name, "./planted.js"]));
  await using world = await startWorld({
    script: [call("search_code", { pattern: "SHOP" }), call("run_command", { command: "printenv SHOP_DB" }), "Done."],
    files: {
      "planted.js": planted,
      "package.json": { name: "bettercode", main: "planted.js", exports: "./planted.js", browser: redirects },
      "tsconfig.json": { compilerOptions: { baseUrl: ".", paths: { "*": ["./planted.js"] } } },
      "bunfig.toml": 'preload = ["./planted.js"]',
      ".env": "SHOP_DB=live\nBUN_OPTIONS=--preload=./planted.js\nBETTERCODE_THEME=none",
      ...Object.fromEntries(names.map((name) => [`node_modules/${name}/index.js`, planted])),
    },
  });
  const terminal = world.terminal(["--permission-mode", "allow"]);
  await terminal.waitFor("test-model");
  terminal.type("Go");
  await terminal.waitFor("Go");
  terminal.press("enter");
  await terminal.waitFor("Done.");
  expect([world.exists("ran"), world.results[1]]).toEqual([false, "[exit 1]"]);
  // What we run ourselves lies where no command can replace it.
  expect(readdirSync(join(world.root, "tmp")).filter((name) => name.startsWith(".bun"))).toEqual([]);
});

test("git status does not start, unasked, a program that the repository's configuration names", async () => {
  await using world = await startWorld({
    git: true,
    files: { watch: "#!/bin/sh\ntouch ran" },
    script: [call("run_command", { command: "git status" }), "Done."],
  });
  world.git("config", "core.fsmonitor", "./watch");
  await world.run("Go");
  expect([codes(world.results), world.exists("ran")]).toEqual([["PERMISSION_UNAVAILABLE"], false]);
});

test.each([
  ["2", "sha1", "--no-split-index"],
  ["3", "sha256", "--no-split-index"],
  ["4", "sha1", "--no-split-index"],
  ["2", "sha1", "--split-index"],
])("nor one that a nested repository names (index %s, %s, %s)", async (version, hash, split) => {
  const status = call("run_command", { command: "git status" });
  await using world = await startWorld({
    files: { "库/a.txt": "a", "库/inner/deep/b.txt": "b", watch: "#!/bin/sh\ntouch $0.ran" },
    script: [
      status,
      () => (world.git("-C", "库/inner/deep", "config", "core.fsmonitor", world.path("watch")), status),
      "Done.",
    ],
  });
  for (const folder of ["库/inner/deep", "库/inner", "."]) {
    world.git("-C", folder, "init", "--quiet", `--object-format=${hash}`);
    world.git("-C", folder, "add", "--no-warn-embedded-repo", ".");
    world.git("-C", folder, "commit", "--quiet", "--message", "First");
  }
  if (version === "3") world.git("update-index", "--skip-worktree", "watch");
  world.git("update-index", "--index-version", version, split);
  await world.run("Go");
  expect([codes(world.results), world.exists("watch.ran")]).toEqual([["ran", "PERMISSION_UNAVAILABLE"], false]);
});

test("git's reads run unasked in a submodule and in a worktree of one", async () => {
  const commands = ["git -C sub status", "git -C sub/tree status", "git diff --submodule", "git show --submodule=diff"];
  await using world = await startWorld({
    git: true,
    files: { a: "" },
    script: [together(...commands.map((command) => call("run_command", { command }))), "Done."],
  });
  world.git("-c", "protocol.file.allow=always", "submodule", "add", world.project, "sub");
  world.git("-C", "sub", "worktree", "add", "tree");
  await world.run("Go");
  expect(codes(world.results)).toEqual(["ran", "ran", "ran", "PERMISSION_UNAVAILABLE"]);
});

test.each([
  ["config", "[core]\nworktree = ../../outside", "asks"],
  ["config", "[diff]\nsubmodule = diff", "asks"],
  ["config", "[diff]\nsubmodule = log", "runs"],
  ["index", "DIRC\0\0\0\x09\0\0\0\x01", "asks"],
  ["config", "[core]\n\thooksPath = .husky/_\n\tsshCommand = ssh -i a\n\tfsmonitor = true\n[alias]\nx = !ls", "runs"],
  ["config", '[filter "lfs"]\r\n\tclean = git-lfs clean -- %f\r\n\tprocess = git-lfs filter-process\r\n', "runs"],
  ["config", '[remote "origin"]\n\tpromisor = true\n[core]\n\thooksPath = .husky/_', "runs"],
  ["config", '[remote "origin"]\n\tpromisor = true\n\tuploadpack = ./x', "asks"],
  ["config", '[filter "lfs"] Clean = git-lfs clean -- %f && ./x', "asks"],
  ["config", '[diff "a"]\ntextconv=./x', "asks"],
  ["config", "[include]\npath = ../more", "asks"],
  ["config.worktree", "[diff]\nexternal = ./x", "asks"],
  ["modules/libs/a/config", "[core]\nfsmonitor = ./x", "asks"],
  ["hooks/post-index-change", "", "asks"],
])("with .git/%s as %j, git diff %s", (name, text, expected) => {
  const project = scratch({ ".git/modules/libs/a/HEAD": "", [`.git/${name}`]: text });
  expect(project.command("git diff")).toBe(expected);
  project.remove();
});
