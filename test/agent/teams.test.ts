import { expect, test } from "bun:test";
import { call, startWorld, together } from "../support";
import { converse } from "../support/converse";
import { child, count, isChild, never } from "./delegation";

const args = ["--permission-mode", "allow"];
const use = (name: string, input = {}) => call("use_tool", { name, arguments: input });
const run = (command: string) => call("run_command", { command });
const member = (name: string) => use("team_member", { action: "create", name });
const task = (title: string, name: string, dependencies: number[] = []) =>
  use("team_task", { action: "create", title, member: name, dependencies });
const wait = use("tasks", { action: "wait" });
const SCRATCH = ".bettercode/worktrees/integration-shop";

test("a team of three completes dependent tasks through a kill -9, a conflict and a failed check", async () => {
  const carlIsBusy = Promise.withResolvers<void>();
  const heads: string[] = [];
  const noteHead = (next) => () => (heads.push(world.git("rev-parse", "HEAD")), next);
  await using world = await startWorld({
    args,
    git: true,
    files: { "price.txt": "10\n", "mine.txt": "old\n" },
    config: { teams: { integration: { validation_commands: ["touch litter; grep -q checked price.txt"] } } },
    script: [
      together(
        ...["ann", "bob", "carl"].map(member),
        task("Raise", "ann"),
        task("Lower", "bob"),
        task("List", "carl", [1]),
      ),
      wait,
      wait,
      use("team_integrate"),
      noteHead(use("team_integrate")),
      run(`echo 11 > ${SCRATCH}/price.txt`),
      use("team_integrate"),
      noteHead(run(`echo checked >> ${SCRATCH}/price.txt`)),
      use("team_integrate"),
      "Shipped.",
    ],
    routes: [
      child("You are ann", [
        run("echo 12 > price.txt"),
        use("team_message", { to: "lead", body: "Now 12" }),
        "Raised.",
      ]),
      child("You are bob", [run("echo 8 > price.txt"), "Lowered."]),
      child("You are carl", [
        run("cp price.txt list.txt"),
        () => (carlIsBusy.resolve(), never()),
        run("echo end >> list.txt"),
        "Listed.",
      ]),
    ],
  });
  const start = world.git("rev-parse", "HEAD");
  expect((await world.run("/team create shop")).stdout).toContain("shop is active");
  world.write({ "mine.txt": "uncommitted\n" });

  const first = world.spawn("Build it");
  await Promise.all([carlIsBusy.promise, first.waitFor(/Task sa-2 completed/)]);
  first.kill("SIGKILL");
  await first.exited;
  expect((await world.run("/team")).stdout).toMatch(/1 +completed +ann.*2 +completed +bob.*3 +running +carl/s);

  expect(await world.run(["-c", "Go on"])).toMatchObject({ exitCode: 0, stdout: "Shipped.\n" });
  const { text, results } = world.requests.at(-1);
  for (const once of ["Raised.", "Lowered.", "Listed.", "Mail from ann: Now 12"]) expect(count(text, once)).toBe(1);
  expect(results.slice(-6).map((result) => result.split("\n")[0])).toEqual([
    expect.stringContaining("conflict markers"),
    expect.stringContaining("conflict markers"),
    expect.anything(),
    expect.stringContaining("failed (exit 1)"),
    expect.anything(),
    expect.stringContaining("Integrated tasks 1, 2, 3"),
  ]);
  expect(heads).toEqual([start, start]);
  expect(["price.txt", "list.txt", "mine.txt"].map((name) => world.read(name))).toEqual([
    "11\nchecked\n",
    "12\nend\n",
    "uncommitted\n",
  ]);
  expect(world.git("status", "--porcelain")).toBe(" M mine.txt\n");
  expect(count(world.git("worktree", "list"), "\n")).toBe(1);
}, 60_000);

