import type { Effect, Scope } from "effect";
import type { CommandInfo, CommandResult } from "./commands/command";
import type { UserEntry } from "./domain/entries/messages";
import type { TurnEndEntry } from "./domain/entries/session";
import type { Draft, Entry } from "./domain/entry";
import type { UserError } from "./domain/errors";
import type { Flags, PermissionMode } from "./domain/flags";
import type { Status } from "./domain/status";
import type { Settings } from "./services/config/settings";
import type { Events } from "./services/frontend/events";
import type { Prompter } from "./services/frontend/prompter";
import type { Project } from "./services/project/project";

/** What a front end brings. */
export interface Frontend {
  readonly flags: Flags;
  /** `one-shot` ends with its turn, so nothing may be left for later. */
  readonly kind: "one-shot" | "dialogue";
  readonly events: Events["Service"];
  readonly prompter: Prompter["Service"];
}

/** All that a front end can do. */
export interface App {
  readonly project: Project["Service"];
  readonly settings: Settings;
  /** Starts a turn, or steers the running one. Ends when that turn does. */
  send(message: Draft<UserEntry>): Effect.Effect<TurnEndEntry>;
  /** Ends the running turn, and returns the messages that it had not yet sent. */
  readonly interrupt: Effect.Effect<readonly Draft<UserEntry>[]>;
  /** Ctrl+B. False when nothing could be moved to the background. */
  readonly background: Effect.Effect<boolean>;
  /** Runs a line that starts with a slash. */
  command(line: string): Effect.Effect<CommandResult, UserError>;
  readonly commands: Effect.Effect<readonly CommandInfo[]>;
  /** Runs the user's own shell command, shows it as a panel, and adds it to the conversation. */
  shell(command: string): Effect.Effect<void, UserError>;
  setMode(mode: PermissionMode): void;
  status(): Status;
  /** The conversation as it stands, for drawing it again. */
  entries(): readonly Entry[];
}

export declare function startApp(frontend: Frontend): Effect.Effect<App, UserError, Scope.Scope>;
