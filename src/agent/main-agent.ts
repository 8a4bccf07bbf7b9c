import { Context, type Effect } from "effect";
import type { UserEntry } from "../domain/entries/messages";
import type { TurnEndEntry } from "../domain/entries/session";
import type { Draft } from "../domain/entry";
import type { UserError } from "../domain/errors";

/** The agent that the user talks to. It lasts for the whole run, and moves from session to session. */
export class MainAgent extends Context.Service<
  MainAgent,
  {
    busy(): boolean;
    /** Starts a turn, or steers the running one at its next step. Ends when that turn does. */
    send(message: Draft<UserEntry>): Effect.Effect<TurnEndEntry>;
    /** Ends the running turn, and returns the messages that it had not yet sent. */
    readonly interrupt: Effect.Effect<readonly Draft<UserEntry>[]>;
    /** Leaves the session for the stored one with this id, or for a new one. On failure nothing changes. */
    open(id?: string): Effect.Effect<void, UserError>;
  }
>()("bettercode/agent/MainAgent") {}
