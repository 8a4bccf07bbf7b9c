import {
  accessSync,
  chmodSync,
  chownSync,
  constants,
  mkdirSync,
  mkdtempSync,
  readFileSync,
  renameSync,
  rmSync,
  type Stats,
  statSync,
  truncateSync,
  writeFileSync,
} from "node:fs";
import { basename, dirname, join } from "node:path";
import { errnoOf } from "../domain/errors";
import { realPath } from "./paths";

/** A new file cannot take the old one's place: the folder is not ours, the owner is another, or the file is mounted. */
const NOT_REPLACEABLE = new Set(["EACCES", "EPERM", "EBUSY", "EROFS"]);

let stagedName: string | undefined;

/** The name under which this process writes a file before it takes its place. Only a kill leaves one behind. */
export const ownStagedName = (): string => (stagedName ??= `.bettercode-${crypto.randomUUID()}.tmp`);

export const isStaged = (name: string): boolean => /^\.bettercode-[\da-f-]{36}\.tmp$/.test(name);

/**
 * Writes all of `data` or, when it throws, nothing. Links, mode, owner and group stay, and missing folders are made.
 * `mode` is for a file that does not exist yet.
 */
export function writeAtomically(path: string, data: string | Uint8Array, mode = 0o666): void {
  const target = realPath(path);
  const old = statSync(target, { throwIfNoEntry: false });
  // A rename would pass over a read-only mode.
  if (old) accessSync(target, constants.W_OK);
  else mkdirSync(dirname(target), { recursive: true });
  if (old && old.nlink > 1) return overwrite(target, data);
  try {
    replace(target, data, old, mode);
  } catch (error) {
    if (!old || !NOT_REPLACEABLE.has(errnoOf(error) ?? "")) throw error;
    overwrite(target, data);
  }
}

function replace(target: string, data: string | Uint8Array, old: Stats | undefined, mode: number): void {
  const staged = join(dirname(target), ownStagedName());
  try {
    writeFileSync(staged, data, { flag: "wx", mode: old ? 0o600 : mode });
    if (old) {
      chownSync(staged, old.uid, old.gid);
      chmodSync(staged, old.mode);
    }
    renameSync(staged, target);
  } catch (error) {
    rmSync(staged, { force: true });
    throw error;
  }
}

/** The file is never emptied first, so the old bytes still fit when a full disk makes us put them back. */
function overwrite(target: string, data: string | Uint8Array): void {
  const put = (content: string | Uint8Array): void => {
    writeFileSync(target, content, { flag: "r+" });
    truncateSync(target, Buffer.byteLength(content));
  };
  const before = readFileSync(target);
  const discardCopy = keepCopy(target, before);
  try {
    put(data);
  } catch (error) {
    put(before);
    discardCopy();
    throw error;
  }
  discardCopy();
}

/** What a kill in mid-write leaves to go back to. It keeps its name, so that the copy of a secret file is one too. */
function keepCopy(target: string, bytes: Uint8Array): () => void {
  let folder: string | undefined;
  const discard = (): void => void (folder && rmSync(folder, { recursive: true }));
  try {
    folder = mkdtempSync(join(dirname(target), ".bettercode-old-"));
    writeFileSync(join(folder, basename(target)), bytes);
  } catch (error) {
    discard();
    if (!NOT_REPLACEABLE.has(errnoOf(error) ?? "")) throw error;
  }
  return discard;
}
