import { Schema } from "effect";
import { mcpToolName } from "../../domain/mcp";
import { ourToolName } from "../../domain/tool-aliases";

/** In front matter: a list, or one line with commas or spaces between the items. */
export const ToolList = Schema.Union([Schema.Array(Schema.String), Schema.String]);
export type ToolList = typeof ToolList.Type;

function itemsOf(list: ToolList): { readonly tool: string; readonly pattern: string | undefined }[] {
  const line = typeof list === "string" ? list : list.join(",");
  return Array.from(line.matchAll(/([^\s,()]+)(?:\(((?:[^()]|\([^()]*\))*)\))?/g), ([, name = "", pattern]) => {
    const [, server, tool] = /^mcp__(.+?)__(.+)$/.exec(name) ?? [];
    return { tool: server && tool ? mcpToolName(server, tool) : ourToolName(name), pattern };
  });
}

/** Our names for the tools, also where the list is written for Claude Code. */
export function toolNames(list: ToolList): string[] {
  return [...new Set(itemsOf(list).map(({ tool }) => tool))];
}

/** The items as permission rules. Claude Code's `Bash(git add:*)` is our `run_command(git add *)`. */
export function toolRules(list: ToolList): string[] {
  return itemsOf(list).map(({ tool, pattern }) => (pattern ? `${tool}(${pattern.replace(/:\*$/, " *")})` : tool));
}
