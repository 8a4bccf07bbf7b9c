import type { TerminalProcess } from "./terminal";

/** Enters each line at the prompt, and waits for its answer. */
export async function converse(terminal: TerminalProcess, turns: [line: string, answer: string | RegExp][]) {
  for (const [line, answer] of turns) {
    await terminal.waitFor("Ask anything");
    terminal.type(line);
    await terminal.waitFor(`❯ ${line}`);
    terminal.press("enter");
    await terminal.waitFor(answer);
  }
}
