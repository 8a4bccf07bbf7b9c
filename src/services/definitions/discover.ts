import { type Dirent, lstatSync, type Stats, statSync } from "node:fs";
import { dirname, join, sep } from "node:path";
import { isWithin } from "../../domain/access";
import { realPath } from "../../host/paths";
import { entriesOf } from "../../host/quiet-reads";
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
  /** Where `path` leads. */
  readonly real: string;
  /** The name that its place gives it. */
  readonly name: string;
  /** The folder that is its own, when it has one. */
  readonly folder?: string;
  readonly origin: "project" | "user" | "plugin";
  /** It came with the project, so whatever in it can run code needs trust. */
  readonly inProject: boolean;
  /** It lies in another agent's folder, and follows that agent's format. */
  readonly foreign: boolean;
  /** Of `real`. */
  readonly stats: Stats;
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

type Found = Pick<DefinitionFile, "path" | "real" | "name" | "folder" | "stats">;
type Place = Pick<Found, "path" | "real">;

function foldersUpTo(root: string, folder: string): string[] {
  return folder === root || !isWithin(root, folder) ? [root] : [folder, ...foldersUpTo(root, dirname(folder))];
}

function filesIn(top: string, entry: string, layout: ForeignFolder["layout"] | "both"): Found[] {
  const children = entriesOf(top);
  if (children.length === 0) return [];
  const start = { path: top, real: realPath(top) };
  // Links that lead back into a tree would multiply it at each level.
  const followed = new Set([start.real]);

  const walk = (parent: Place, entries: readonly Dirent[], prefix: string, depth: number): Found[] =>
    entries.flatMap((child): Found[] => {
      const place = inside(parent, child.name);
      if (/\.md$/i.test(child.name) && !child.isDirectory()) {
        const isDefinition = layout !== "folders" && !/^readme\b/i.test(child.name);
        return isDefinition ? fileAt(place, prefix + child.name.slice(0, -3)) : [];
      }
      if (child.isFile()) return [];
      const isLink = child.isSymbolicLink();
      const folder = isLink ? { ...place, real: realPath(place.path) } : place;
      if (layout !== "tree") return entryIn(folder, entry, child.name);
      if (depth === MAX_DEPTH || (isLink && followed.has(folder.real))) return [];
      followed.add(folder.real);
      return walk(folder, entriesOf(folder.path), `${prefix}${child.name}:`, depth + 1);
    });
  return walk(start, children, "", 1);
}

function inside({ path, real }: Place, name: string): Place {
  return { path: path + sep + name, real: real + sep + name };
}

function entryIn(folder: Place, entry: string, name: string): Found[] {
  const exact = fileAt(inside(folder, entry), name, folder.path);
  if (exact.length > 0) return exact;
  const otherCase = entriesOf(folder.path).find((child) => child.name.toLowerCase() === entry.toLowerCase());
  return otherCase ? fileAt(inside(folder, otherCase.name), name, folder.path) : [];
}

function fileAt({ path, real }: Place, name: string, folder?: string): Found[] {
  let stats: Stats | undefined;
  try {
    stats = lstatSync(path, { throwIfNoEntry: false });
    if (stats?.isSymbolicLink()) [stats, real] = [statSync(path), realPath(path)];
  } catch {
    return [];
  }
  return stats?.isFile() ? [{ path, real, name, folder, stats }] : [];
}
