import { basename } from "node:path";
import { type CommandAccess, isWithin, type PathAccess } from "../../domain/access";
import { isSecretFile } from "../../domain/secret-names";
import { findBelow, TOO_MANY } from "../../host/find-below";
import { isDirectory, isGitPath, isSettingsPath, ownPart } from "./guarded-paths";
import { approvalsOf } from "./judge-command";
import { covering, isAllowed, isRevealed } from "./path-policy";
import type { Rule } from "./rule";
import { deniedBy, type Finding, type Policy } from "./verdict";
import { plainGlob } from "../../domain/rule-glob";

const PACKAGES = "node_modules";

/** A command filters nothing, so a folder that it reads or removes is judged by what is in it. */
export function judgeContents(access: PathAccess, denials: readonly Rule[], tool: string, policy: Policy): Finding[] {
  const { kind, path, by } = access;
  if (!by || !isDirectory(path)) return [];
  const denied = deniedIn(access, denials, policy);
  if (denied) return [denied];
  return kind === "write" ? guardedIn(path, tool, policy) : secretsIn(access, by, tool, policy);
}

function deniedIn({ kind, path, among }: PathAccess, denials: readonly Rule[], policy: Policy): Finding | undefined {
  if (denials.length === 0) return undefined;
  const { show } = policy.project;
  const isShown = namedAmong(among?.length ? among : undefined);
  // Installed packages are most of many a project, and are not what `**/*.lock` is about.
  const skips = (name: string): boolean => name === PACKAGES && !denials.some((it) => it.pattern?.includes(PACKAGES));
  const denied = findBelow(path, (one) => isShown(one) && !!covering(denials, one, policy), skips);
  if (denied === TOO_MANY) return { level: "guard", reason: `${show(path)} is too large to check against deny rules` };
  if (denied && kind === "write") return deniedBy(covering(denials, denied, policy)!, `Writing ${show(denied)}`);
  return denied ? { level: "guard", reason: `May show ${show(denied)}, which a rule denies` } : undefined;
}

function guardedIn(folder: string, tool: string, policy: Policy): Finding[] {
  const { root, show } = policy.project;
  const isGuarded = (path: string): boolean =>
    (isGitPath(ownPart(root, path)) || isSettingsPath(ownPart(root, path))) &&
    !isAllowed({ kind: "write", path }, tool, policy, true);
  const guarded = isWithin(folder, root) && folder !== root ? root : findBelow(folder, isGuarded);
  return guarded && guarded !== TOO_MANY ? [{ level: "guard", reason: `May delete ${show(guarded)}` }] : [];
}

function secretsIn({ path, among }: PathAccess, by: CommandAccess, tool: string, policy: Policy): Finding[] {
  const { root, show } = policy.project;
  if (!by.readOnly || among?.length === 0 || !isWithin(root, path)) return [];
  const isShown = namedAmong(among);
  const isExposed = (one: string): boolean =>
    (isSecretFile(one) || policy.isLinkedSecret(one)) && isShown(one) && !isRevealed(one, policy);
  const secret = findBelow(path, isExposed);
  if (!secret) return [];
  const reason = secret === TOO_MANY ? `Searches all of ${show(path)}` : `May show ${show(secret)}, a secret file`;
  return approvalsOf(by, tool, policy.rules, reason);
}

function namedAmong(among: readonly string[] | undefined): (path: string) => boolean {
  const globs = among?.map((glob) => plainGlob(glob.toLowerCase()));
  return (path) => globs?.some((glob) => glob.match(basename(path).toLowerCase())) ?? true;
}
