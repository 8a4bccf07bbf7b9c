import { wordsOf } from "../../domain/argument-words";
import type { Skill } from "./skill";

const PLACEHOLDER = /\{\{\s*args\s*\}\}|\$ARGUMENTS\[(\d+)\]|\$\{(?:CLAUDE_)?SKILL_DIR\}|\$(\w+)/g;

/** The skill's text with its arguments, filled in one pass so that they are never read as placeholders themselves. */
export function fillIn(skill: Pick<Skill, "body" | "folder" | "argumentNames">, args: string): string {
  const { body, folder, argumentNames } = skill;
  const words = wordsOf(args);
  // Beside our own placeholder, `$1` is a shell's or awk's.
  const positional = !/\{\{\s*args\s*\}\}/.test(body);
  let used = false;
  const text = body.replace(PLACEHOLDER, (whole, index: string | undefined, name: string | undefined) => {
    if (whole.startsWith("${")) return folder ?? whole;
    let value: string | undefined = args;
    if (index !== undefined) value = words[Number(index)] ?? "";
    else if (name !== undefined && argumentNames.includes(name)) value = words[argumentNames.indexOf(name)] ?? "";
    else if (name !== undefined && name !== "ARGUMENTS")
      value = positional && /^\d$/.test(name) ? words[Number(name)] : undefined;
    used ||= value !== undefined;
    return value ?? whole;
  });
  return args && !used ? `${text}\n\nARGUMENTS: ${args}` : text;
}
