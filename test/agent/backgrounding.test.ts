import { expect, test } from "bun:test";
import { call, startWorld } from "../support";
import { child, count, isChild, never } from "./delegation";

const args = ["--permission-mode", "allow"];

async function say(terminal, text: string, answer: string) {
  terminal.type(text);
  await terminal.waitFor(text);
  terminal.press("enter");
  await terminal.waitFor(answer);
}

test("Ctrl+B moves a sub-agent and a command to the background, and each result arrives once", async () => {
  const gate = Promise.withResolvers<string>();
  await using world = await startWorld({
    args,
    script: [
      call("agent", { task: "Count sheep" }),
      call("run_command", { command: "mkfifo gate; echo started-$((6*7)); cat gate" }),
      "Both are running.",
      "Still here.",
      "Got them.",
      "Nothing new.",
    ],
    routes: [child("Count sheep", [() => gate.promise])],
  });
  const terminal = world.terminal();
  await terminal.waitFor("test-model");
  await say(terminal, "Start both", "Count sheep");
  await world.server.request(1);
  terminal.press("ctrl+b");
  await terminal.waitFor("started-42");
  terminal.press("ctrl+b");
  await terminal.waitFor("Both are running.");
  await say(terminal, "Are you there", "Still here.");

  gate.resolve("Eleven sheep");
  await terminal.waitFor("sa-1 completed");
  await Bun.$`echo > gate`.cwd(world.project);
  await terminal.waitFor(/job 1.*exit 0/i);
  expect(world.requests).toHaveLength(5);
  await say(terminal, "And now", "Got them.");
  await say(terminal, "Anything else", "Nothing new.");
  const { text } = world.requests.at(-1);
  expect([count(text, "Eleven sheep"), count(text, "ended: exit 0")]).toEqual([1, 1]);
  expect(world.requests.filter(isChild)).toHaveLength(1);
});

test.each([
  ["/tasks sa-1 stop", "Stopped sa-1"],
  ["/clear", "sa-1 stopped"],
])("%s ends a background task and its request", async (command, shown) => {
  await using world = await startWorld({
    script: [call("agent", { task: "Wait forever", background: true }), "Started."],
    routes: [child("Wait forever", [never])],
  });
  const terminal = world.terminal();
  await terminal.waitFor("test-model");
  await say(terminal, "Start it", "Started.");
  await world.server.request(2);
  terminal.type(`${command}\r`);
  await world.requests.find(isChild).closed;
  if (command !== "/clear") await terminal.waitFor(shown);
  expect(world.requests).toHaveLength(3);
});
