import { join } from "node:path";
import { isWithin, type PathAccess } from "../../domain/access";
import { isSecretFile } from "../../domain/secret-names";
import { realPath } from "../../host/paths";
import { isGitPath, isSettingsPath, ownPart } from "./guarded-paths";
import { matchesPath } from "./path-rule";
import { namesTool, type Rule, type RuleEffect } from "./rule";
import type { Policy } from "./verdict";

type Kind = PathAccess["kind"];

/** A rule for one of these holds for every read, or every write, whichever tool makes it. */
const FAMILY: Readonly<Record<Kind, readonly string[]>> = { read: ["read_file"], write: ["write_file", "edit_file"] };

export function rulesFor(effect: RuleEffect, kind: Kind, tool: string, { rules }: Policy): Rule[] {
  const ownRules = tool !== "run_command";
  return rules.filter(
    (rule) => rule.effect === effect && (FAMILY[kind].includes(rule.tool) || (ownRules && namesTool(rule, tool))),
  );
}

const IN_WORKTREE = /^.*[/\\]\.bettercode[/\\]worktrees[/\\][^/\\]+/;

/** A sub-agent's worktree holds a copy of each denied file, so denials start there as well. */
export function covering(denials: readonly Rule[], path: string, { roots, project }: Policy): Rule | undefined {
  if (denials.length === 0) return undefined;
  const starts = [...roots, ...(IN_WORKTREE.exec(path) ?? [])];
  return denials.find((rule) => starts.some((root) => matchesPath(rule, path, { root, home: project.home })));
}

/** Why a path needs approval in every mode, unless a rule names it. Either end of a link can be the cause. */
export function guardOf({ kind, path, link, names }: PathAccess, policy: Policy): string | undefined {
  const { root } = policy.project;
  const ends = (link ? [path, link] : [path]).map((one) => ownPart(root, one));
  if (!names && (ends.some(isSecretFile) || policy.isLinkedSecret(path))) return "a secret file";
  if (kind === "read") return undefined;
  const leadsHere = (one: string): boolean => isWithin(realPath(one).toLowerCase(), path.toLowerCase());
  if (ends.some(isGitPath) || leadsHere(join(root, ".git", "hooks"))) return "part of git's own data";
  return ends.some(isSettingsPath) || policy.settingsFiles.some(leadsHere) ? "one of BetterCode's settings" : undefined;
}

/** `**` is not enough for a guarded path: the pattern must itself look like one. */
function namesGuarded({ pattern = "" }: Rule): boolean {
  const sample = pattern.replaceAll("*", "");
  return (
    (pattern !== "" && !/(?<!\\)[*?[]/.test(pattern)) ||
    [sample, pattern.replaceAll("*", "x")].some((path) => isSecretFile(path) || isGitPath(path) || isSettingsPath(path))
  );
}

export function isAllowed(access: PathAccess, tool: string, policy: Policy, guarded: boolean): boolean {
  return rulesFor("allow", access.kind, tool, policy).some(
    (rule) => (!guarded || namesGuarded(rule)) && matchesPath(rule, access.path, policy.project),
  );
}

/** Whether a search may show what is in this file. */
export function isRevealed(path: string, policy: Policy): boolean {
  if (covering(rulesFor("deny", "read", "search_code", policy), path, policy)) return false;
  const access = { kind: "read", path } as const;
  return !guardOf(access, policy) || isAllowed(access, "search_code", policy, true);
}
