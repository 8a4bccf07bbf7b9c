import { Database } from "bun:sqlite";
import { expect, test } from "bun:test";
import { mkdirSync, readdirSync, rmSync, statSync, truncateSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import iconv from "iconv-lite";
import { smallText } from "../../../src/host/quiet-reads";
import { call, startWorld, together, type World } from "../../support";
import { listing } from "./listing";

const args = ["--permission-mode", "allow"];
const sh = (command: string, rest = {}) => call("run_command", { command, ...rest });
const edit = (path: string, old_text: string, new_text: string) =>
  together(call("read_file", { path }), call("edit_file", { path, old_text, new_text }));
const snapshots = (world: World) => join(world.home, ".bettercode/snapshots");
const storeOf = (world: World) => join(snapshots(world), readdirSync(snapshots(world))[0]!, "store.sqlite");

/** Lets a command tell the test how far it has come, and wait there. */
function gate() {
  const reached = Promise.withResolvers<void>();
  const server = Bun.listen({ hostname: "127.0.0.1", port: 0, socket: { open: () => reached.resolve(), data() {} } });
  const command = `read < /dev/tcp/127.0.0.1/${server.port}`;
  return { command, reached: reached.promise, [Symbol.dispose]: () => server.stop(true) };
}

test.each(["rm -rf src", "git clean -xfd", "git checkout .", "mv src lib && chmod 700 lib/a.ts && ln -s lib src"])(
  "`%s` over uncommitted work is undone in full, and redone",
  async (command) => {
    const files = { ".gitignore": "*.db\n", "src/a.ts": "a\n", "src/run.sh": "#!/bin/sh\n" };
    await using world = await startWorld({ args, git: true, files, script: [sh(command), "Done."] });
    world.write({
      "src/a.ts": "uncommitted\r\n",
      "src/说明 1.md": "untracked",
      "src/data.db": new Uint8Array([0, 255]),
    });
    mkdirSync(world.path("src/empty"));
    const before = listing(world.project);
    await world.run("Go");
    const after = listing(world.project);
    expect(after).not.toEqual(before);
    const git = listing(world.path(".git"));

    const undone = await world.run("undo");
    expect(undone).toMatchObject({ exitCode: 0, stdout: expect.stringContaining(`Changed while \`${command}\` ran`) });
    expect(listing(world.project)).toEqual(before);
    expect((await world.run("/redo")).exitCode).toBe(0);
    expect(listing(world.project)).toEqual(after);
    await world.run("undo");
    expect(listing(world.project)).toEqual(before);
    expect((await world.run("undo")).stdout).toContain("nothing to undo");
    expect(listing(world.path(".git"))).toEqual(git);
    expect(statSync(storeOf(world)).mode & 0o077).toBe(0);
  },
);

test("a run that changes nothing makes no store", async () => {
  await using world = await startWorld({ args: ["--plan"], script: [sh("ls"), "Done."] });
  await world.run("Go");
  expect((await world.run("undo")).stdout).toContain("nothing to undo");
  expect(world.exists(snapshots(world))).toBe(false);
});

test("undo goes back turn by turn, keeps later work, and overwrites a clash only when told to", async () => {
  await using world = await startWorld({
    args,
    files: { "a.ts": "a1\n", "b.ts": "b1\n", "c.ts": "c1\n" },
    script: [
      call("write_file", { path: "new/deep/d.ts", content: "d" }),
      "Done.",
      together(edit("a.ts", "a1", "a2"), edit("c.ts", "c1", "c2")),
      "Done.",
      "Noted.",
    ],
  });
  await world.run("First");
  await world.run("Second");
  world.write({ "b.ts": "mine\n", "c.ts": "mine\n" });
  const contents = () => ["a.ts", "b.ts", "c.ts"].map((name) => world.read(name).trim());

  for (let round = 0; round < 2; round++) {
    expect(await world.run("undo")).toMatchObject({
      exitCode: 1,
      stdout: expect.stringContaining("c.ts: it was changed since"),
    });
    expect(contents()).toEqual(["a1", "mine", "mine"]);
  }
  expect((await world.run(["undo", "force"])).exitCode).toBe(0);
  expect(contents()).toEqual(["a1", "mine", "c1"]);
  await world.run(["--continue", "Hello"]);
  expect(world.requests.at(-1)?.text).toContain("The user undid your changes to a.ts, c.ts.");

  await world.run("undo");
  expect(world.exists("new")).toBe(false);
  await world.run("/redo");
  await world.run("/redo");
  expect([world.read("new/deep/d.ts"), ...contents()]).toEqual(["d", "a1", "mine", "mine"]);
});

test("what the user changes between two steps of a turn is a clash", async () => {
  await using world: World = await startWorld({
    args,
    files: { "a.ts": "1\n" },
    script: [
      sh("sed -i s/1/2/ a.ts"),
      () => (world.write({ "a.ts": "2\nmine\n", "b.ts": "mine" }), sh("sed -i s/2/3/ a.ts")),
      "Done.",
    ],
  });
  await world.run("Go");
  expect((await world.run("undo")).exitCode).toBe(1);
  expect([world.read("a.ts"), world.read("b.ts")]).toEqual(["3\nmine\n", "mine"]);
});

test("a lost copy is reported, and the file is left", async () => {
  await using world = await startWorld({
    args,
    files: { "说明 1.md": "old" },
    script: [edit("说明 1.md", "old", "new"), "Done."],
  });
  await world.run("Go");
  using store = new Database(storeOf(world));
  store.run("UPDATE contents SET bytes = x'00' WHERE bytes = CAST('old' AS BLOB)");
  const run = await world.run(["undo", "force"]);
  expect(run).toMatchObject({ exitCode: 1, stdout: expect.stringContaining("说明 1.md: its saved copy is lost") });
  expect(world.read("说明 1.md")).toBe("new");
});

test("a failed snapshot is told, the command still runs, and undo does not fall back on an older turn", async () => {
  await using world = await startWorld({ args, script: [sh("touch first"), "Done.", sh("touch second"), "Done."] });
  await world.run("One");
  using store = new Database(storeOf(world));
  store.run("CREATE TRIGGER full BEFORE INSERT ON facts BEGIN SELECT RAISE(FAIL, 'database or disk is full'); END");
  const run = await world.run("Two");
  expect(run.stderr).toMatch(/disk is full.*`touch second` changes cannot be undone/);
  store.run("DROP TRIGGER full");

  expect(await world.run("undo")).toMatchObject({ exitCode: 1, stdout: expect.stringContaining("a snapshot failed") });
  expect([world.exists("first"), world.exists("second")]).toEqual([true, true]);
});

test("what is left out is named before the command, in its approval and by undo", async () => {
  await using world = await startWorld({
    files: { "data/huge.bin": "", "data/a": "a", "node_modules/x/i.js": "", "src/target/arm.rs": "source" },
    script: [sh("rm -rf data node_modules src"), "Done."],
  });
  truncateSync(world.path("data/huge.bin"), 20 * 2 ** 30);
  const terminal = world.terminal("Go", { cols: 200 });
  await terminal.waitFor("[d]eny");
  expect(terminal.text()).toContain(
    "Undo cannot restore data/huge.bin (it is larger than 16 MB), node_modules (a build",
  );
  terminal.type("o\r");
  await terminal.exited;
  expect(terminal.text()).toContain("Undo does not cover data/huge.bin");

  const run = await world.run(["undo", "--output", "json"]);
  expect(run.stdout).toContain('"lost":["data/huge.bin","node_modules"]');
  expect([world.read("data/a"), world.read("src/target/arm.rs")]).toEqual(["a", "source"]);
  expect(statSync(storeOf(world)).size).toBeLessThan(200_000);
});

test("in the home folder only the top is saved, and never the store", async () => {
  await using world = await startWorld({
    args,
    homeFiles: { "notes/a": "a", "notes/deep/b": "DEEP", ".cache/c": "DEEP" },
    script: [sh("perl -e 'unlink q(notes/a)'"), "Done."],
  });
  const run = await world.run("Go", { cwd: world.home });
  expect(run.stderr).toContain("Undo does not cover .cache, notes/deep (only the top");
  expect(world.bytes(storeOf(world)).toString()).not.toMatch(/DEEP|store\.sqlite|dummy-key/);
  await world.run("undo", { cwd: world.home });
  expect(world.read(join(world.home, "notes/a"))).toBe("a");
});

test("after kill -9 in mid-command, every .git is as before and undo takes the command back", async () => {
  using midway = gate();
  const files = { "a.txt": "a", "b.txt": "b", "nested/n.txt": "n" };
  await using world = await startWorld({
    args,
    git: true,
    files,
    script: [sh(`rm a.txt; sed -i s/b/c/ b.txt; ${midway.command}`)],
  });
  world.git("-C", "nested", "init", "--quiet", "--template=");
  world.write({ "staged.txt": "s" });
  world.git("add", "staged.txt");
  const before = listing(world.project, /^$/);
  const running = world.spawn("Go");
  await midway.reached;
  running.kill("SIGKILL");
  await running.exited;

  expect((await world.run("undo")).exitCode).toBe(0);
  expect(listing(world.project, /^$/)).toEqual(before);
});

test("an interrupted command, a background job and a sub-agent all belong to the turn", async () => {
  using job = gate();
  using midway = gate();
  await using world = await startWorld({
    args,
    script: [
      call("agent", { task: "Make the file" }),
      sh(`touch by-job; ${job.command}`, { background: true }),
      async () => (await job.reached, sh(`touch by-command; ${midway.command}`)),
    ],
    routes: [{ when: "Make the file", script: [call("write_file", { path: "by-agent", content: "" }), "Made."] }],
  });
  const running = world.spawn("Go");
  await midway.reached;
  running.kill("SIGINT");
  await running.exited;
  expect(Object.keys(listing(world.project)).sort()).toEqual(["by-agent", "by-command", "by-job"]);
  expect((await world.run("undo")).exitCode).toBe(0);
  expect(listing(world.project)).toEqual({});
});

test("the session goes on when a command deletes .bettercode", async () => {
  const long = sh("seq 100000");
  await using world = await startWorld({
    args,
    git: true,
    files: { "a.txt": "a" },
    script: [long, sh("git clean -xfdq; rm a.txt"), sh("seq 100001"), "Done."],
  });
  expect((await world.run("Go")).exitCode).toBe(0);
  expect(JSON.stringify((await world.run(["undo", "--output", "json"])).result)).toContain('"restored":["a.txt"]');
});

test("when HEAD has moved, undo says so and waits for a yes", async () => {
  const commit = "git -c user.name=a -c user.email=a@example.com commit -qam next";
  await using world = await startWorld({
    args,
    git: true,
    files: { a: "1\n" },
    script: [sh(`echo 2 > a; ${commit}`), "Done."],
  });
  await world.run("Go");
  const head = world.git("rev-parse", "HEAD");
  expect(await world.run("undo")).toMatchObject({ exitCode: 1, stdout: expect.stringContaining("HEAD has moved") });
  expect(world.read("a")).toBe("2\n");

  const terminal = world.terminal("undo");
  await terminal.waitFor(/HEAD has moved[^]*restore a[^]*2\. Yes[^]*Number/);
  terminal.type("2\r");
  await terminal.exited;
  expect([world.read("a"), world.git("rev-parse", "HEAD")]).toEqual(["1\n", head]);
});

test("an edit made while undo waits for its answer is kept", async () => {
  await using world = await startWorld({ args, files: { a: "1" }, script: [edit("a", "1", "2"), "Done."] });
  await world.run("Go");
  const terminal = world.terminal("undo");
  await terminal.waitFor("Number");
  world.write({ a: "mine" });
  terminal.type("1\r");
  await terminal.exited;
  expect(world.read("a")).toBe("mine");
});

test("git stands in for a large checkout, but only for files that it holds byte for byte", async () => {
  const many = Object.fromEntries(Array.from({ length: 1100 }, (_, index) => [`src/${index}.txt`, `file ${index}\n`]));
  await using world = await startWorld({
    args: [...args, "--allow", "write_file(.git/**)", "--no-sandbox"],
    git: true,
    files: { ...many, ".gitattributes": "*.bat text\n", "src/dos.bat": "a\r\n", "src/hidden": "1", "src/dirty": "1" },
    script: [sh("rm -rf src"), "Done.", sh("rm -rf .git src"), "Done."],
  });
  world.git("update-index", "--assume-unchanged", "src/hidden");
  world.write({ "src/hidden": "2", "src/dirty": "2" });
  const before = listing(world.project);
  await world.run("Go");
  await world.run("undo");
  expect(listing(world.project)).toEqual(before);

  rmSync(snapshots(world), { recursive: true });
  world.git("add", "--all");
  await world.run("Go");
  expect(world.exists(".git")).toBe(false);
  expect((await world.run(["undo", "keep"])).stdout).toContain(".git/: it is git's own data");
  expect(listing(world.project)).toEqual(before);
});

test("/rewind restores files, the conversation or both, and never deletes a file that was there before", async () => {
  await using world = await startWorld({
    args,
    files: { "a.txt": "a1\n", "b.txt": "b1\n" },
    script: [
      edit("a.txt", "a1", "a2"),
      "Did one.",
      together(edit("b.txt", "b1", "b2"), sh("echo c > c.txt")),
      "Did two.",
      { text: "Again.", breaksPrefix: true },
    ],
  });
  await world.run("Task one");
  await world.run(["-c", "Task two"]);
  expect((await world.run(["-c", "/diff"])).stdout).toMatch(/-a1\n\+a2[^]*-b1\n\+b2[^]*\+c/);
  expect((await world.run(["-c", "/diff turn"])).stdout).not.toContain("a2");
  expect((await world.run(["-c", "/rewind"])).stdout).toMatch(/Task one.*3 files[^]*Task two.*2 files/);

  await world.run(["-c", "/rewind 1 files"]);
  expect(listing(world.project)).toEqual({ "a.txt": "100644 a1\n", "b.txt": "100644 b1\n" });
  await world.run(["-c", "/redo"]);
  expect((await world.run(["-c", "/rewind 2"])).exitCode).toBe(0);
  expect(listing(world.project)).toEqual({ "a.txt": "100644 a2\n", "b.txt": "100644 b1\n" });
  await world.run(["-c", "Task three"]);
  expect(world.requests.at(-1)?.text).toContain("Did one.");
  expect(world.requests.at(-1)?.text).not.toContain("two");

  await world.run(["-c", "/rewind 1 conversation"]);
  expect(world.read("a.txt")).toBe("a2\n");
  expect((await world.run(["-c", "/rewind"])).stdout).toContain("nothing to rewind");
});

test("a damaged store is a clear error for undo", async () => {
  await using world = await startWorld({ args, script: [sh("touch a"), "Done."] });
  await world.run("Go");
  writeFileSync(storeOf(world), "x".repeat(5000));
  expect(await world.run("undo")).toMatchObject({ exitCode: 2, stderr: expect.stringContaining("delete that folder") });
});

test("a fork rewinds the files of the turns that it inherited, and not what its source did later", async () => {
  await using world = await startWorld({ args, script: [sh("touch a"), "One.", sh("touch b"), "Two."] });
  const json = async (...words: string[]) => (await world.run(["--output", "json", ...words])).result;
  const source = (await json("First")).session;
  const fork = (await json("-r", source, "/session fork")).data.id;
  const second = (await json("-r", fork, "/session fork")).data.id;
  await world.run(["-r", source, "Second"]);
  expect((await json("-r", second, "/rewind 1")).data.restored).toEqual(["a"]);
  await json("-r", second, "/redo");
  expect(readdirSync(world.project).sort()).toEqual(["a", "b"]);
});

test("a command's undo spares what another session's file tools wrote while it ran", async () => {
  using waiting = gate();
  await using world = await startWorld({
    args,
    script: [sh(`touch mine; ${waiting.command}`), "Done."],
    routes: [{ when: "Other task", script: [call("write_file", { path: "new/theirs", content: "x" }), "Wrote."] }],
  });
  const first = world.spawn(["--output", "json", "Go"]);
  await waiting.reached;
  await world.run("Other task");
  waiting[Symbol.dispose]();
  await world.run(["-r", (await first.exited).result.session, "/undo"]);
  expect(Object.keys(listing(world.project))).toEqual(["new", "new/theirs"]);
});

test("/diff shows the text of a file in any encoding that the tools read, and none of a binary file", async () => {
  const text = "你好，世界。这是一个中文文件，用来测试编码。\n";
  const edit = (path: string) => call("edit_file", { path, old_text: "世界", new_text: "朋友" });
  await using world = await startWorld({
    files: { "gbk.txt": iconv.encode(text, "GBK"), "wide.txt": iconv.encode(text, "UTF-16LE", { addBOM: true }) },
    args: ["--permission-mode", "allow"],
    script: [
      edit("gbk.txt"),
      edit("wide.txt"),
      call("run_command", { command: "printf '\\0\\1\\2' > x.bin" }),
      "Done.",
    ],
  });
  await world.run("Go");
  const { stdout } = await world.run(["-c", "/diff"]);
  expect(stdout.match(/^-你好，世界。.*\n\+你好，朋友。/gm)).toHaveLength(2);
  expect(stdout).toContain("x.bin: new, with no text to show");
});

test("where two threads share the snapshots, a change in any folder is undone", async () => {
  const FOLDERS = 40;
  const files = Object.fromEntries(Array.from({ length: 10_400 }, (_, n) => [`f${n % FOLDERS}/${n}`, "a"]));
  // Each round changes another file of every folder, and keeps its size and time of writing.
  const rounds = [0, 1, 2, 3].map((round) => {
    const each = `f=f$n/$((n + ${round * FOLDERS})); touch -r $f $TMPDIR/t; printf b > $f; touch -r $TMPDIR/t $f`;
    return sh(`for n in {0..${FOLDERS - 1}}; do ${each}; done`);
  });
  const threads = () => {
    const folder = `/proc/${running.child.pid}/task`;
    return readdirSync(folder)
      .map((id) => smallText(join(folder, id, "comm")))
      .join("");
  };
  await using world = await startWorld({ args, git: true, files, script: [...rounds, threads] });
  const changed = () => Object.keys(files).filter((path) => world.read(path) !== "a");
  const running = world.spawn("Go");
  expect((await running.exited).stdout).toContain("Worker");
  expect(changed()).toHaveLength(rounds.length * FOLDERS);
  await world.run("undo");
  expect(changed()).toEqual([]);
});

test.each([
  ["a redirection", sh("printf new > twin")],
  ["a file tool", edit("twin", "old", "new")],
])("what %s writes through a hard link that the turn made is undone under the file's own name", async (_, write) => {
  await using world = await startWorld({ args, files: { "f/a": "old" }, script: [sh("ln f/a twin"), write, "Done."] });
  const before = listing(world.project);
  await world.run("Go");
  expect(world.read("f/a")).toBe("new");
  await world.run("undo");
  expect(listing(world.project)).toEqual(before);
  await world.run(["-c", "/redo"]);
  expect([world.read("f/a"), world.read("twin")]).toEqual(["new", "new"]);
});
