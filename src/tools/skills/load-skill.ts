import { Effect } from "effect";
import { ToolError } from "../../domain/errors";
import { activate, instructionsOf, runIsolated } from "../../services/skills/invoke";
import { searchSkills } from "../../services/skills/listing";
import { Skills } from "../../services/skills/skills";

export const loadSkill = Effect.fnUntraced(function* (call: { readonly name: string; readonly args?: string }) {
  const refuse = (message: string): ToolError => new ToolError({ code: "TOOL_UNAVAILABLE", message });
  const name = call.name.replace(/^\//, "").toLowerCase();
  const args = call.args?.trim() ?? "";
  const { usable, broken } = yield* (yield* Skills).refresh;
  if (broken.has(name)) return yield* refuse(`Skill ${name} is disabled. ${broken.get(name)}`);

  const skill = usable.get(name);
  if (!skill) {
    const matches = searchSkills(
      [...usable.values()].filter(({ forModel }) => forModel),
      name,
    );
    return { output: `No skill has that name.${matches.length > 0 ? " Matches:\n" : ""}${matches.join("\n")}` };
  }
  if (!skill.forModel) return yield* refuse(`Only the user can run this skill, with /${name}.`);
  if (skill.mode === "isolated") return { output: yield* runIsolated(skill, args) };
  if (skill.mode === "command") return { output: yield* instructionsOf(skill, args) };
  yield* activate(skill, args);
  return { output: `Loaded. Follow the note on skill ${name}.` };
});
