import { readFileSync, type Stats, statSync } from "node:fs";

/** Up to this size a file is read whole, and known by its content. */
export const SMALL_FILE_BYTES = 8 * 1024 * 1024;

/** Changes when the file's content does. A `touch`, or a checkout of the same content, leaves a small file's alone. */
export function versionOf(content: Uint8Array | Stats): string {
  return content instanceof Uint8Array ? Bun.hash(content).toString(36) : `${content.size}@${content.mtimeMs}`;
}

/** Nothing when there is no readable file at `path`. */
export function fileVersion(path: string): string | undefined {
  try {
    const stats = statSync(path);
    return stats.isFile() ? versionOf(stats.size > SMALL_FILE_BYTES ? stats : readFileSync(path)) : undefined;
  } catch {
    return undefined;
  }
}
