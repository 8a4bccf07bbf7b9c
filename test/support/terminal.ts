import { Terminal as Emulator } from "@xterm/headless";
import { Changes, type Expected } from "./changes";
import type { Launch } from "./process";

export const KEYS = {
  enter: "\r",
  tab: "\t",
  shiftTab: "\x1b[Z",
  escape: "\x1b",
  backspace: "\x7f",
  up: "\x1b[A",
  down: "\x1b[B",
  right: "\x1b[C",
  left: "\x1b[D",
};

export interface TerminalSize {
  cols?: number;
  rows?: number;
}

/** A process on a pty, drawn by a real terminal emulator that also answers its queries. */
export class TerminalProcess {
  /** Everything the process wrote, with escape sequences. */
  raw = "";
  readonly emulator: Emulator;
  readonly child: Bun.Subprocess;
  /** The exit code, once the last output is on the screen. */
  readonly exited: Promise<number>;
  private readonly changes = new Changes();

  constructor({ command, cwd, env }: Launch, { cols = 100, rows = 30 }: TerminalSize = {}) {
    this.emulator = new Emulator({ cols, rows, scrollback: 100_000, allowProposedApi: true });
    this.emulator.onData((answer) => this.type(answer));
    const decoder = new TextDecoder();
    const drained = Promise.withResolvers<void>();
    const data = (_: Bun.Terminal, bytes: Uint8Array) => {
      const text = decoder.decode(bytes, { stream: true });
      this.raw += text;
      this.emulator.write(text, () => this.changes.notify());
    };
    const exit = () => this.emulator.write("", drained.resolve);
    const terminal = { cols, rows, data, exit };
    this.child = Bun.spawn(command, { cwd, env: { TERM: "xterm-256color", ...env }, terminal });
    this.exited = Promise.all([this.child.exited, drained.promise]).then(([code]) => {
      this.changes.end();
      return code;
    });
  }

  /** The visible rows. */
  screen(): string {
    return this.lines(this.emulator.buffer.active.baseY);
  }

  /** The scrollback and the visible rows. */
  text(): string {
    return this.lines(0);
  }

  cursor(): { x: number; y: number } {
    const { cursorX: x, cursorY: y } = this.emulator.buffer.active;
    return { x, y };
  }

  /** Resolves once `text()` matches. */
  waitFor(expected: Expected): Promise<void> {
    return this.changes.until(expected, () => this.text());
  }

  type(text: string): void {
    if (!this.child.terminal!.closed) this.child.terminal!.write(text);
  }

  press(key: keyof typeof KEYS | `ctrl+${string}`): void {
    this.type(key in KEYS ? KEYS[key as keyof typeof KEYS] : String.fromCharCode(key.charCodeAt(5) & 0x1f));
  }

  paste(text: string): void {
    this.type(`\x1b[200~${text}\x1b[201~`);
  }

  resize(cols: number, rows: number): void {
    this.emulator.resize(cols, rows);
    this.child.terminal!.resize(cols, rows);
  }

  kill(signal: NodeJS.Signals = "SIGTERM"): void {
    this.child.kill(signal);
  }

  /** Closes the terminal, as closing its window would. */
  hangUp(): void {
    this.child.terminal!.close();
  }

  private lines(from: number): string {
    const buffer = this.emulator.buffer.active;
    const line = (_: unknown, index: number) =>
      buffer
        .getLine(from + index)!
        .translateToString()
        .trimEnd();
    return Array.from({ length: buffer.length - from }, line)
      .join("\n")
      .trimEnd();
  }
}
