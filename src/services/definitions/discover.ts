import { type Dirent, existsSync, readdirSync, type Stats, statSync } from "node:fs";
import { dirname, join } from "node:path";
import { isWithin } from "../../domain/access";
import type { Project } from "../project/project";

/** Another agent's folder, as it is named under a project and under the home folder. */
export interface ForeignFolder {
  readonly path: string;
  /** `folders`: only `name/ENTRY`. `tree`: every Markdown file, and `a/b.md` is named `a:b`. */
  readonly layout: "folders" | "tree";
}

export interface Locations {
  /** Under `.bettercode` and in a plugin. It holds `name.md` or `name/ENTRY`. */
  readonly folder: string;
  readonly entry: string;
  /** In each scope they rank below our own folder. */
  readonly foreign: readonly ForeignFolder[];
}

export interface DefinitionFile {
  readonly path: string;
  /** The name that its place gives it. */
  readonly name: string;
  /** The folder that is its own, when it has one. */
  readonly folder?: string;
  readonly origin: "project" | "user" | "plugin";
  /** It came with the project, so whatever in it can run code needs trust. */
  readonly inProject: boolean;
  /** It lies in another agent's folder, and follows that agent's format. */
  readonly foreign: boolean;
  /** Changes when the file does. */
  readonly stamp: string;
}

const MAX_DEPTH = 4;

/** Every definition file, the highest rank first. */
export function discover(
  project: Project["Service"],
  { folder, entry, foreign }: Locations,
  { withUsers } = { withUsers: true },
): DefinitionFile[] {
  const { root, cwd, home, projectFolder, userFolder } = project;
  const own = (base: string): Found[] => filesIn(join(base, folder), entry, "both");
  const others = (base: string): Found[] =>
    foreign.flatMap(({ path, layout }) => filesIn(join(base, path), entry, layout));
  const plugins = (base: string): Found[] => {
    const parent = join(base, "plugins");
    return entriesOf(parent).flatMap(({ name }) => own(join(parent, name)));
  };
  const mark = (found: Found[], origin: DefinitionFile["origin"], inProject: boolean, isForeign = false) =>
    found.map((file): DefinitionFile => ({ ...file, origin, inProject, foreign: isForeign }));

  const isProject = root !== home;
  return [
    ...(isProject ? mark(own(projectFolder), "project", true) : []),
    ...(isProject ? mark(foldersUpTo(root, cwd).flatMap(others), "project", true, true) : []),
    ...(withUsers ? mark(own(userFolder), "user", false) : []),
    ...(withUsers ? mark(others(home), "user", false, true) : []),
    ...(isProject ? mark(plugins(projectFolder), "plugin", true) : []),
    ...(withUsers ? mark(plugins(userFolder), "plugin", false) : []),
  ];
}

type Found = Pick<DefinitionFile, "path" | "name" | "folder" | "stamp">;

function foldersUpTo(root: string, folder: string): string[] {
  return folder === root || !isWithin(root, folder) ? [root] : [folder, ...foldersUpTo(root, dirname(folder))];
}

function filesIn(parent: string, entry: string, layout: ForeignFolder["layout"] | "both", depth = 1): Found[] {
  return entriesOf(parent).flatMap((child): Found[] => {
    const path = join(parent, child.name);
    if (/\.md$/i.test(child.name) && !child.isDirectory()) {
      return layout === "folders" || /^readme\b/i.test(child.name) ? [] : fileAt(path, child.name.slice(0, -3));
    }
    if (child.isFile()) return [];
    if (layout !== "tree") return entryIn(path, entry, child.name);
    if (depth === MAX_DEPTH) return [];
    return filesIn(path, entry, layout, depth + 1).map((file) => ({ ...file, name: `${child.name}:${file.name}` }));
  });
}

function entryIn(folder: string, entry: string, name: string): Found[] {
  const exact = fileAt(join(folder, entry), name, folder);
  if (exact.length > 0) return exact;
  const otherCase = entriesOf(folder).find((child) => child.name.toLowerCase() === entry.toLowerCase());
  return otherCase ? fileAt(join(folder, otherCase.name), name, folder) : [];
}

function fileAt(path: string, name: string, folder?: string): Found[] {
  const stats = statOf(path);
  return stats?.isFile() ? [{ path, name, folder, stamp: `${stats.ino} ${stats.ctimeMs} ${stats.size}` }] : [];
}

function statOf(path: string): Stats | undefined {
  try {
    return statSync(path, { throwIfNoEntry: false });
  } catch {
    return undefined;
  }
}

/** What a folder holds, hidden names aside, in a stable order. Nothing when it cannot be listed. */
export function entriesOf(folder: string): Dirent[] {
  if (!existsSync(folder)) return [];
  try {
    return readdirSync(folder, { withFileTypes: true })
      .filter(({ name }) => !name.startsWith("."))
      .sort((a, b) => (a.name < b.name ? -1 : 1));
  } catch {
    return [];
  }
}
