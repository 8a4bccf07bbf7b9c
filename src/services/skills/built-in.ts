import { readdirSync } from "node:fs";
import { join } from "node:path";
import { Effect } from "effect";
import { readMarkdown } from "../config/front-matter";
import { parseSkill } from "./parse-skill";
import type { Skill } from "./skill";

/** The build runs this, and the executable holds only its result. See scripts/compile.ts. */
export function builtInSkills(): Skill[] {
  const folder = join(import.meta.dir, "../../../skills");
  return readdirSync(folder)
    .sort()
    .flatMap((name) => {
      const markdown = Effect.runSync(readMarkdown(join(folder, name, "SKILL.md")));
      return markdown
        ? [Effect.runSync(parseSkill(markdown, { name, origin: "built-in", inProject: false, foreign: false }))]
        : [];
    });
}
