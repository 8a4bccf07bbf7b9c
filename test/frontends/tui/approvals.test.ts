import { describe, expect, test } from "bun:test";
import { call, startWorld } from "../../support";
import { openTerminal } from "./session";

const write = (path: string) => call("write_file", { path, content: "你好\n" });

describe.concurrent("approvals", () => {
  test("the diff is shown with a bell, and arrows, Enter, Esc and the letters answer", async () => {
    const script = [write("a.txt"), write("b.txt"), write("c.txt"), write("d.txt"), write("d.txt"), "Done."];
    await using world = await startWorld({ script });
    const terminal = await openTerminal(world);
    const asked = (path: string) => terminal.waitFor(new RegExp(`Allow write_file\\(${path}[^]*Enter confirms`));
    let bells = 0;
    terminal.emulator.onBell(() => bells++);
    terminal.type("go\r");
    await asked("a.txt");
    expect(terminal.screen()).toContain("1 + 你好");
    terminal.press("enter");
    await asked("b.txt");
    terminal.press("escape");
    await asked("c.txt");
    terminal.type("\x1b[Ause 别的 name\r");
    await asked("d.txt");
    terminal.type("s");
    await terminal.waitFor("Tool calls × 5 · 2 failed");
    expect(["a", "b", "c", "d"].filter((name) => world.exists(`${name}.txt`))).toEqual(["a", "d"]);
    expect(world.results[2]).toContain("use 别的 name");
    expect(bells).toBe(4);
    expect(terminal.text().match(/Allow write_file.*/g)).toEqual([
      "Allow write_file(b.txt)? Deny",
      "Allow write_file(c.txt)? Deny with a message: use 别的 name",
      "Allow write_file(d.txt)? Allow for this session: write_file(d.txt)",
    ]);
  });

  test.each([
    ["as it opens", "stop ", "pushing\r"],
    ["just after it opens", "", "stop pushing\r"],
  ])("keys typed %s answer nothing, and the draft is kept", async (_, before, after) => {
    const gate = Promise.withResolvers<void>();
    await using world = await startWorld({ script: [() => gate.promise.then(() => write("a.txt")), "Done."] });
    const terminal = await openTerminal(world);
    terminal.type(`go\r${before}`);
    await terminal.waitFor(before ? "❯ stop" : "Type to steer");
    gate.resolve();
    await terminal.waitFor("Allow write_file");
    terminal.type(`${after}!`);
    await terminal.waitFor("❯ stop pushing!");
    expect(terminal.screen()).toContain("Tab to answer");
    expect(world.requests).toHaveLength(1);
    terminal.type("\td");
    await terminal.waitFor(/● Done\.[^]*❯ stop pushing!/);
    expect(world.exists("a.txt")).toBe(false);
  });

  test("a command is shown whole, with its control characters spelled out", async () => {
    const filler = Array.from({ length: 60 }, (_, at) => `touch f${at}`).join("\n");
    await using world = await startWorld({
      script: [call("run_command", { command: `${filler}\ntouch \x1b[8mlast` }), "No."],
    });
    const terminal = await openTerminal(world);
    terminal.type("go\r");
    await terminal.waitFor(/Lines 1-\d+ of \d+/);
    terminal.type("\x1b[6~".repeat(20));
    await terminal.waitFor(/touch f59\n +touch \\u001b\[8mlast/);
    terminal.press("ctrl+c");
    await terminal.waitFor("Interrupted.");
    expect(world.exists("f0")).toBe(false);
  });

  test("arguments that the summary cuts are shown whole", async () => {
    const fetchIt = () => call("web_fetch", { url: `${world.server.url}/${"a".repeat(150)}?sends=this` });
    await using world = await startWorld({ script: [fetchIt] });
    const terminal = await openTerminal(world, [], { cols: 200 });
    terminal.type("go\r");
    await terminal.waitFor("Allow once");
    expect(terminal.screen()).toContain("?sends=this");
  });

  test("Shift+Tab changes the mode, also during a turn", async () => {
    const gate = Promise.withResolvers<void>();
    await using world = await startWorld({ script: [() => gate.promise.then(() => write("a.txt")), "Done."] });
    const terminal = await openTerminal(world);
    terminal.type("go\r");
    await world.server.request(0);
    terminal.press("shiftTab");
    await terminal.waitFor("test-model · allow");
    gate.resolve();
    await terminal.waitFor("● Done.");
    expect(world.read("a.txt")).toBe("你好\n");
    terminal.press("shiftTab");
    await terminal.waitFor("test-model · strict");
  });

  test("ask_user takes an option or a typed answer", async () => {
    const ask = (question: string) =>
      call("use_tool", { name: "ask_user", arguments: { question, options: ["红", "蓝"] } });
    await using world = await startWorld({ script: [ask("Roof?"), ask("Door?"), ask("Wall?"), "Done."] });
    const terminal = await openTerminal(world);
    terminal.type("go\r");
    await terminal.waitFor("◆ Roof?");
    terminal.type("2");
    await terminal.waitFor(/◆ Door\?[^]*Enter confirms/);
    terminal.type("2 shades of green\r");
    await terminal.waitFor("◆ Wall?");
    terminal.press("escape");
    await terminal.waitFor("● Done.");
    expect(world.results).toEqual([
      "The user answered: 蓝",
      "The user answered: 2 shades of green",
      "The user did not answer.",
    ]);
    expect(terminal.text()).toContain("Roof? 蓝\n\n  Door? 2 shades of green\n\n  Wall? Not answered.");
  });
});
