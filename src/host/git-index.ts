import { existsSync, readFileSync, statSync } from "node:fs";
import { join } from "node:path";
import { namesIn } from "./quiet-reads";

const [KIND, FOLDER, GITLINK] = [0o170000, 0o040000, 0o160000];
const [EXTENDED, NAME_LENGTH] = [0x4000, 0xfff];
/** Of SHA-1 and SHA-256. The index does not say which it uses. */
const HASH_BYTES = [20, 32];
const MAX_BYTES = 256 * 1024 * 1024;

/**
 * The folders that the index in `own` tracks as repositories, into which `git status` and `git diff` go. Nothing if that
 * cannot be told. It is read here, since asking git would add a process to each such command.
 */
export function nestedRepositories(top: string, own: string): string[] | undefined {
  const found: string[] = [];
  for (const name of namesIn(own).filter((one) => /^(index$|sharedindex\.)/i.test(one))) {
    const stats = statSync(join(own, name), { throwIfNoEntry: false });
    if (!stats?.isFile() || stats.size > MAX_BYTES) return undefined;
    const bytes = readFileSync(join(own, name));
    const readings = HASH_BYTES.map((size) => foldersIn(bytes, size)).filter((one) => one !== undefined);
    if (readings.length === 0) return undefined;
    for (const { path, kind } of readings.flat()) {
      // A split index leaves out names, and a sparse one what is in a folder.
      if (/^$|\ufffd/.test(path) || (kind === FOLDER && existsSync(join(top, path)))) return undefined;
      if (existsSync(join(top, path, ".git"))) found.push(join(top, path));
    }
  }
  return found;
}

/** The entries that are no files, by gitformat-index(5). Nothing if the bytes do not fit it. */
function foldersIn(bytes: Buffer, hashBytes: number): { path: string; kind: number }[] | undefined {
  const version = bytes.length < 12 ? 0 : bytes.readUInt32BE(4);
  if (version < 2 || version > 4) return undefined;
  const folders = [];
  let [at, path] = [12, ""];
  for (let left = bytes.readUInt32BE(8); left > 0; left--) {
    const flagsAt = at + 40 + hashBytes;
    if (flagsAt + 2 > bytes.length) return undefined;
    const [kind, flags] = [bytes.readUInt32BE(at + 24) & KIND, bytes.readUInt16BE(flagsAt)];
    let nameAt = flagsAt + (flags & EXTENDED ? 4 : 2);
    // Version 4 says how much to drop of the path before.
    let dropped = version === 4 ? bytes[nameAt++]! & 0x7f : path.length;
    while (version === 4 && bytes[nameAt - 1]! & 0x80) dropped = (dropped + 1) * 128 + (bytes[nameAt++]! & 0x7f);
    const end = bytes.indexOf(0, nameAt);
    if (end < 0 || dropped > path.length) return undefined;
    path = path.slice(0, path.length - dropped) + bytes.toString("latin1", nameAt, end);
    if (Math.min(path.length, NAME_LENGTH) !== (flags & NAME_LENGTH)) return undefined;
    if (kind === GITLINK || kind === FOLDER) folders.push({ path: Buffer.from(path, "latin1").toString(), kind });
    at = version === 4 ? end + 1 : at + ((end - at + 8) & ~7);
  }
  return folders;
}
