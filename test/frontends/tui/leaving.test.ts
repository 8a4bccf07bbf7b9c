import { describe, expect, test } from "bun:test";
import { ROOT } from "../../../scripts/compile";
import { call, startWorld, type TerminalProcess as Terminal } from "../../support";
import { count, openTerminal, underShell } from "./session";

const CANONICAL_ECHO = process.platform === "darwin" ? 0x108 : 0o12;

function modesOf({ emulator, raw, child }: Terminal) {
  const isLast = (on: string, off: string) => raw.lastIndexOf(on) > raw.lastIndexOf(off);
  return {
    raw: (child.terminal.localFlags & CANONICAL_ECHO) !== CANONICAL_ECHO,
    paste: emulator.modes.bracketedPasteMode,
    focus: emulator.modes.sendFocusMode,
    mouse: emulator.modes.mouseTrackingMode !== "none",
    keyboard: isLast("\x1b[>4;1m", "\x1b[>4;0m"),
    hiddenCursor: isLast("\x1b[?25l", "\x1b[?25h"),
  };
}
const AS_FOUND = { raw: false, paste: false, focus: false, mouse: false, keyboard: false, hiddenCursor: false };

describe.concurrent("leaving", () => {
  test("Ctrl+C clears the draft, then exits and leaves only the conversation", async () => {
    await using world = await startWorld({ script: ["Hello."] });
    const terminal = await openTerminal(world);
    terminal.type("hi\r");
    await terminal.waitFor(/Hello\.[^]*Ask anything/);
    terminal.type("draft");
    await terminal.waitFor("❯ draft");
    terminal.press("ctrl+c");
    await terminal.waitFor("Ask anything");
    terminal.press("ctrl+c");
    expect(await terminal.exited).toBe(0);
    expect(terminal.text()).toMatch(/● Hello\.\n+To go on: bettercode --resume [\w-]+$/);
  });

  test("Ctrl+Z gives the terminal back, and fg takes it again at its new size", async () => {
    await using world = await startWorld();
    const terminal = underShell(world, '"$BETTERCODE"; echo stopped; read line; fg; echo "ended $?"');
    try {
      await terminal.waitFor("/200K");
      terminal.type("草稿");
      terminal.press("ctrl+z");
      await terminal.waitFor("stopped");
      expect(modesOf(terminal)).toEqual(AS_FOUND);
      terminal.resize(60, 20);
      terminal.press("enter");
      await terminal.waitFor(/stopped[^]*\n─{60}\n❯ 草稿\n─{60}\n.*200K/);
      expect(modesOf(terminal)).toMatchObject({ raw: true, paste: true, keyboard: true });
      expect(count(terminal.text(), "草稿")).toBe(1);
      terminal.type("\x03\x03");
      await terminal.waitFor("ended 0");
    } finally {
      terminal.hangUp();
    }
  });

  test.each([
    ["SIGTERM", '"$BETTERCODE"', "kill -TERM", 130],
    // The executable preloads nothing, so the fault is planted in a run from source.
    ["an uncaught error", `"${process.execPath}" --preload ./fault.js "${ROOT}/src/main.ts"`, "kill -USR2", 1],
  ])("after %s the terminal is as it was found", async (_, start, kill, status) => {
    const files = { "fault.js": 'process.on("SIGUSR2", () => { throw new Error("planted fault"); });' };
    await using world = await startWorld({ files });
    const terminal = underShell(world, `${start}; echo "ended $?"; read line`);
    try {
      await terminal.waitFor("/200K");
      terminal.type(`!${kill} $(pgrep -P ${terminal.child.pid})\r`);
      await terminal.waitFor(`ended ${status}`);
      expect(modesOf(terminal)).toEqual(AS_FOUND);
      expect(terminal.text().includes("planted fault")).toBe(status === 1);
    } finally {
      terminal.hangUp();
    }
  });

  test("closing the terminal during a command ends us and it, and the session resumes", async () => {
    const script = [call("run_command", { command: "echo pid=$$; exec sleep 60" }), "Back."];
    await using world = await startWorld({ script, args: ["--permission-mode", "allow"] });
    const terminal = await openTerminal(world);
    terminal.type("go\r");
    await terminal.waitFor(/pid=\d+/);
    const pid = /pid=(\d+)/.exec(terminal.text())[1];
    terminal.hangUp();
    await terminal.child.exited;
    expect(Bun.spawnSync(["ps", "-o", "stat=", "-p", pid]).stdout.toString()).toMatch(/^\s*(Z.*)?\s*$/);
    expect(await world.run(["--continue", "again"])).toMatchObject({ exitCode: 0, stdout: "Back.\n" });
    expect(world.results[0]).toStartWith("CANCELLED");
  });

  test("a configuration error is printed after the terminal is given back", async () => {
    await using world = await startWorld({ config: { ui: { theme: "pink" } } });
    const terminal = world.terminal();
    expect(await terminal.exited).toBe(2);
    expect(terminal.text()).toContain("high-contrast");
    expect(terminal.text()).not.toContain("Ask anything");
  });
});
