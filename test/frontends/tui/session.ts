import { BINARY, type World } from "../../support";
import { TerminalProcess, type TerminalSize } from "../../support/terminal";

/** Starts the interface, and waits until the app behind it has started too. */
export async function openTerminal(world: World, args: string[] = [], options: Parameters<World["terminal"]>[1] = {}) {
  const terminal = world.terminal(args, options);
  await terminal.waitFor("/200K");
  return terminal;
}

/** The interface as a job of a shell that outlives it, and that leaves the terminal's modes alone. */
export function underShell(world: World, script: string, size?: TerminalSize) {
  const env = { ...world.env, BETTERCODE: BINARY };
  return new TerminalProcess({ command: ["sh", "-mc", script], cwd: world.project, env }, size);
}

/** A reply that stops after `before`, until it is released. `before` must be the longer part. */
export function heldReply(before: string, after: string) {
  const { promise: until, resolve: release } = Promise.withResolvers<void>();
  return { release, step: { text: before + after, deltaChars: before.length, pause: { afterEvents: 2, until } } };
}

export const lastMessage = (world: World) => world.requests.at(-1).entries.at(-1).text;

export const count = (text: string, part: string) => text.split(part).length - 1;
