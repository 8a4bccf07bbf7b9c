import { openSync } from "node:fs";
import { createInterface } from "node:readline";
import { Writable } from "node:stream";
import { ReadStream } from "node:tty";
import { Effect } from "effect";
import { print, STDERR } from "../../host/stdio";
import type { AskLine } from "./line-prompter";

/** Long enough to take in, and drop, what was typed before the question was there to read. */
const TYPE_AHEAD_MS = 30;

/** Reads from the terminal itself, since standard input may be a pipe. */
export const askOnTerminal: AskLine = (prompt, secret) =>
  Effect.callback<string | undefined>((resume) => {
    const input = openTerminal();
    if (!input) return resume(Effect.undefined);
    let muted = false;
    const output = new Writable({
      write(chunk: Buffer, _encoding, done) {
        if (!muted) print(STDERR, chunk.toString());
        done();
      },
    });
    let lines: ReturnType<typeof createInterface> | undefined;
    const close = (): void => {
      clearTimeout(timer);
      lines?.removeAllListeners("close").close();
      input.setRawMode(false).destroy();
    };
    const answer = (line?: string): void => {
      close();
      if (muted || line === undefined) print(STDERR, "\n");
      resume(Effect.succeed(line));
    };

    input.setRawMode(true).resume();
    const timer = setTimeout(() => {
      lines = createInterface({ input, output, terminal: true });
      lines.on("SIGINT", () => process.kill(process.pid, "SIGINT")).on("close", () => answer());
      lines.question(prompt, answer);
      muted = secret === true;
    }, TYPE_AHEAD_MS);
    return Effect.sync(close);
  });

function openTerminal(): ReadStream | undefined {
  try {
    return new ReadStream(openSync(process.platform === "win32" ? "\\\\.\\CONIN$" : "/dev/tty", "r+"));
  } catch {
    return undefined;
  }
}
