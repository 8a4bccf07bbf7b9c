import { Effect, Schema } from "effect";
import { Access } from "../../domain/access";
import { lazy } from "../../domain/lazy";
import { defineTool } from "../../domain/tool";
import { listsTool } from "../../domain/tool-aliases";
import { Trust } from "../../services/config/trust";
import { Lifecycle } from "../../services/lifecycle/lifecycle";
import { Permission } from "../../services/permission/permission";
import { Session } from "../../services/session/session";
import { listingOf } from "../../services/skills/listing";
import type { Skill } from "../../services/skills/skill";
import { activeNames, activeSkills, allowOwnFiles, PREAPPROVAL, Skills } from "../../services/skills/skills";
import { ToolRegistry, toolSet } from "../../services/tool-registry/tool-registry";

const loadSkill = defineTool({
  name: "load_skill",
  description: "Load or run a skill. Other words as name search the skills.",
  parameters: Schema.Struct({ name: Schema.String, args: Schema.optionalKey(Schema.String) }),
  // An isolated skill is a sub-agent: it is bounded by its steps, and starts after the writes before it.
  timeoutMs: () => Infinity,
  touches: () => [Access.list(".")],
  run: lazy(async () => (await import("./load-skill")).loadSkill),
});

const scriptTools = lazy(async () => (await import("./script-tool")).scriptTools);

export const skillTools = Effect.gen(function* () {
  const [skills, session, trust] = [yield* Skills, yield* Session, yield* Trust];
  const [registry, permission] = [yield* ToolRegistry, yield* Permission];
  const active = (): Skill[] => activeSkills(session, skills);
  const equipped = (): Skill[] => active().filter((it) => it.scripts.length > 0 && (!it.inProject || trust.trusted()));

  // Declared in a sub-agent too, which refuses it: a fork must send the same tools as its parent.
  yield* registry.add(toolSet([loadSkill], { declared: true }));
  yield* registry.add({
    names: () => equipped().flatMap(({ scripts }) => scripts.map(({ name }) => name)),
    listing: () => "",
    load: Effect.suspend(() => (equipped().length > 0 ? scriptTools(equipped()) : Effect.succeed([]))),
  });
  if (session.child) return;

  permission.restrict("skills", (tool) => refusal(active(), tool));
  let listing: string | undefined;
  yield* (yield* Lifecycle).join({
    turnStart: Effect.fnUntraced(function* () {
      // The limits of an active skill must hold after a resume or an edit.
      if (activeNames(session).length > 0) yield* skills.refresh;
      const offered = (yield* skills.outlines).filter(({ forModel }) => forModel);
      listing = registry.names().includes(loadSkill.name) ? listingOf(offered) : undefined;
      yield* Effect.forEach(active(), allowOwnFiles);
    }),
    beforeRequest: () => (listing ? session.state("skills", listing) : Effect.void),
    turnEnd: () => Effect.sync(() => void permission.preapprove(PREAPPROVAL, undefined)),
  });
});

/** The lists of the active skills are united. A skill without one lifts none, or loading any such skill would. */
function refusal(active: readonly Skill[], tool: string): string | undefined {
  const names = active.filter(({ tools }) => tools).map(({ name }) => name);
  const has = ({ tools, scripts }: Skill): boolean =>
    listsTool(tools, tool) || scripts.some(({ name }) => name === tool);
  if (names.length === 0 || tool === loadSkill.name || active.some(has)) return undefined;
  return `${tool} is not among the tools of the active skill ${names.join(", ")}. The user can end that with /skill off ${names[0]}.`;
}
