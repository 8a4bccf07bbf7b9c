import { type Dirent, existsSync, readdirSync, readFileSync, type Stats, statSync } from "node:fs";

/** The names in a folder, or none if it cannot be listed. */
export function namesIn(folder: string): string[] {
  try {
    return statSync(folder, { throwIfNoEntry: false }) ? readdirSync(folder) : [];
  } catch {
    return [];
  }
}

/** The same, with what each is. */
export function listingOf(folder: string): Dirent[] {
  try {
    return readdirSync(folder, { withFileTypes: true });
  } catch {
    return [];
  }
}

/** The same without hidden names, in a stable order. */
export function entriesOf(folder: string): Dirent[] {
  const visible = existsSync(folder) ? listingOf(folder).filter(({ name }) => !name.startsWith(".")) : [];
  return visible.sort((a, b) => (a.name < b.name ? -1 : 1));
}

/** The text of a small regular file, without a byte order mark, or else none. It never blocks on a pipe or a device. */
export function smallText(path: string): string {
  try {
    const stat = statSync(path, { throwIfNoEntry: false });
    return stat?.isFile() && stat.size <= 1024 * 1024 ? new TextDecoder().decode(readFileSync(path)) : "";
  } catch {
    return "";
  }
}

export function stampFrom({ ino, ctimeMs, size }: Stats): string {
  return `${ino} ${ctimeMs} ${size}`;
}

/** Changes whenever the file or the folder's list of names does. Empty if it is not there. */
export function stampOf(path: string): string {
  try {
    const stat = statSync(path, { throwIfNoEntry: false });
    return stat ? stampFrom(stat) : "";
  } catch {
    return "";
  }
}
