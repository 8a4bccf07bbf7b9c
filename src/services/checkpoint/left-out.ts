import { existsSync } from "node:fs";
import { basename, dirname, join, relative, sep } from "node:path";
import { isWithin } from "../../domain/access";
import { isRebuildable } from "../../domain/rebuildable";
import type { Project } from "../project/project";

export type Places = Pick<Project["Service"], "root" | "home" | "userFolder" | "projectFolder" | "key" | "show">;

export const REBUILT = "a build or an install makes it again";
export const GIT_DATA = "it is git's own data";

/** These names also occur in source trees, so they count only beside one of their markers. */
const MARKERS: Readonly<Record<string, readonly string[]>> = {
  target: ["CACHEDIR.TAG", "../Cargo.toml", "../pom.xml", "../build.sbt"],
  venv: ["pyvenv.cfg"],
  Pods: ["../Podfile"],
};

/** Why snapshots leave this folder out, or nothing. */
export function whyLeftOut(folder: string, { root, home }: Places): string | undefined {
  const name = basename(folder);
  if (name === ".git") return GIT_DATA;
  if (isRebuildable(name) && (MARKERS[name]?.some((marker) => existsSync(join(folder, marker))) ?? true))
    return REBUILT;
  if (!isWithin(root, home)) return undefined;
  const deep = name.startsWith(".") || relative(root, folder).includes(sep) || dirname(root) === root;
  return deep ? `only the top of ${root} is saved` : undefined;
}

/** What we write ourselves while a command runs. */
export function isOwnState(path: string, { projectFolder, userFolder }: Places): boolean {
  if (path === userFolder) return true;
  return dirname(path) === projectFolder && /^(context|logs|worktrees|\.gitignore|.*\.jsonl)$/.test(basename(path));
}
