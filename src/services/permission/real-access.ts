import { resolve } from "node:path";
import type { Access } from "../../domain/access";
import type { Project } from "../project/project";

/** An access as a tool gave it, with its path made real and absolute. */
export function realAccess(project: Project["Service"], access: Access): Access {
  if (!("path" in access)) return access;
  const path = project.resolve(access.path);
  const link = resolve(project.root, access.path);
  return link === path || access.path.startsWith("~") ? { ...access, path } : { ...access, path, link };
}