test("integration never overwrites the user's uncommitted work", async () => {
  await using world = await startWorld({
    args,
    git: true,
    files: { "a.txt": "old\n" },
    script: [together(member("ann"), task("Change", "ann")), wait, use("team_integrate"), "Stopped."],
    routes: [child("You are ann", [run("echo ann > a.txt"), "Changed."])],
  });
  await world.run("/team create shop");
  world.write({ "a.txt": "mine\n" });
  await world.run("Go");
  expect(world.results.at(-1)).toMatch(/^TEAM_INTEGRATION_ERROR.*a\.txt.*unchanged/s);
  expect(world.read("a.txt")).toBe("mine\n");
});

test("a member keeps its history, wakes for mail, and cannot lead; a failed task holds its dependants", async () => {
  await using world = await startWorld({
    args,
    git: true,
    script: [
      together(member("ann"), task("First", "ann"), task("Second", "ann", [1]), task("Bad", "ann", [9])),
      wait,
      use("team_status"),
      use("team_message", { to: "ann", body: "Why?" }),
      wait,
      "Done.",
    ],
    routes: [child("You are ann", [use("team_integrate"), { error: { status: 401 } }, "Because."])],
  });
  await world.run("/team create shop");
  await world.run("Go");
  expect(world.results).toContainEqual(expect.stringContaining("9 is not"));
  expect(world.results).toContainEqual(expect.stringMatching(/1 failed @ann: First\n2 waits for 1/));
  const woken = world.requests.findLast(isChild);
  expect(woken.text).toMatch(/Task 1: First.*TOOL_NOT_FOUND.*Mail from lead: Why\?/s);
});

test("teams are listed, archived and restored, and cost nothing while none is active", async () => {
  await using world = await startWorld({ git: true, script: ["A.", "B."] });
  for (const line of ["create one", "create two", "archive"]) await world.run(`/team ${line}`);
  expect((await world.run("/team list")).stdout).toMatch(/one +0 +0\ntwo +archived/);
  expect((await world.run("/team use two")).stderr).toContain("/team restore two");
  expect((await world.run("/team create ../x")).exitCode).toBe(2);
  await world.run("Hi");
  await world.run("/team restore two");
  await world.run("Hi");
  expect(world.requests.map(({ text }) => text.includes("team_task"))).toEqual([false, true]);
});

test("what a failed or cancelled task left is never integrated, and never lost", async () => {
  const isBusy = Promise.withResolvers<void>();
  await using world = await startWorld({
    args,
    git: true,
    script: [
      together(member("ann"), task("Good", "ann"), task("Fails", "ann"), task("Hangs", "ann"), task("Last", "ann")),
      () => isBusy.promise.then(() => use("team_task", { action: "cancel", id: 3 })),
      wait,
      use("team_integrate"),
      use("team_task", { action: "reopen", id: 2 }),
      wait,
      () => (expect(world.git("ls-files")).toBe("good\nlast\n"), use("team_integrate")),
      "Done.",
    ],
    routes: [
      child("You are ann", [
        ...[run("touch good"), "Good."],
        ...[run("touch half"), { error: { status: 401 } }],
        ...[run("touch unwanted"), () => (isBusy.resolve(), never())],
        ...[run("touch last"), "Last."],
        ...[run("mv half whole"), "Whole."],
      ]),
    ],
  });
  await world.run("/team create shop");
  expect((await world.run("Go")).stdout).toBe("Done.\n");
  expect(world.git("ls-files")).toBe("good\nlast\nwhole\n");
  expect(world.git("log", "--all", "--format=%s", "--", "unwanted")).toBe("Unfinished work\n");
});

