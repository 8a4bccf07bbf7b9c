import { expect, test } from "bun:test";
import { readFileSync, statSync, truncateSync } from "node:fs";
import { call, startWorld, together, type World } from "../../support";

const logsOf = (world: World) => [
  ...new Bun.Glob(".bettercode/sessions/*/*.jsonl").scanSync({ cwd: world.home, absolute: true, dot: true }),
];

test("a new run starts afresh, --continue goes on, and an id resumes from any folder", async () => {
  await using world = await startWorld({
    homeFiles: { "elsewhere/a": "" },
    script: ["One.", "Two.", "Three.", "Four."],
  });
  const { result } = await world.run(["--output", "json", "first task"]);
  await world.run("second task");
  await world.run(["-c", "third task"]);
  await world.run(["-r", result.session, "fourth task"], { cwd: "../home/elsewhere" });
  const seen = world.requests.map(({ text }) =>
    text.match(/\w+(?= task\b)/g).filter((word) => /first|second|third|fourth/.test(word)),
  );
  expect(seen).toEqual([["first"], ["second"], ["second", "third"], ["first", "fourth"]]);
  expect(logsOf(world).map((path) => statSync(path).mode & 0o777)).toEqual([0o600, 0o600]);
});

test("an unknown id is bad usage, and a run with no message stores nothing", async () => {
  await using world = await startWorld();
  const run = await world.run(["-r", "nonesuch", "Go"]);
  expect(run.exitCode).toBe(2);
  expect(run.stderr).toContain("no session nonesuch");
  await world.run("/status");
  expect(logsOf(world)).toEqual([]);
});

test.each(["SIGINT", "SIGKILL"] as const)(
  "after %s in the second of three calls, each has one result and none runs again",
  async (signal) => {
    const commands = ["echo 1 >> ran", "echo 2 >> ran; echo waiting; tail -f /dev/null", "echo 3 >> ran"];
    await using world = await startWorld({
      args: ["--permission-mode", "allow"],
      script: [together(...commands.map((command) => call("run_command", { command }))), "Done."],
    });
    const first = world.spawn(["--output", "json", "Go"]);
    await first.waitFor('"tail":"waiting');
    first.kill(signal);
    const { exitCode } = await first.exited;
    if (signal === "SIGINT") expect(exitCode).toBe(130);

    expect((await world.run(["-c", "Go on"])).exitCode).toBe(0);
    expect(world.results.map((text) => text.startsWith("CANCELLED"))).toEqual([false, true, true]);
    if (signal === "SIGINT") expect(world.results[1]).toContain("waiting");
    expect(world.read("ran")).toBe("1\n2\n");
  },
);

test("a session that a live process holds is refused", async () => {
  const gate = Promise.withResolvers<string>();
  await using world = await startWorld({ script: [() => gate.promise] });
  const holder = world.spawn("Go");
  await world.server.request(0);
  const second = await world.run(["-c", "Me too"]);
  expect(second.exitCode).toBe(2);
  expect(second.stderr).toContain("open in another process");
  gate.resolve("Done.");
  await holder.exited;
  expect(readFileSync(logsOf(world)[0], "utf8")).not.toContain("Me too");
});

test("a log cut inside a character keeps every whole entry, and what follows", async () => {
  await using world = await startWorld({ script: ["第一", "第二", { text: "第三", breaksPrefix: true }, "第四"] });
  await world.run("甲");
  await world.run(["-c", "乙"]);
  const [log] = logsOf(world);
  truncateSync(log, readFileSync(log).lastIndexOf("第二") + 4);
  expect((await world.run(["-c", "丙"])).stderr).not.toContain("damaged");
  await world.run(["-c", "丁"]);
  expect(world.requests.at(-1).text.match(/[甲乙丙丁]|第./g)).toEqual(["甲", "第一", "乙", "丙", "第三", "丁"]);
});
