import { Context, type Effect, type Scope } from "effect";
import type { UserError } from "../../domain/errors";
import type { PermissionMode } from "../../domain/flags";
import type { ModelChoice } from "../../domain/model";
import type { Permission } from "../../services/permission/permission";
import type { SessionSource } from "../../services/session/session";
import type { LoopServices } from "../loop";

/** How a sub-agent's layers differ from its parent's. */
export interface ChildSetup {
  readonly choice: ModelChoice;
  /** Its project root, when that is a worktree. */
  readonly root?: string;
  readonly parent: Permission["Service"];
  readonly mode?: PermissionMode;
  /** Whether it may put questions to the user. */
  readonly prompts: boolean;
}

/** Builds a sub-agent's services. `app.ts` supplies it, since that is where layers are wired. */
export class Spawner extends Context.Service<
  Spawner,
  {
    open(
      source: SessionSource,
      setup: ChildSetup,
    ): Effect.Effect<Context.Context<LoopServices | Permission>, UserError, Scope.Scope>;
  }
>()("bettercode/agent/subagents/Spawner") {}
