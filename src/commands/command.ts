import type { Effect } from "effect";
import type { Panel } from "../domain/display";
import type { UserEntry } from "../domain/entries/messages";
import type { Draft } from "../domain/entry";
import type { UserError } from "../domain/errors";
import type { Flags } from "../domain/flags";

export interface CommandInfo {
  /** Without the slash. */
  readonly name: string;
  readonly aliases?: readonly string[];
  /** Its arguments, such as `[on|off]`. */
  readonly usage?: string;
  readonly summary: string;
  /** For `/help NAME`. */
  readonly details?: string;
  /** Refused while a turn runs. */
  readonly needsIdle?: boolean;
}

/** What a command gives back. It draws nothing itself, and asks through `Prompter`. */
export interface CommandResult {
  readonly panel?: Panel;
  /** The same facts for scripts, where the panel's text would be awkward. */
  readonly data?: unknown;
  /** Makes a one-shot run exit with 1. */
  readonly failed?: boolean;
  /** A message to send to the model next. */
  readonly send?: Draft<UserEntry>;
  /** Text for the user to edit and send again, where a front end has an input. */
  readonly draft?: string;
  /** Something that only a front end can do. */
  readonly action?: { readonly kind: "exit" | "statusline" } | { readonly kind: "copy"; readonly text: string };
}

export interface Command<R = never> extends CommandInfo {
  /** `args` is the rest of the line, trimmed. */
  run(args: string): Effect.Effect<CommandResult, UserError, R>;
}

export function defineCommand<R = never>(command: Command<R>): Command<R> {
  return command;
}

/** Such as `bettercode undo`. It runs with no session and no provider, so that it works when those do not. */
export interface Subcommand<R = never> {
  run(words: readonly string[], flags: Flags): Effect.Effect<CommandResult, UserError, R>;
}

/** A line that starts with a path, such as `/usr/bin/env fails`, is a message. */
export function isCommandLine(line: string): boolean {
  return /^\/[\p{L}\p{N}_:?-]+(\s|$)/u.test(line);
}

/** A result that is one line of text. */
export function says(text: string): CommandResult {
  return { panel: { title: "", blocks: [{ kind: "text", text }] } };
}
