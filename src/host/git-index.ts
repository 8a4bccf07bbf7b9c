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
      if (/^$|[\0\ufffd]/.test(path) || (kind === FOLDER && existsSync(join(top, path)))) return undefined;
      if (existsSync(join(top, path, ".git"))) found.push(join(top, path));
    }
  }
  return found;
}

/** The entries that are no files, by gitformat-index(5). Nothing if the bytes do not fit it. */
function foldersIn(bytes: Buffer, hashBytes: number): { path: string; kind: number }[] | undefined {
  const version = bytes.length < 12 ? 0 : bytes.readUInt32BE(4);
  if (version < 2 || version > 4) return undefined;
  const view = new DataView(bytes.buffer, bytes.byteOffset, bytes.length);
  const folders = [];
  let at = 12;
  // Version 4 gives a path as an amount to drop from the one before, and an ending.
  let before = "";
  for (let left = view.getUint32(8); left > 0; left--) {
    const flagsAt = at + 40 + hashBytes;
    if (flagsAt + 2 > bytes.length) return undefined;
    const kind = view.getUint32(at + 24) & KIND;
    const flags = view.getUint16(flagsAt);
    let nameAt = flagsAt + (flags & EXTENDED ? 4 : 2);
    if (version === 4) {
      let dropped = bytes[nameAt++]! & 0x7f;
      while (bytes[nameAt - 1]! & 0x80) dropped = (dropped + 1) * 128 + (bytes[nameAt++]! & 0x7f);
      if (dropped > before.length) return undefined;
      before = before.slice(0, before.length - dropped);
    }
    const length = flags & NAME_LENGTH;
    const end = length < NAME_LENGTH ? nameAt + length - before.length : bytes.indexOf(0, nameAt);
    if (end < nameAt || bytes[end] !== 0) return undefined;
    if (kind === GITLINK || kind === FOLDER) {
      folders.push({ path: Buffer.from(before + bytes.toString("latin1", nameAt, end), "latin1").toString(), kind });
    }
    if (version === 4) before += bytes.toString("latin1", nameAt, end);
    at = version === 4 ? end + 1 : at + ((end - at + 8) & ~7);
  }
  return folders;
}