test("a conflict with no markers waits for a choice, and giving up keeps the lead's fixes", async () => {
  const change = (name: string) => `printf '\\0${name}' > logo; echo ${name} > lock; ln -sfn ${name} link`;
  const choose = `cd ${SCRATCH}; git checkout --theirs logo; echo fixed > lock; rm gone; git add link`;
  await using world = await startWorld({
    args,
    git: true,
    files: { ".gitattributes": "lock -merge\n", logo: "\0", lock: "old\n", gone: "old\n" },
    script: [
      together(member("ann"), member("bob"), task("One", "ann"), task("Two", "bob")),
      wait,
      use("team_integrate"),
      use("team_integrate"),
      together(run(`echo precious > ${SCRATCH}/lock`), use("team_integrate", { abort: true })),
      use("team_integrate"),
      together(run(choose), use("team_integrate")),
      "Done.",
    ],
    routes: [
      child("You are ann", [run(`${change("ann")}; rm gone`), "One."]),
      child("You are bob", [run(`${change("bob")}; echo bob > gone`), "Two."]),
    ],
  });
  await world.run("/team create shop");
  await world.run("Go");
  const [first, second, , dropped, , , last] = world.results.slice(-7);
  expect(first.match(/(?<=shop\/).*/g)).toEqual(["gone", "link", "lock", "logo"]);
  expect(second).toBe(first);
  expect(world.git("show", `${/branch (\S+)\./.exec(dropped)[1]}:lock`)).toBe("precious\n");
  expect(last).toStartWith("Integrated tasks 1, 2");
  expect([world.read("logo"), world.read("lock"), world.exists("gone")]).toEqual(["\0bob", "fixed\n", false]);
});

test.each(["SIGINT", "SIGKILL"] as const)("what a check wrote before %s is not integrated", async (signal) => {
  const reached = Promise.withResolvers<Bun.Socket>();
  using gate = Bun.listen({ hostname: "127.0.0.1", port: 0, socket: { open: reached.resolve, data() {} } });
  const check = `touch litter; test -e ../../../go || read < /dev/tcp/127.0.0.1/${gate.port}`;
  const tidy = signal === "SIGKILL" ? [use("team_integrate"), run(`rm ${SCRATCH}/litter`)] : [];
  await using world = await startWorld({
    args,
    git: true,
    config: { teams: { integration: { validation_commands: [check] } } },
    script: [
      together(member("ann"), task("One", "ann")),
      wait,
      use("team_integrate"),
      ...tidy,
      use("team_integrate"),
      "Done.",
    ],
    routes: [child("You are ann", [run("touch work"), "One."])],
  });
  await world.run("/team create shop");
  const first = world.spawn("Go");
  const socket = await reached.promise;
  first.kill(signal);
  await first.exited;
  socket.end();
  world.write({ go: "" });
  await world.run(["-c", "Go on"]);
  if (tidy.length > 0) expect(world.results.at(-3)).toMatch(/cut short.*\?\? litter/s);
  expect(world.git("ls-files")).toBe("work\n");
});

test("Esc leaves a member at work, and after /clear it goes on where it was", async () => {
  const [isBusy, isBack] = [Promise.withResolvers<void>(), Promise.withResolvers<void>()];
  await using world = await startWorld({
    args,
    git: true,
    script: [
      together(member("ann"), task("One", "ann")),
      wait,
      () => isBack.promise.then(() => ({ ...wait, breaksPrefix: true })),
      use("team_integrate"),
      "Shipped.",
    ],
    routes: [
      child("You are ann", [
        run("touch half"),
        () => (isBusy.resolve(), never()),
        () => (isBack.resolve(), run("mv half whole")),
        "One.",
      ]),
    ],
  });
  await world.run("/team create shop");
  const terminal = world.terminal();
  await converse(terminal, [["Go", "action=wait"]]);
  await isBusy.promise;
  terminal.press("escape");
  await terminal.waitFor(/interrupted/i);
  await converse(terminal, [["/team", /ann +general +working/]]);
  await converse(terminal, [["/clear", /sa-1 stopped.* -\/200K/s]]);
  await converse(terminal, [["Again", "Shipped."]]);
  expect(world.git("ls-files")).toBe("whole\n");
});
