import { expect, test } from "bun:test";
import { use, worldOf } from "../steps";

const identity = { ".gitconfig": "[user]\nname = Test\nemail = test@example.com\n" };

test("status, diff, commit and log", async () => {
  const steps = [
    use("git_status"),
    use("git_diff", { path: "[id].txt" }),
    use("git_diff", { staged: true }),
    use("git_commit", { message: "--amend 订单", files: ["[id].txt", "新.txt"] }),
    use("git_log", { count: 1 }),
    use("git_log", { path: "i.txt" }),
    use("git_status"),
    use("git_status", { path: "新.txt" }),
    use("git_log", { count: 101 }),
  ];
  await using world = await worldOf(steps, {
    git: true,
    homeFiles: identity,
    files: { "[id].txt": "a\n", "i.txt": "a\n" },
  });
  world.write({ "[id].txt": "b\n", "i.txt": "staged\n", "新.txt": "" });
  world.git("add", "i.txt");
  await world.run("Go");
  expect(world.results).toEqual([
    "## main\n M [id].txt\nM  i.txt\n?? 新.txt",
    "diff --git [id].txt [id].txt\n--- [id].txt\n+++ [id].txt\n@@ -1 +1 @@\n-a\n+b",
    expect.stringContaining("+staged"),
    expect.stringContaining("2 files changed"),
    expect.stringMatching(/^\w+ [\d-]+ --amend 订单$/),
    expect.stringMatching(/^\w+ [\d-]+ Start$/),
    "## main\nM  i.txt",
    "## main\nNo changes.",
    expect.stringMatching(/^INVALID_ARGUMENTS/),
  ]);
});

test("a git failure is never clean", async () => {
  await using world = await worldOf(["git_status", "git_diff", "git_log"].map((name) => use(name)));
  await world.run("Go");
  expect(world.results).toEqual(Array(3).fill(expect.stringMatching(/^EXECUTION_ERROR.*not a git repository/)));
});

test("in Plan Mode the read tools run, start nothing that the repository names, and show no secret", async () => {
  const files = {
    ".gitattributes": "* filter=own diff=own\n",
    "a.txt": "a\n",
    ".env": "PIN=1\n",
    "private/b": "1\n",
    "mark.sh": "#!/bin/sh\ntouch marker; cat",
  };
  const steps = [use("git_status"), use("git_diff"), use("git_log"), use("git_commit", { message: "x" })];
  await using world = await worldOf(steps, { git: true, files, args: ["--plan", "--deny", "read_file(private/**)"] });
  for (const key of [
    "core.fsmonitor",
    "core.pager",
    "diff.external",
    "diff.own.textconv",
    "diff.own.command",
    "filter.own.clean",
  ]) {
    world.git("config", key, "./mark.sh");
  }
  world.write({ "a.txt": "b\n", ".env": "PIN=4711\n", "private/b": "4711\n" });
  await world.run("Go");
  expect(world.exists("marker")).toBe(false);
  expect(world.results[1]).toEndWith("-a\n+b\n[.env changed; not shown]\n[private/b changed; not shown]");
  expect(world.results[3]).toStartWith("TOOL_UNAVAILABLE");
});

test("a denied folder that took a file's place stays out of that file's diff", async () => {
  await using world = await worldOf([use("git_diff", { staged: true })], { files: { private: "old\n" }, git: true });
  world.git("rm", "--quiet", "private");
  world.write({ "private/pin.txt": "4711\n" });
  world.git("add", "--all");
  await world.run(["--deny", "read_file(private/*.txt)", "Go"]);
  expect(world.results[0]).toMatch(/\n-old\n\[private\/pin.txt changed; not shown]$/);
});
