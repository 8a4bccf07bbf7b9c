import type { TerminalProcess } from "./terminal";

/** Enters each line at the prompt, and waits for its answer. */
export async function converse(terminal: TerminalProcess, turns: [line: string, answer: string | RegExp][]) {
  for (const [line, answer] of turns) {
    // A rewind leaves its message in the input.
    if (line !== turns[0]![0]) terminal.press("ctrl+u");
    await terminal.waitFor("Ask anything");
    terminal.type(line);
    await terminal.waitFor(`❯ ${line}`);
    terminal.press("enter");
    await terminal.waitFor(answer);
  }
}
