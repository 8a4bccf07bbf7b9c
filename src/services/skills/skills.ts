import { Context, Effect, Layer } from "effect";
import type { NoteEntry } from "../../domain/entries/messages";
import type { Draft } from "../../domain/entry";
import { realPath } from "../../host/paths";
import { type Definitions, watchDefinitions } from "../definitions/definitions";
import { SKILL_LOCATIONS } from "../definitions/locations";
import { Permission } from "../permission/permission";
import type { SessionLog } from "../session/session";
import { builtInSkills } from "./built-in";
import { outlineSkill } from "./outline";
import type { Skill, SkillOutline } from "./skill";

/** The run's skills, which all agents share. */
export class Skills extends Context.Service<
  Skills,
  {
    /** Looks at the disk again. */
    readonly refresh: Effect.Effect<Definitions<Skill>>;
    /** Enough for the model's list, and quicker. */
    readonly outlines: Effect.Effect<readonly SkillOutline[]>;
    /** As of the last `refresh`. */
    named(name: string): Skill | undefined;
  }
>()("bettercode/services/skills/Skills") {
  static readonly layer = Layer.effect(
    Skills,
    Effect.gen(function* () {
      const { current, outlines } = yield* watchDefinitions<Skill, SkillOutline>({
        ...SKILL_LOCATIONS,
        noun: "Skill",
        builtIn: builtInSkills(),
        outline: outlineSkill,
        parser: async () => (await import("./parse-skill")).parseSkill,
      });
      let latest: Definitions<Skill> | undefined;
      return {
        refresh: Effect.map(current, (found) => (latest = found)),
        outlines,
        named: (name) => latest?.usable.get(name),
      };
    }),
  );
}

/** The source of the rules that a skill's `allowed-tools` adds. */
export const PREAPPROVAL = "the skill's allowed-tools";

export function allowOwnFiles({ folder }: Skill): Effect.Effect<void, never, Permission> {
  return Permission.useSync((permission) => void (folder && permission.allowReading(realPath(folder))));
}

const KEY = "skill:";

/** A shared skill's instructions are a standing note, so that it stays active through resume and compaction. */
export function skillNote(name: string, text = offText(name)): Draft<NoteEntry> & { readonly key: string } {
  return { type: "note", kind: "skill", key: KEY + name, text };
}

function offText(name: string): string {
  return `Skill ${name} is off: neither its instructions nor its list of tools hold now.`;
}

/** Also those whose file is gone by now, since their instructions still stand. */
export function activeNames(session: SessionLog): string[] {
  const own = session.child?.agent;
  const names = own?.kind === "skill" && own.role ? [own.role] : [];
  for (const [key, text] of session.transcript().standing) {
    if (key.startsWith(KEY) && text !== offText(key.slice(KEY.length))) names.push(key.slice(KEY.length));
  }
  return names;
}

export function activeSkills(session: SessionLog, skills: Skills["Service"]): Skill[] {
  return activeNames(session).flatMap((name) => skills.named(name) ?? []);
}
