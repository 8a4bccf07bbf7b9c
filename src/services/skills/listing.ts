import { rankByWords } from "../../domain/keyword-search";
import { oneLine } from "../../domain/plain-text";
import type { Skill } from "./skill";

type Listed = Pick<Skill, "name" | "description">;

/** About 750 tokens, however many skills there are. */
const BUDGET_BYTES = 3000;
const DESCRIPTION_LENGTHS = [400, 160, 60];
const MAX_MATCHES = 15;

const line = ({ name, description }: Listed, length: number): string => `${name}: ${oneLine(description, length)}`;

/** What the model is told of the skills. Descriptions shrink to fit, then go, and then the last names do. */
export function listingOf(skills: readonly Listed[]): string {
  for (const length of DESCRIPTION_LENGTHS) {
    const lines = within(skills, (skill) => line(skill, length));
    if (lines.length === skills.length) return `Skills:\n${lines.join("\n") || "none"}`;
  }
  const names = within(skills, ({ name }) => name);
  const rest = names.length < skills.length ? ` and ${skills.length - names.length} more` : "";
  return `Skills (search with load_skill): ${names.join(" ")}${rest}`;
}

/** The first of the skills, as many as the budget holds. */
function within(skills: readonly Listed[], show: (skill: Listed) => string): string[] {
  const shown: string[] = [];
  let bytes = 0;
  for (const skill of skills) {
    const text = show(skill);
    if ((bytes += Buffer.byteLength(text) + 1) > BUDGET_BYTES) break;
    shown.push(text);
  }
  return shown;
}

export function searchSkills(skills: readonly Listed[], query: string): string[] {
  return rankByWords(skills, query)
    .slice(0, MAX_MATCHES)
    .map((skill) => line(skill, 300));
}
