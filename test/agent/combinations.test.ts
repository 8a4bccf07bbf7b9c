// Features that are built apart, used together.
import { expect, test } from "bun:test";
import { join } from "node:path";
import { call, startWorld, together } from "../support";
import { converse } from "../support/converse";
import { child, count, isChild, never, role } from "./delegation";

const args = ["--permission-mode", "allow"];
const sh = (command: string) => call("run_command", { command });
const wait = call("use_tool", { name: "tasks", arguments: { action: "wait" } });

test("a fork extends its parent's request after a rewind and a compaction", async () => {
  const big = Array.from({ length: 600 }, (_, at) => `line ${at} of a long file\n`).join("");
  await using world = await startWorld({
    protocol: "anthropic",
    files: { "big.txt": big, "other.txt": big },
    config: { context: { summary: false } },
    script: [
      ...[call("read_file", { path: "big.txt" }), call("read_file", { path: "other.txt" }), "Read."],
      "Forget this.",
      call("agent", { type: "fork", task: "Count sheep" }, { breaksPrefix: true }),
      wait,
      "Done.",
    ],
    routes: [child("Count sheep", ["Three."])],
  });
  for (const line of ["Read", "Mistake", "/rewind 2"]) await world.run(line === "Read" ? line : ["-c", line]);
  expect((await world.run(["-c", "/compact"])).exitCode).toBe(0);
  expect((await world.run(["-c", "Fork"])).stdout).toBe("Done.\n");
  const [parent, fork] = [world.requests[4], world.requests.find(isChild)];
  expect(parent.text).not.toMatch(/Mistake|line 300 of a long file.*line 300 of a long file/s);
  expect(fork.entries.slice(0, parent.entries.length)).toEqual(parent.entries);
});

test("a rewind past a compaction brings back every byte, though memory had let go of them", async () => {
  const big = (label: string) => Array.from({ length: 600 }, (_, at) => `${label} 第 ${at} 行\n`).join("");
  await using world = await startWorld({
    files: { a: big("a"), b: big("b") },
    config: { context: { summary: false } },
    script: [call("read_file", { path: "a" }), "Read a.", call("read_file", { path: "b" }), "Read b.", "Went on."],
  });
  await converse(world.terminal(), [
    ["First", "Read a."],
    ["Second", "Read b."],
    ["/compact", /Compacted/],
    ["/rewind 2", "conversation is back"],
    ["Third", "Went on."],
  ]);
  expect(world.results).toEqual(world.requests[1].results);
});

test("after a rewind, a report comes again if its task is still known, and a running task is not gone past", async () => {
  const report = Promise.withResolvers<string>();
  await using world = await startWorld({
    script: [
      ...[call("agent", { task: "Early job", background: true }), "Started one."],
      ...[call("agent", { task: "Late job", background: true }), "Started two."],
      "Went on.",
    ],
    routes: [child("Early job", [() => report.promise]), child("Late job", [never])],
  });
  const terminal = world.terminal();
  await converse(terminal, [["First", "Started one."]]);
  report.resolve("Early report");
  await terminal.waitFor("sa-1 completed");
  await converse(terminal, [
    ["Second", "Started two."],
    ["/rewind 2", "sa-2 began after that message"],
    ["/tasks 2 stop", "Stopped sa-2"],
    ["/rewind 2", "conversation is back"],
    ["Third", "Went on."],
  ]);
  const { text } = world.requests.at(-1);
  expect([count(text, "Early report"), count(text, "sa-2")]).toEqual([1, 0]);
});

