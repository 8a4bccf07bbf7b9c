import { dirname, join, relative, sep } from "node:path";
import { isWithin, type PathAccess } from "../../domain/access";
import { otherNames } from "../../host/hard-links";
import { isDirectory, isSystemPath } from "./guarded-paths";
import { approvalsOf } from "./judge-command";
import { judgeContents } from "./judge-contents";
import { covering, guardOf, isAllowed, rulesFor } from "./path-policy";
import { patternOf } from "./path-rule";
import { deniedBy, type Finding, type Policy } from "./verdict";

export function judgePath(access: PathAccess, tool: string, policy: Policy): Finding[] {
  const { kind, path, by } = access;
  const findings = judgeName(access, tool, policy);
  // A file tool or a redirection writes in place, and so changes the file under each of its hard links.
  if (kind === "read" || (by && !by.readOnly)) return findings;
  const { found, more } = otherNames(path, policy.project.root);
  findings.push(...found.flatMap((other) => judgeName({ kind, path: other, by }, tool, policy)));
  if (!more || isAllowed(access, tool, policy, true)) return findings;
  const reason = `Changes ${policy.project.show(path)}, a hard link to a file that may be outside the project`;
  return [...findings, { level: "guard", reason, rule: exactRule(access, policy) }];
}

function exactRule({ kind, path }: PathAccess, { project }: Policy): string {
  return `${kind}_file(${patternOf(path, project)})`;
}

function judgeName(access: PathAccess, tool: string, policy: Policy): Finding[] {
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
  const exact = exactRule(access, policy);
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
