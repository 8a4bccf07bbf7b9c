import { expect, test } from "bun:test";
import { DUMMY_KEY, startWorld } from "../../support";
import { isRunning, job, sh, worldThatRuns } from "./support";

test("Ctrl+B turns a running command into a job", async () => {
  await using world = await worldThatRuns([
    "mkfifo go; echo $((6 * 7)); read < go; echo after",
    sh("echo > go"),
    job({ id: 1, action: "wait" }),
  ]);
  const terminal = world.terminal();
  await terminal.waitFor("test-model");
  terminal.type("Go");
  terminal.press("enter");
  await terminal.waitFor(/\b42\b/);
  terminal.press("ctrl+b");
  await terminal.waitFor("Done.");
  expect(world.results[0]).toStartWith("42\n[The user moved it to the background as job 1.");
  expect(world.results[2]).toBe("after\n[exit 0]");
});

test("the user's own command is shown, can be stopped, and reaches the model without keys", async () => {
  await using world = await startWorld({ script: ["Seen."], files: { key: DUMMY_KEY } });
  const terminal = world.terminal();
  await terminal.waitFor("test-model");
  terminal.type("!echo $((6 * 7)); cat key; exit 3");
  terminal.press("enter");
  await terminal.waitFor("exit 3\n");
  await terminal.waitFor(/\b42\b/);
  terminal.type("!echo $$ > pid; echo $((7 * 8)); sleep 300");
  terminal.press("enter");
  await terminal.waitFor(/\b56\b/);
  terminal.press("escape");
  await terminal.waitFor("interrupted");
  terminal.type("What happened?");
  terminal.press("enter");
  await terminal.waitFor("Seen.");
  expect(world.requests[0].text).toMatch(/The user ran: echo.*\n42\n\[secret:.*\n\[exit 3][^]*56\n\[interrupted]/);
  expect(isRunning(world.read("pid"))).toBe(false);
});
