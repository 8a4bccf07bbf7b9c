import { Context, Effect, Layer } from "effect";
import { ToolError } from "../../domain/errors";
import { watchDefinitions } from "../../services/definitions/definitions";
import { ROLE_LOCATIONS } from "../../services/definitions/locations";
import { builtInRoles } from "./built-in-roles";
import type { Role } from "./role";

/** The roles that sub-agents are made from, as they are on disk now. */
export class Roles extends Context.Service<
  Roles,
  {
    readonly all: Effect.Effect<readonly Role[]>;
    find(name: string): Effect.Effect<Role, ToolError>;
  }
>()("bettercode/agent/subagents/Roles") {
  static readonly layer = Layer.effect(
    Roles,
    Effect.gen(function* () {
      const current = yield* watchDefinitions<Role>({
        noun: "Role",
        ...ROLE_LOCATIONS,
        builtIn: builtInRoles(),
        parser: () => import("./role").then(({ parseRole }) => parseRole),
      });
      return {
        all: Effect.map(current, ({ usable }) => [...usable.values()]),
        find: Effect.fnUntraced(function* (name) {
          const { usable, broken } = yield* current;
          const problem = broken.get(name);
          const role = usable.get(name) ?? usable.get(name.toLowerCase().replace(/^general-purpose$/, "general"));
          if (role && !problem) return role;
          const message = problem
            ? `The role ${name} is disabled. ${problem}`
            : `No role "${name}". There are: ${[...usable.keys()].join(", ")}.`;
          return yield* new ToolError({ code: "SUBAGENT_UNAVAILABLE", message });
        }),
      };
    }),
  );
}
