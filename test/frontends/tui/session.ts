import type { World } from "../../support";

/** Starts the interface, and waits until the app behind it has started too. */
export async function openTerminal(world: World, args: string[] = [], options: Parameters<World["terminal"]>[1] = {}) {
  const terminal = world.terminal(args, options);
  await terminal.waitFor("/200K");
  return terminal;
}

/** A reply that stops after `before`, until it is released. `before` must be the longer part. */
export function heldReply(before: string, after: string) {
  const { promise: until, resolve: release } = Promise.withResolvers<void>();
  return { release, step: { text: before + after, deltaChars: before.length, pause: { afterEvents: 2, until } } };
}

export const lastMessage = (world: World) => world.requests.at(-1).entries.at(-1).text;

export const count = (text: string, part: string) => text.split(part).length - 1;
