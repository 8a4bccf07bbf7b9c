import type { Effect } from "effect";
import type { App } from "../../app";
import type { AgentEvent } from "../../domain/event";
import type { Prompter } from "../../services/frontend/prompter";

/** A way to hold a conversation on a terminal. */
export interface Dialogue {
  readonly prompter: Prompter["Service"];
  emit(event: AgentEvent): void;
  /** Takes the terminal. Keys are accepted from here on, and questions can be asked. */
  open(): Promise<void>;
  /** The app has started. `commands` run before anything that the user has sent. */
  begin(app: App, commands: readonly string[]): void;
  /** SIGINT. */
  interrupted(): void;
  /** Ends the user's commands and the turn, while the app still runs. */
  readonly stop: Effect.Effect<void>;
  /** Gives the terminal back. */
  close(): Promise<void>;
}

/** Ends the run. With an error, that is a crash. */
export type Finish = (error?: unknown) => void;