test("in a worktree, hooks, the language server and the sandbox hold, and undo takes back what was applied", async () => {
  const server = join(import.meta.dir, "../tools/lsp/scripted-server.ts");
  const guard = {
    type: "command",
    command: `grep -q forbidden && echo '{"decision":"deny","reason":"Not that"}'; true`,
  };
  await using world = await startWorld({
    args: [...args, "--trust"],
    git: true,
    files: {
      "a.toy": "one\n",
      ".gitignore": "server.log\n",
      ".bettercode/hooks.yaml": { version: 1, hooks: [{ event: "pre_tool_use", action: guard }] },
      ".bettercode/permissions.yaml": { version: 1, rules: [{ effect: "deny", expression: "write_file(locked/**)" }] },
    },
    homeFiles: { ".bettercode/agents/apart.md": role("isolation: worktree") },
    config: { language_servers: { toy: { command: process.execPath, args: [server, "usual"], extensions: [".toy"] } } },
    script: [
      call("agent", { task: "Work there", role: "apart" }),
      ({ results }) => sh(results[0].split("To take it: ")[1].split("\n")[0]),
      "Done.",
    ],
    routes: [
      child("Work there", [
        together(
          call("edit_file", { path: "a.toy", old_text: "one", new_text: "BAD" }),
          call("use_tool", { name: "get_diagnostics", arguments: { path: "a.toy" } }),
        ),
        together(
          call("write_file", { path: "forbidden", content: "x" }),
          call("write_file", { path: "locked/a", content: "x" }),
          call("write_file", { path: "../../../parents", content: "x" }),
          sh("touch b && git add b && git -c user.name=a -c user.email=a@b commit -qm b && echo committed"),
          sh(`bash -c 'touch "$(git rev-parse --git-common-dir)/hooks/pre-commit"'`),
        ),
        "Worked.",
      ]),
    ],
  });
  world.write({ ".git/hooks/README": "" });
  await world.run("Go");
  expect(world.requests.findLast(isChild).results.slice(1, 6)).toEqual([
    expect.stringContaining("It is bad"),
    expect.stringMatching(/^HOOK_DENIED.*Not that/),
    expect.stringMatching(/^PERMISSION_DENIED/),
    expect.stringMatching(/^PERMISSION_UNAVAILABLE/),
    expect.stringContaining("committed"),
  ]);
  if (Bun.which("bwrap")) expect(world.exists(".git/hooks/pre-commit")).toBe(false);
  expect(world.git("status", "--porcelain")).toBe(" M a.toy\n?? b\n");
  await world.run("undo");
  expect(world.git("status", "--porcelain")).toBe("");
});

test("undo takes back edits together with what a formatter hook made of them", async () => {
  const action = { type: "command", command: "echo formatted >> a.txt; echo ran >> hook.log" };
  const edit = (old_text: string, new_text: string) => call("edit_file", { path: "a.txt", old_text, new_text });
  await using world = await startWorld({
    args,
    files: { "a.txt": "one\n" },
    homeFiles: { ".bettercode/hooks.yaml": { version: 1, hooks: [{ event: "post_tool_use", action }] } },
    script: [edit("one", "two"), edit("two", "three"), "Done."],
  });
  await world.run("Go");
  expect(world.read("a.txt")).toBe("three\nformatted\nformatted\n");
  expect((await world.run("undo")).exitCode).toBe(0);
  expect([world.read("a.txt"), world.read("hook.log")]).toEqual(["one\n", "ran\nran\n"]);
});

test.each(["/compact", "/rewind 1"])("a file that %s took out of view is read in full again", async (command) => {
  const big = (label: string) => Array.from({ length: 600 }, (_, at) => `${label} line ${at}\n`).join("");
  const read = (path: string, options = {}) => call("read_file", { path }, options);
  await using world = await startWorld({
    files: { a: big("a"), b: big("b") },
    config: { context: { summary: false } },
    script: [read("a"), read("b"), "Read both.", read("a", { breaksPrefix: true }), "Read again."],
  });
  await converse(world.terminal(), [
    ["First", "Read both."],
    [command, /Compacted|conversation is back/],
    ["Again", "Read again."],
  ]);
  expect(world.requests[3].text).not.toContain("a line 300");
  expect(world.results.at(-1)).toContain("a line 300");
});
