import { expect, test } from "bun:test";
import { call, startWorld, together } from "../support";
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
