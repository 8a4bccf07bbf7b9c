import { sep } from "node:path";
import { type Change, type FileState, isFolder, sameState, whyUnsaved } from "./file-state";
import { GIT_DATA, REBUILT } from "./left-out";
import type { Store } from "./store";

/** A file or folder in a snapshot. Snapshots share every node that has not changed. */
export interface Node extends FileState {
  readonly name: string;
  id: string;
  /** While these and the size stay the same, so does the content. `ctimeMs` is 0 when that cannot be trusted. */
  readonly ctimeMs: number;
  readonly mtimeMs: number;
  readonly ino: number;
  /** Absent for a file, and for a folder that is left out. */
  readonly children: readonly Node[] | undefined;
}

const stateOf = (node: Node | undefined): FileState | undefined =>
  node && { mode: node.mode, size: node.size, id: node.id };

/** What differs below `path`, parents before their children. */
export function diffTrees(path: string, before: Node | undefined, after: Node | undefined, found: Change[]): Change[] {
  if (before === after) return found;
  // Nothing is known of what happened in a folder that either side left out.
  if (isFolder(before) && isFolder(after) && !(before?.children && after?.children)) return found;
  if (!before && [REBUILT, GIT_DATA].includes(whyUnsaved(after) ?? "")) return found;
  if (!sameState(before, after)) found.push({ path, before: stateOf(before), after: stateOf(after) });
  if (!before?.children && !after?.children) return found;

  const gone = new Map(before?.children?.map((child) => [child.name, child]));
  for (const child of after?.children ?? []) {
    const earlier = gone.get(child.name);
    gone.delete(child.name);
    if (earlier !== child) diffTrees(childPath(path, child.name), earlier, child, found);
  }
  for (const child of gone.values()) diffTrees(childPath(path, child.name), child, undefined, found);
  return found;
}

export function childPath(folder: string, name: string): string {
  return folder.endsWith(sep) ? folder + name : folder + sep + name;
}

export function* nodesOf(path: string, node: Node): Generator<readonly [path: string, node: Node]> {
  yield [path, node];
  for (const child of node.children ?? []) yield* nodesOf(childPath(path, child.name), child);
}

/** A node as it is stored. `listing` is the id of the stored rows of its children. */
export type Row = readonly [
  name: string,
  mode: number,
  size: number,
  id: string,
  ctimeMs: number,
  mtimeMs: number,
  ino: number,
  listing?: string,
];

const listings = new WeakMap<readonly Node[], string>();

/** Stores the folders that are new. */
export function saveTree({ name, mode, size, id, ctimeMs, mtimeMs, ino, children }: Node, store: Store): Row {
  if (!children) return [name, mode, size, id, ctimeMs, mtimeMs, ino];
  const listing = listings.getOrInsertComputed(children, () =>
    store.keep(Buffer.from(JSON.stringify(children.map((child) => saveTree(child, store))))),
  );
  return [name, mode, size, id, ctimeMs, mtimeMs, ino, listing];
}

/** `seen` hears of every id that the tree holds. A folder whose listing is lost counts as left out. */
export function loadTree(row: Row, store: Store, seen?: (id: string) => void): Node {
  const [name, mode, size, id, ctimeMs, mtimeMs, ino, listing] = row;
  seen?.(listing ?? id);
  const bytes = listing === undefined ? undefined : store.read(listing);
  const rows = bytes && (JSON.parse(new TextDecoder().decode(bytes)) as Row[]);
  const children = rows?.map((child) => loadTree(child, store, seen));
  if (children && listing) listings.set(children, listing);
  return {
    name,
    mode,
    size,
    id: listing && !children ? "!its saved copy is lost" : id,
    ctimeMs,
    mtimeMs,
    ino,
    children,
  };
}
