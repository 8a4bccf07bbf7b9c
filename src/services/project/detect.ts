import { existsSync } from "node:fs";
import { dirname, join } from "node:path";
import { isWithin } from "../../domain/access";
import { oneLine } from "../../domain/plain-text";
import { namesIn, smallText } from "../../host/quiet-reads";
import type { Settings } from "../config/settings";
import { LANGUAGE_NAMES, languageNamed, languageOf, MARKERS, type Toolchain } from "./languages";
import type { Project } from "./project";

/** One language of a project, and the folder that its commands run in. */
export interface Part extends Toolchain {
  readonly folder: string;
}

const MAX_SUBFOLDERS = 24;
const MAX_LINES = 4;
const NOT_OURS = /^(node_modules|target|vendor|build|dist|venv|third_party)$|\./;

/** The project's languages, the primary one first. It lists a few folders and reads the markers in them. */
export function detectProject({ root, cwd, home }: Project["Service"], lang?: Settings["project"]["lang"]): Part[] {
  // Without a repository, the root is only where the user stands, and that may be a project's subfolder.
  const above = (): string[] =>
    existsSync(join(root, ".git")) ? [] : upward(dirname(root), (folder) => !isWithin(folder, home));
  const below = (): string[] => {
    const names = root === home ? [] : namesIn(root).filter((name) => !NOT_OURS.test(name));
    return names
      .sort()
      .slice(0, MAX_SUBFOLDERS)
      .map((name) => join(root, name));
  };

  let parts = markedParts({ root, cwd });
  if (parts.length === 0) parts = byPriority(below().flatMap((folder) => partsIn(folder, [folder, root])));
  if (parts.length === 0) parts = above().flatMap((folder) => partsIn(folder, [folder]));
  if (parts.length === 0 && root !== home) parts = bySourceFiles(root, [root, join(root, "src")]);
  if (parts.length === 0) parts = bySourceFiles(root, below());

  const chosen = lang && languageNamed(lang);
  if (chosen)
    parts.unshift({
      folder: root,
      ...parts.find((part) => family(part) === family({ language: chosen })),
      language: chosen,
    });
  return parts.filter((part, at) => parts.findIndex((other) => family(other) === family(part)) === at);
}

/** Those that have a marker in `cwd` or above it, the nearest first. */
export function markedParts({ root, cwd }: Pick<Project["Service"], "root" | "cwd">): Part[] {
  const inside = upward(isWithin(root, cwd) ? cwd : root, (folder) => isWithin(root, folder));
  return inside.flatMap((folder, at) => partsIn(folder, inside.slice(at)));
}

export const family = ({ language }: Toolchain): string => (language === "typescript" ? "javascript" : language);

function byPriority(parts: Part[]): Part[] {
  const order = Object.keys(LANGUAGE_NAMES);
  return parts.sort((a, b) => order.indexOf(a.language) - order.indexOf(b.language));
}

function upward(start: string, goesOn: (folder: string) => boolean): string[] {
  if (!goesOn(start) || dirname(start) === start) return [];
  return [start, ...upward(dirname(start), goesOn)];
}

function partsIn(folder: string, nearby: readonly string[]): Part[] {
  const names = new Map(namesIn(folder).map((name) => [name.toLowerCase(), name]));
  const around = {
    has: (name: string): boolean => (name.includes("/") ? existsSync(join(folder, name)) : names.has(name)),
    hasNearby: (name: string): boolean => nearby.some((one) => existsSync(join(one, name))),
  };
  return MARKERS.flatMap(({ file, content, toolchain }) => {
    const name = names.get(file.toLowerCase());
    if (!name) return [];
    const text = smallText(join(folder, name));
    return !content || content.test(text) ? [{ ...toolchain(text, around), folder }] : [];
  });
}

/** With no marker at all, the commonest source files decide. */
function bySourceFiles(root: string, folders: readonly string[]): Part[] {
  const names = folders.flatMap(namesIn);
  const make = existsSync(join(root, "Makefile")) ? { manager: "make", check: "make" } : {};
  return [...Map.groupBy(names, languageOf)]
    .sort((a, b) => b[1].length - a[1].length)
    .flatMap(([language]) => (language ? [{ language, folder: root, ...(language === "cpp" && make) }] : []));
}

/** For the model: a line for each language. */
export function describeProject(parts: readonly Part[], project: Project["Service"]): string {
  const lines = parts.slice(0, MAX_LINES).map(({ language, folder, manager, check, test }) => {
    const where = folder === project.root ? "" : ` in ${oneLine(project.show(folder), 120)}/`;
    const named = manager && ![check, test].some((command) => command?.startsWith(manager)) ? ` (${manager})` : "";
    return [`${LANGUAGE_NAMES[language]}${named}${where}`, check && `check: ${check}`, test && `test: ${test}`];
  });
  return lines.map((line) => line.filter(Boolean).join("; ")).join("\n");
}
