import type { CommandAccess } from "../../domain/access";
import { oneLine } from "../../domain/plain-text";
import { matchesText, mayMatchText, namesTool, type Rule } from "./rule";
import { deniedBy, type Finding, type Need, type Policy } from "./verdict";

const UNSANDBOXED = "unsandboxed";

export function judgeCommand(command: CommandAccess, tool: string, { rules }: Policy): Finding[] {
  const shown = `\`${oneLine(command.text, 120)}\``;
  if (command.danger) {
    return [{ code: "DANGEROUS_COMMAND", message: `${shown} never runs, in any mode: ${command.danger}.` }];
  }
  // A bare `run_command` denial is about that tool, and leaves the typed tools alone.
  const denials = rules.filter(
    (rule) =>
      rule.effect === "deny" &&
      (rule.tool === UNSANDBOXED ? command.unsandboxed : rule.pattern !== undefined && isAboutCommands(rule, tool)),
  );
  const forms = [command.text, ...(command.spellings ?? []), ...(command.cores ?? [])];
  const denial = denials.find((rule) => forms.some((form) => matchesText(rule, form)));
  if (denial) return [deniedBy(denial, shown)];

  const needs = command.readOnly ? [] : approvalsOf(command, tool, rules, `Runs ${shown}`);
  const { knownStart } = command;
  const possible = knownStart === undefined ? undefined : denials.find((rule) => mayMatchText(rule, knownStart));
  if (!possible) return needs;
  return [...needs, { level: "guard", reason: `${shown} may turn out to be what ${possible.expression} denies` }];
}

/** What a command that is not provably harmless still needs. */
export function approvalsOf(command: CommandAccess, tool: string, rules: readonly Rule[], reason: string): Need[] {
  const forms = command.opaque ? [] : [command.text, ...(command.spellings ?? [])];
  const matching = rules.filter((rule) => rule.effect === "allow" && forms.some((form) => matchesText(rule, form)));
  if (command.unsandboxed && matching.some((rule) => rule.tool === UNSANDBOXED)) return [];
  const pattern = command.opaque ? undefined : command.pattern;
  const rule = pattern && `${command.unsandboxed ? UNSANDBOXED : "run_command"}(${pattern})`;
  const unsure = command.opaque ? ", which cannot be judged beforehand" : "";
  const needs: Need[] = [];
  if (command.unsandboxed) needs.push({ level: "user", reason: `${reason} outside the sandbox`, rule });
  if (!matching.some((one) => isAboutCommands(one, tool))) needs.push({ level: "mode", reason: reason + unsure, rule });
  return needs;
}

function isAboutCommands(rule: Rule, tool: string): boolean {
  return rule.tool === "run_command" || namesTool(rule, tool);
}
