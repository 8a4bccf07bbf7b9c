import { Schema } from "effect";
import { ourToolName } from "../../domain/tool-aliases";

type Written = string | readonly string[];

const ITEM = /[^\s,，、()]+(?: ?\((?:[^()]|\([^()]*\))*\))?/g;
const lineOf = (list: Written): string => (typeof list === "string" ? list : list.join(","));

/** In front matter: a list, or one line with commas or spaces between the items. */
export const ToolList = Schema.Union([Schema.Array(Schema.String), Schema.String]).check(
  // Without its pattern, `Bash(git add:*` would stand for every command.
  Schema.makeFilter(
    (list) => !/[()]/.test(lineOf(list).replace(ITEM, "")) || "Expected TOOL or TOOL(PATTERN), with each ( closed",
  ),
);
export type ToolList = typeof ToolList.Type;

/** The items as they are written, each of which is a permission rule. */
export function toolRules(list: ToolList): string[] {
  return lineOf(list).match(ITEM) ?? [];
}

/** Our names for the tools, also where the list is written for Claude Code. */
export function toolNames(list: ToolList): string[] {
  return [...new Set(toolRules(list).map((item) => ourToolName(item.replace(/ ?\(.*/s, ""))))];
}
