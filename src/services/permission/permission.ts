import { Context, type Effect } from "effect";
import type { ToolError } from "../../domain/errors";
import type { PermissionMode } from "../../domain/flags";
import type { Call } from "../../domain/tool";

/** Why a tool may not run now, or nothing. */
export type Restriction = (tool: string) => string | undefined;

/** Decides what one agent may do. */
export class Permission extends Context.Service<
  Permission,
  {
    mode(): PermissionMode;
    setMode(mode: PermissionMode): void;
    planning(): boolean;
    setPlanning(on: boolean): void;
    /** Narrows what may run, for a skill or a role. It replaces the restriction under that key. */
    restrict(key: string, restriction: Restriction | undefined): void;
    /** Plan Mode and restrictions, which come before hooks. */
    screen(call: Call): Effect.Effect<void, ToolError>;
    /**
     * Hard denials, rules and mode, then the user. A call that needs approval where nobody can be asked fails with
     * `PERMISSION_UNAVAILABLE`, and the message names the flag or rule that would allow it.
     */
    authorize(call: Call, concerns: readonly Concern[]): Effect.Effect<void, ToolError>;
    /** Whether a search that was allowed may show what is in the file at this real path. */
    mayReveal(path: string): boolean;
  }
>()("bettercode/services/permission/Permission") {}

/** Shown with an approval. With `ask`, the call is put to the user whatever the rules and the mode allow. */
export interface Concern {
  readonly text: string;
  readonly ask: boolean;
}
