import { basename, dirname, join, relative, sep } from "node:path";
import { isWithin, type PathAccess } from "../../domain/access";
import { isSecretFile } from "../../domain/secret-names";
import { realPath } from "../../host/paths";
import { findBelow, isDirectory, isGitPath, isSettingsPath, isSystemPath, ownPart, TOO_MANY } from "./guarded-paths";
import { approvalsOf } from "./judge-command";
import { matchesPath, patternOf } from "./path-rule";
import { namesTool, type Rule, type RuleEffect } from "./rule";
import { deniedBy, type Finding, type Policy } from "./verdict";

type Kind = PathAccess["kind"];

/** A rule for one of these holds for every read, or every write, whichever tool makes it. */
const FAMILY: Readonly<Record<Kind, readonly string[]>> = { read: ["read_file"], write: ["write_file", "edit_file"] };

function rulesFor(effect: RuleEffect, kind: Kind, tool: string, { rules }: Policy): Rule[] {
  const ownRules = tool !== "run_command";
  return rules.filter(
    (rule) => rule.effect === effect && (FAMILY[kind].includes(rule.tool) || (ownRules && namesTool(rule, tool))),
  );
}

const IN_WORKTREE = /^.*[/\\]\.bettercode[/\\]worktrees[/\\][^/\\]+/;

/** A sub-agent's worktree holds a copy of each denied file, so denials start there as well. */
function covering(denials: readonly Rule[], path: string, { roots, project }: Policy): Rule | undefined {
  if (denials.length === 0) return undefined;
  const starts = [...roots, ...(IN_WORKTREE.exec(path) ?? [])];
  return denials.find((rule) => starts.some((root) => matchesPath(rule, path, { root, home: project.home })));
}

/** Why a path needs approval in every mode, unless a rule names it. Either end of a link can be the cause. */
function guardOf({ kind, path, link, names }: PathAccess, policy: Policy): string | undefined {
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

function isAllowed(access: PathAccess, tool: string, policy: Policy, guarded: boolean): boolean {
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

export function judgePath(access: PathAccess, tool: string, policy: Policy): Finding[] {
  const { kind, path, link, by } = access;
  const { root, home, show } = policy.project;
  const doing = `${kind === "read" ? "Reads" : "Changes"} ${show(path)}`;
  if (kind === "write" && !by && isSystemPath(path)) {
    return [{ code: "PERMISSION_DENIED", message: `${path} is a system file, and is never written in any mode.` }];
  }
  const denials = rulesFor("deny", kind, tool, policy);
  const denial = covering(denials, path, policy) ?? (link && covering(denials, link, policy));
  if (denial) return [deniedBy(denial, `${kind === "read" ? "Reading" : "Writing"} ${show(path)}`)];

  const guard = guardOf(access, policy);
  const exact = `${kind}_file(${patternOf(path, policy.project)})`;
  if (guard) {
    return isAllowed(access, tool, policy, true) ? [] : [{ level: "guard", reason: `${doing}, ${guard}`, rule: exact }];
  }
  const below = by && !access.names ? judgeContents(access, denials, tool, policy) : [];
  if (isAllowed(access, tool, policy, false)) return below;

  const inside = isWithin(root, path);
  if (kind === "write" && inside && (root === home || dirname(root) === root)) {
    return [...below, { level: "guard", reason: `${doing}, and the project is all of ${root}`, rule: exact }];
  }
  if (kind === "read" && (inside || policy.readable.some((folder) => isWithin(folder, path)))) return below;
  if (kind === "write" && inside && !policy.confirmWrites && policy.mode !== "strict") return below;

  const reason = inside ? doing : `${doing}, outside the project`;
  const rule = folderRule(access, policy) ?? exact;
  if (!by) return [{ level: inside ? "mode" : "guard", reason, rule }];
  // The command's own approval covers its operands.
  if (!by.readOnly) return below;
  const needs = approvalsOf(inside ? { ...by, unsandboxed: false } : by, tool, policy.rules, reason);
  return [...below, ...needs.map((need) => (need.level === "mode" ? { ...need, rule } : need))];
}

/** In the project, a write offers its top folder. Outside it, a read offers its own folder, unless that is a large one. */
function folderRule({ kind, path }: PathAccess, { project }: Policy): string | undefined {
  if (isWithin(project.root, path)) {
    const [top = "", ...rest] = relative(project.root, path).split(sep);
    return rest.length > 0 ? `${kind}_file(${patternOf(join(project.root, top), project)}/**)` : undefined;
  }
  if (kind === "write") return undefined;
  const folder = isDirectory(path) ? path : dirname(path);
  const large = isWithin(folder, project.home) || isWithin(folder, project.root) || folder.split(sep).length < 3;
  return large ? undefined : `read_file(${patternOf(folder, project)}/**)`;
}

/** A command filters nothing, so a folder that it reads or removes is judged by what is in it. */
function judgeContents(access: PathAccess, denials: readonly Rule[], tool: string, policy: Policy): Finding[] {
  const { kind, path, by, among } = access;
  if (!by || !isDirectory(path)) return [];
  const { root, show } = policy.project;
  const denied = denials.length > 0 && findBelow(path, (one) => !!covering(denials, one, policy), { everywhere: true });
  if (denied === TOO_MANY)
    return [{ level: "guard", reason: `${show(path)} is too large to check against deny rules` }];
  if (denied && kind === "write") return [deniedBy(covering(denials, denied, policy)!, `Writing ${show(denied)}`)];
  if (denied) return [{ level: "guard", reason: `May show ${show(denied)}, which a rule denies` }];

  if (kind === "write") {
    const isGuarded = (one: string): boolean =>
      (isGitPath(ownPart(root, one)) || isSettingsPath(ownPart(root, one))) &&
      !isAllowed({ kind, path: one }, tool, policy, true);
    const guarded = isWithin(path, root) && path !== root ? root : findBelow(path, isGuarded, { everywhere: false });
    return guarded && guarded !== TOO_MANY ? [{ level: "guard", reason: `May delete ${show(guarded)}` }] : [];
  }
  if (!by.readOnly || among?.length === 0 || !isWithin(root, path)) return [];
  const globs = among?.map((glob) => new Bun.Glob(glob.toLowerCase()));
  const isShown = (one: string): boolean =>
    (isSecretFile(one) || policy.isLinkedSecret(one)) &&
    (globs?.some((glob) => glob.match(basename(one).toLowerCase())) ?? true) &&
    !isRevealed(one, policy);
  const secret = findBelow(path, isShown, { everywhere: false });
  if (!secret) return [];
  const reason = secret === TOO_MANY ? `Searches all of ${show(path)}` : `May show ${show(secret)}, a secret file`;
  return approvalsOf(by, tool, policy.rules, reason);
}
