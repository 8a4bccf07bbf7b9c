import { expect, test } from "bun:test";
import { readFileSync, statSync, truncateSync, writeFileSync } from "node:fs";
import * as fc from "fast-check";
import { Transcript } from "../../../src/domain/transcript";
import { parseLog } from "../../../src/services/session/parse-log";
import { call, startWorld, together, type World } from "../../support";
import { check } from "../../support/fuzz";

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

test("a log from a newer release is refused and left as it is", async () => {
  await using world = await startWorld({ script: ["Hi."] });
  await world.run("Hi");
  const [log] = logsOf(world);
  const newer = `${readFileSync(log, "utf8").replace('"version":1', '"version":99')}{"half`;
  writeFileSync(log, newer);
  const run = await world.run(["-c", "Hi"]);
  expect(run.exitCode).toBe(2);
  expect(run.stderr).toContain("newer BetterCode");
  expect(readFileSync(log, "utf8")).toBe(newer);
});

test("whatever is cut from or spoiled in a log, what is read is whole and its calls pair up", async () => {
  const read = (path: string) => call("read_file", { path });
  await using world = await startWorld({
    files: { a: "库存\n", b: "🙂\n" },
    script: [together(read("a"), read("b")), read("c"), "完成"],
  });
  await world.run("读");
  const bytes = readFileSync(logsOf(world)[0]);
  const whole = parseLog("log", bytes, 1).entries;
  const position = fc.nat(bytes.length - 1);

  await check(
    fc.property(position, (end) => {
      const { entries, damaged } = parseLog("log", bytes.subarray(0, end), 1);
      expect(damaged).toEqual([]);
      expect(entries).toEqual(whole.slice(0, bytes.subarray(0, end + 1).filter((byte) => byte === 10).length));
    }),
  );
  await check(
    fc.property(position, (at) => {
      const { entries } = parseLog("log", Buffer.from(bytes).fill(0, at, at + 1), 1);
      expect(entries.length).toBeGreaterThanOrEqual(whole.length - 2);
      const { messages, unanswered } = Transcript.of(entries);
      const calls = messages.flatMap((m) => (m.type === "assistant" ? m.parts.filter((p) => p.type === "call") : []));
      const answered = messages.filter((m) => m.type === "tool_result").map((m) => m.callId);
      expect([...answered, ...unanswered.keys()].sort()).toEqual(calls.map(({ id }) => id).sort());
    }),
  );
});
