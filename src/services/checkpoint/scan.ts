import { accessSync, constants, readdirSync, type Stats } from "node:fs";
import { Effect } from "effect";
import { isStaged } from "../../host/atomic-write";
import { identify, isFolder, MAX_FILE_BYTES, statsOf, unsavedId } from "./file-state";
import { committedIds } from "./git-facts";
import { GIT_DATA, isOwnState, type Places, whyLeftOut } from "./left-out";
import { makePace } from "./pace";
import { quickLook } from "./quick-look";
import type { Store } from "./store";
import { childPath, type Node } from "./tree";

export interface Limits {
  readonly entries: number;
  /** Of new content. */
  readonly bytes: number;
}

/** Below these, to read every file is quicker than to ask git. */
const WORTH_GIT = { files: 1000, bytes: 16 * 1024 * 1024 };

const BATCH = 500;

interface Visit {
  readonly path: string;
  readonly name: string;
  readonly stats: Stats;
  readonly old: Node | undefined;
  /** Where its node goes. */
  readonly siblings: Node[];
  readonly index: number;
  children?: Node[];
  why?: string;
}

export type Unread = readonly [path: string, node: Node];

/**
 * The project as it is now. Only what differs from `previous` by size or time is read and saved. Folders are taken
 * level by level and files smallest first, so that a limit costs the least.
 */
export const scan = Effect.fnUntraced(function* (
  places: Places,
  previous: Node | undefined,
  store: Store,
  limits: Limits,
): Effect.fn.Return<Node> {
  const pace = makePace();
  const started = Date.now();
  const unread: Unread[] = [];
  const top: Node[] = [];
  const stats = statsOf(places.root);
  if (!stats) return { name: "", mode: constants.S_IFDIR, size: 0, id: "", ...UNTRUSTED, children: [] };
  const visits: Visit[] = [{ path: places.root, name: "", stats, old: previous, siblings: top, index: 0 }];

  const stillSame = previous && (yield* quickLook(places.root, previous));
  let entries = 0;
  for (const visit of visits) {
    if (visit !== visits[0]) visit.why = whyLeftOut(visit.path, places);
    const listed = visit.why ? [] : listing(visit, places);
    if (!listed) visit.why = "it could not be read";
    else if (entries + listed.length > limits.entries) visit.why = "the project has too many files";
    if (visit.why || !listed) continue;
    entries += listed.length;
    visit.children = [];
    const same = listed === visit.old?.children ? stillSame?.(visit.old.children) : undefined;
    for (let from = 0; from < listed.length; from += BATCH) {
      for (let index = from; index < Math.min(from + BATCH, listed.length); index++) {
        const entry = listed[index]!;
        if (same?.[index] && typeof entry !== "string" && !isFolder(entry)) visit.children.push(entry);
        else look(visit.path, entry, visit.children, { visits, unread, started });
      }
      if (pace.due()) yield* pace.rest;
    }
  }

  yield* fill(places.root, unread, store, limits.bytes);
  for (const visit of visits.reverse()) visit.siblings[visit.index] = folderNode(visit, started);
  return top[0]!;
});

const UNTRUSTED = { ctimeMs: 0, mtimeMs: 0, ino: 0 };

/** The earlier node of each name in a folder, or the bare name if it is new. */
function listing({ path, stats, old }: Visit, places: Places): readonly (Node | string)[] | undefined {
  if (old?.children && isUnchanged(old, stats)) return old.children;
  const known = new Map(old?.children?.map((child) => [child.name, child]));
  const mayHoldOurs = path === places.projectFolder || path === places.home;
  try {
    // A folder can be listed and yet not entered.
    accessSync(path, constants.X_OK);
    return readdirSync(path)
      .filter((name) => !mayHoldOurs || !isOwnState(childPath(path, name), places))
      .map((name) => known.get(name) ?? name);
  } catch {
    return undefined;
  }
}

function look(
  folder: string,
  entry: Node | string,
  children: Node[],
  { visits, unread, started }: { readonly visits: Visit[]; readonly unread: Unread[]; readonly started: number },
): void {
  const [name, old] = typeof entry === "string" ? [entry] : [entry.name, entry];
  if (!old && isStaged(name)) return;
  const path = childPath(folder, name);
  const stats = statsOf(path);
  if (!stats) {
    if (!name.includes("\uFFFD")) return;
    const id = unsavedId("its name is not UTF-8");
    children.push({ name, mode: 0, size: 0, id, ...UNTRUSTED, children: undefined });
  } else if (stats.isDirectory()) {
    visits.push({ path, name, stats, old, siblings: children, index: children.length++ });
  } else if (old && isUnchanged(old, stats) && old.size === stats.size) children.push(old);
  else if (stats.isFile() || stats.isSymbolicLink()) {
    const node = nodeOf(name, stats, name === ".git" ? unsavedId(GIT_DATA) : "", undefined, started);
    children.push(node);
    if (!node.id) unread.push([path, node]);
  }
}

function isUnchanged(node: Node, stats: Stats): boolean {
  return node.ctimeMs === stats.ctimeMs && node.mtimeMs === stats.mtimeMs && node.ino === stats.ino;
}

function nodeOf(name: string, stats: Stats, id: string, children: Node["children"], started: number): Node {
  const { mode, ctimeMs, mtimeMs, ino } = stats;
  // A second change within one tick of the disk's clock would leave the same times.
  const tick = mtimeMs % 1000 === 0 && ctimeMs % 10 === 0 ? 2000 : 20;
  const fresh = ctimeMs > started - tick;
  return {
    name,
    mode,
    size: stats.isDirectory() ? 0 : stats.size,
    id,
    ctimeMs: fresh ? 0 : ctimeMs,
    mtimeMs,
    ino,
    children,
  };
}

function folderNode({ name, stats, old, children, why }: Visit, started: number): Node {
  if (why) {
    const id = unsavedId(why);
    return old?.id === id ? old : { ...nodeOf(name, stats, id, undefined, started), ...UNTRUSTED };
  }
  const earlier = old?.children;
  const same = earlier?.length === children?.length && children?.every((child, index) => child === earlier?.[index]);
  if (old && same && isUnchanged(old, stats)) return old;
  return nodeOf(name, stats, "", same ? earlier : children, started);
}

const fill = Effect.fnUntraced(function* (root: string, unread: Unread[], store: Store, room: number) {
  const small = unread.filter(([, { size }]) => size <= MAX_FILE_BYTES);
  if (small.length > WORTH_GIT.files || small.reduce((sum, [, { size }]) => sum + size, 0) > WORTH_GIT.bytes) {
    yield* committedIds(root, small);
  }
  const pace = makePace();
  for (const [path, node] of unread.filter(([, { id }]) => !id).sort(([, a], [, b]) => a.size - b.size)) {
    const fits = node.size > MAX_FILE_BYTES || (room -= node.size) >= 0;
    node.id = fits ? identify(path, node, store.keep) : unsavedId("the snapshot was full", node);
    if (pace.due()) yield* pace.rest;
  }
});
