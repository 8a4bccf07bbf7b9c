import { Context, Effect, type Fiber, Layer, type Scope } from "effect";
import type { ToolError } from "../../domain/errors";
import type { Server } from "./server";

/** The one server of a language in a workspace. */
export interface Slot {
  readonly scope: Scope.Closeable;
  readonly starting: Fiber.Fiber<Server, ToolError>;
  /** Of the manifests and packages that it started with. */
  readonly environment: string;
  readonly crashes: number;
}

/** The servers of a run, shared by its agents. `pool.ts` fills it, on first need. */
export class LanguageServers extends Context.Service<
  LanguageServers,
  {
    readonly scope: Scope.Scope;
    /** The one unused for longest comes first. */
    readonly slots: Map<string, Slot>;
    /** The languages whose server the user has been told is missing. */
    readonly named: Set<string>;
  }
>()("bettercode/tools/lsp/LanguageServers") {
  static readonly layer = Layer.effect(
    LanguageServers,
    Effect.map(Effect.scope, (scope) => ({ scope, slots: new Map(), named: new Set() })),
  );
}
