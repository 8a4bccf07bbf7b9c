import { describe, expect, test } from "bun:test";
import { call, startWorld, together } from "../../support";
import { count, heldReply, openTerminal } from "./session";

describe.concurrent("the output", () => {
  test("finished blocks are drawn as Markdown, and the open one as plain text", async () => {
    const reply = heldReply("# Title\n\nSome **bold** text.\n\nAn **open", "** block.");
    await using world = await startWorld({ script: [reply.step] });
    const terminal = await openTerminal(world);
    terminal.type("say **it**\r");
    await terminal.waitFor("❯ say **it**\n\n● Title\n\n  Some bold text.\n\n  An **open\n");
    reply.release();
    await terminal.waitFor("  An open block.\n");
    expect(count(terminal.text(), "Some bold text.")).toBe(1);
  });

  test("control sequences from the model, files and tools never reach the terminal", async () => {
    const evil = "a\x1b]0;pwned\x07b\x1b[31337mc\x9b2Jd";
    const script = [
      together(call("read_file", { path: "evil.txt" }), call("write_file", { path: "new.txt", content: evil })),
      { reasoning: evil, text: `${evil} &#27;]0;pwned&#7; <b>tag</b>\n\n\`\`\`sh\n${evil}\n\`\`\``, deltaChars: 3 },
    ];
    await using world = await startWorld({ files: { "evil.txt": evil }, script, args: ["--permission-mode", "allow"] });
    const terminal = await openTerminal(world);
    terminal.type("go\r");
    await terminal.waitFor("Enter to open");
    terminal.press("enter");
    await terminal.waitFor("✓ read_file(evil.txt)");
    expect(terminal.text()).toContain("<b>tag</b>");
    for (const sequence of ["\x1b]0;pwned", "\x1b[31337m", "\x9b"]) expect(terminal.raw).not.toContain(sequence);
  });

  test("the trace folds, opens and scrolls, and the sidebar counts calls", async () => {
    const files = { "long.txt": Array.from({ length: 25 }, (_, at) => `row ${at}`).join("\n") };
    const items = [{ text: "读文件", state: "done" }, { text: "Report" }];
    const script = [
      call("read_file", { path: "long.txt" }),
      call("use_tool", { name: "todo", arguments: { items } }),
      "Read.",
    ];
    await using world = await startWorld({ files, script });
    const terminal = await openTerminal(world, [], { rows: 20 });
    terminal.type("go\r");
    await terminal.waitFor("▸ Tool calls × 2");
    expect(terminal.text()).toContain("│ To do\n│ ✓ 读文件\n│ ○ Report");
    expect(terminal.text()).not.toContain("row 0");
    terminal.press("enter");
    await terminal.waitFor("row 0");
    terminal.type("\x1b[6~\x1b[6~");
    await terminal.waitFor("row 24");
    terminal.press("enter");
    terminal.press("ctrl+t");
    await terminal.waitFor("│ read_file × 1");
    expect(terminal.text()).not.toContain("row 24");
  });

  test("a session is offered at the next start, drawn again on resume, and gone after /clear", async () => {
    await using world = await startWorld({ script: ["It is **42**."] });
    await world.run("the *question*");
    const fresh = await openTerminal(world);
    await fresh.waitFor(/Recent sessions.*\n.*the \*question\*/);
    fresh.kill();

    const terminal = world.terminal(["--resume"]);
    await terminal.waitFor(/the \*question\*[^]*Enter confirms/);
    terminal.press("enter");
    await terminal.waitFor("❯ the *question*\n\n● It is 42.");
    terminal.type("/clear\r");
    await terminal.waitFor(() => terminal.screen().includes("█") && !terminal.screen().includes("question"));
  });

  test("a rewind draws what is left of the conversation again", async () => {
    await using world = await startWorld({ script: ["**One**.", "Two."] });
    const terminal = await openTerminal(world);
    terminal.type("first\r");
    await terminal.waitFor(/One\.[^]*Ask anything/);
    terminal.type("second\r");
    await terminal.waitFor(/Two\.[^]*Ask anything/);
    terminal.type("/rewind\r");
    await terminal.waitFor("Enter confirms");
    terminal.press("enter");
    await terminal.waitFor(() => /❯ first\n\n● One\./.test(terminal.screen()) && !terminal.screen().includes("Two."));
    await terminal.waitFor(/─\n❯ second\n─/);
  });

  test("a sub-agent leaves a light trace, and Ctrl+B moves it to the background", async () => {
    const never = new Promise<string>(() => {});
    await using world = await startWorld({
      script: [call("agent", { task: "Count the files" }), "It goes on."],
      routes: [
        {
          when: "Count the files",
          script: [call("find_files", { pattern: "*" }, { text: "Child talk." }), () => never],
        },
      ],
    });
    const terminal = await openTerminal(world);
    terminal.type("go\r");
    await terminal.waitFor("↳ sa-1 find_files(*)");
    terminal.press("ctrl+b");
    await terminal.waitFor(/● It goes on\.[^]*↳ sa-1[^]*Ask anything/);
    expect(terminal.text()).not.toContain("Child talk.");
  });

  test("NO_COLOR and BETTERCODE_ASCII leave no colour and no other character", async () => {
    const script = [call("write_file", { path: "a.rb", content: "x = 1\n" }), "- one\n\n> two\n\n```py\nx = 1\n```"];
    const env = { NO_COLOR: "1", BETTERCODE_ASCII: "1", COLORTERM: "truecolor" };
    await using world = await startWorld({ script, env, args: ["--permission-mode", "allow"] });
    const terminal = await openTerminal(world);
    terminal.type("go\r");
    await terminal.waitFor("+ Tool calls x 1");
    expect(terminal.text()).toMatch(/^[ -~\n]+$/);
    expect(colorsOnScreen(terminal)).toEqual([]);
  });

  test.each([
    ["ui.theme", {}, 0x0b67c7],
    ["BETTERCODE_THEME before ui.theme", { BETTERCODE_THEME: "high-contrast" }, 0x00ffff],
  ])("the colours follow %s", async (_, env, accent) => {
    await using world = await startWorld({
      config: { ui: { theme: "light" } },
      env: { ...env, COLORTERM: "truecolor" },
    });
    const terminal = await openTerminal(world);
    await terminal.waitFor("█");
    expect(colorsOnScreen(terminal)).toContain(accent);
    expect(colorsOnScreen(terminal)).not.toContain(0x62b6f7);
  });

  test("TERM=dumb gives a dialogue of plain lines", async () => {
    const script = [call("write_file", { path: "a.txt", content: "hi\n" }), "Wrote **it**."];
    await using world = await startWorld({ script, env: { TERM: "dumb" } });
    const terminal = world.terminal();
    await terminal.waitFor(/\n>$/);
    terminal.type("写吧\r");
    await terminal.waitFor("[o]nce");
    terminal.type("o\r");
    await terminal.waitFor(/Wrote \*\*it\*\*\.\n[^]*\n>$/);
    terminal.type("/exit\r");
    expect(await terminal.exited).toBe(0);
    expect(world.read("a.txt")).toBe("hi\n");
    expect(terminal.raw).not.toContain("\x1b");
  });
});

function colorsOnScreen({ emulator }) {
  const colors = new Set();
  for (let y = 0; y < emulator.buffer.active.length; y++) {
    for (let x = 0; x < emulator.cols; x++) {
      const cell = emulator.buffer.active.getLine(y).getCell(x);
      if (cell.getChars().trim() && !cell.isFgDefault()) colors.add(cell.getFgColor());
      if (!cell.isBgDefault()) colors.add(cell.getBgColor());
    }
  }
  return [...colors];
}
