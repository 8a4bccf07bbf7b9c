import { constants, lstatSync, readFileSync, readlinkSync, type Stats } from "node:fs";
import { dirname } from "node:path";
import { realPath } from "../../host/paths";

export const MAX_FILE_BYTES = 16 * 1024 * 1024;

/** What is at a path. Where nothing is, there is no state. */
export interface FileState {
  /** With the type bits. */
  readonly mode: number;
  readonly size: number;
  /** Names the content, as git would. Empty for a folder, and `!why` for something that was not saved. */
  readonly id: string;
}

export interface Change {
  /** Absolute. */
  readonly path: string;
  readonly before?: FileState | undefined;
  readonly after?: FileState | undefined;
  /** It came at a time when the user may well have made it. */
  readonly unsure?: boolean;
  /** Its process died, so `after` may be a state on the way. */
  readonly cutShort?: boolean;
}

export const TOO_LARGE = "it is larger than 16 MB";

export const isFolder = (state?: FileState): boolean => typeOf(state) === constants.S_IFDIR;
export const isLink = (state?: FileState): boolean => typeOf(state) === constants.S_IFLNK;
export const typeOf = (state?: FileState): number => (state?.mode ?? 0) & constants.S_IFMT;

export function sameState(a: FileState | undefined, b: FileState | undefined): boolean {
  return a?.id === b?.id && a?.mode === b?.mode;
}

/** Size and time stand in for the content, so that a change still shows. */
export function unsavedId(why: string, stats?: Pick<Stats, "size" | "mtimeMs">): string {
  return stats ? `!${why}\n${stats.size} ${stats.mtimeMs}` : `!${why}`;
}

export function whyUnsaved(state: FileState | undefined): string | undefined {
  return state?.id.startsWith("!") ? state.id.slice(1).split("\n")[0] : undefined;
}

export function contentId(bytes: Uint8Array): string {
  return new Bun.CryptoHasher("sha1").update(`blob ${bytes.length}\0`).update(bytes).digest("hex");
}

/** A link's content is its target. Nothing when it cannot be read. */
export function readContent(path: string, state: FileState): Uint8Array | undefined {
  try {
    return isLink(state) ? readlinkSync(path, "buffer") : readFileSync(path);
  } catch {
    return undefined;
  }
}

/** The id of a file or link, whose bytes `keep` takes and names. */
export function identify(
  path: string,
  stats: Pick<Stats, "mode" | "size" | "mtimeMs">,
  keep: (bytes: Uint8Array) => string,
): string {
  if (stats.size > MAX_FILE_BYTES) return unsavedId(TOO_LARGE, stats);
  const bytes = readContent(path, { ...stats, id: "" });
  return bytes ? keep(bytes) : unsavedId("it could not be read", stats);
}

export function statsOf(path: string): Stats | undefined {
  try {
    return lstatSync(path, { throwIfNoEntry: false });
  } catch {
    return undefined;
  }
}

/** The state of a real path now. What lies behind a folder that has become a link is not at that path. */
export function stateOf(path: string, keep: (bytes: Uint8Array) => string = contentId): FileState | undefined {
  const stats = realPath(dirname(path)) === dirname(path) ? statsOf(path) : undefined;
  if (!stats) return undefined;
  const { mode, size, mtimeMs } = stats;
  if (stats.isDirectory()) return { mode, size: 0, id: "" };
  const plain = stats.isFile() || stats.isSymbolicLink();
  return { mode, size, id: plain ? identify(path, { mode, size, mtimeMs }, keep) : unsavedId("it is no plain file") };
}
