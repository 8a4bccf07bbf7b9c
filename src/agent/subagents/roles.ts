import { Context, Effect, Layer } from "effect";
import { ToolError } from "../../domain/errors";
import { isMapping } from "../../services/config/document";
import type { Markdown } from "../../services/config/front-matter";
import { watchDefinitions } from "../../services/definitions/definitions";
import type { DefinitionFile } from "../../services/definitions/discover";
import { ROLE_LOCATIONS } from "../../services/definitions/locations";
import { builtInRoles } from "./built-in-roles";
import type { Role } from "./role";

type RoleOutline = Pick<Role, "name" | "description">;

function outlineRole({ frontMatter: { data } }: Markdown, file: DefinitionFile): RoleOutline | undefined {
  const { name = file.name, description } = isMapping(data) ? data : {};
  return typeof name === "string" && typeof description === "string" ? { name, description } : undefined;
}

/** The roles that sub-agents are made from, as they are on disk now. */
export class Roles extends Context.Service<
  Roles,
  {
    readonly outlines: Effect.Effect<readonly RoleOutline[]>;
    find(name: string): Effect.Effect<Role, ToolError>;
  }
>()("bettercode/agent/subagents/Roles") {
  static readonly layer = Layer.effect(
    Roles,
    Effect.gen(function* () {
      const { current, outlines } = yield* watchDefinitions<Role, RoleOutline>({
        noun: "Role",
        ...ROLE_LOCATIONS,
        builtIn: builtInRoles(),
        outline: outlineRole,
        parser: () => import("./role").then(({ parseRole }) => parseRole),
      });
      return {
        outlines,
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
