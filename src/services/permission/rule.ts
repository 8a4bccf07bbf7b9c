import { oneLine } from "../../domain/plain-text";
import { literalStart, textMatcher } from "../../domain/rule-glob";
import { coversTool, ourToolName } from "../../domain/tool-aliases";

export type RuleEffect = "allow" | "deny";

export interface Rule {
  readonly effect: RuleEffect;
  /** As written: `tool` or `tool(pattern)`. */
  readonly expression: string;
  /** The file or flag that it came from. */
  readonly source: string;
  /** Our name for the tool. A final `*` stands for any ending. */
  readonly tool: string;
  readonly pattern: string | undefined;
}

const SHAPE = "Write tool or tool(pattern), such as run_command(cargo test *).";
const CORE_TOOLS = ["read_file", "write_file", "edit_file", "search_code", "find_files", "run_command", "unsandboxed"];

/** The rule, or what is wrong with it. */
export function parseRule(effect: RuleEffect, expression: string, source: string): Rule | string {
  const [, name, written] = /^(mcp__[^\s(),*]*\*?|[A-Za-z][\w.-]*\*?)\s*(?:\((.*)\))?$/s.exec(expression.trim()) ?? [];
  const problem = (text: string): string => `${JSON.stringify(oneLine(expression, 200))} ${text}`;
  if (name === undefined) return problem(`is not a rule. ${SHAPE}`);
  const tool = ourToolName(name).toLowerCase();
  const meant = CORE_TOOLS.find((known) => known !== tool && !tool.endsWith("*") && isSlipFor(known, tool));
  if (meant) return problem(`names no tool. Did you mean ${meant}?`);
  let pattern = written?.trim();
  if (pattern === "") return problem(`has an empty pattern. ${SHAPE}`);
  if (pattern && /^[a-z]:\\/i.test(pattern)) pattern = pattern.replaceAll("\\", "/");
  if (pattern && !/^(\\.|[^\\[]|\[(\\.|[^\]\\])+\])*$/s.test(pattern)) {
    return problem("has an unfinished [ or \\. Put a backslash before it to mean the character itself.");
  }
  // As in a command, any run of spaces is one, also the no-break ones of a web page.
  if (/^(run_command|unsandboxed)$/.test(tool) && !/['"]/.test(expression)) pattern = pattern?.replace(/\s+/g, " ");
  // Skills and roles written for Claude Code say `Bash(git add:*)` and `WebFetch(domain:docs.rs)`.
  if (name.toLowerCase() !== tool) pattern = pattern?.replace(/:\*$/, " *").replace(/^domain:/, "");
  return { effect, expression: expression.trim(), source, tool, pattern };
}

/** Whether one slip of the hand turns `known` into `typed`. */
function isSlipFor(known: string, typed: string): boolean {
  let same = 0;
  while (same < known.length && known[same] === typed[same]) same++;
  const [a, b] = [known.slice(same), typed.slice(same)];
  const swapped = a[0] === b[1] && a[1] === b[0] && a.slice(2) === b.slice(2);
  return a.slice(1) === b || a === b.slice(1) || a.slice(1) === b.slice(1) || swapped;
}

export function namesTool(rule: Rule, tool: string): boolean {
  return coversTool(rule.tool, tool.toLowerCase());
}

const matchers = new WeakMap<Rule, (text: string) => boolean>();

/** Matches a command, a host or arguments. */
export function matchesText(rule: Rule, text: string): boolean {
  if (rule.pattern === undefined) return true;
  return matchers.getOrInsertComputed(rule, () => textMatcher(rule.pattern ?? ""))(text);
}

/** Whether a text of which only the start is known could turn out to match. */
export function mayMatchText({ pattern = "" }: Rule, start: string): boolean {
  const fixed = literalStart(pattern);
  return fixed.startsWith(start) || (start.startsWith(fixed) && fixed !== pattern);
}
