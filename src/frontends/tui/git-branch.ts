import { readFileSync, statSync } from "node:fs";
import { join, resolve } from "node:path";
import { findUpward } from "../../host/paths";

const MAX_BYTES = 4096;

/** Read from the files, since starting git for the status line would cost more than a frame. */
export function gitBranch(folder: string): string | undefined {
  const top = findUpward(folder, ".git");
  if (!top) return undefined;
  const linked = /^gitdir: (.+)/.exec(smallFile(join(top, ".git")))?.[1];
  const head = smallFile(join(resolve(top, linked ?? ".git"), "HEAD"));
  // `.invalid` is what a repository with reftables has in this file.
  return /^ref: refs\/heads\/(?!\.invalid)(.+)/.exec(head)?.[1] ?? /^[\da-f]{7}/.exec(head)?.[0];
}

function smallFile(path: string): string {
  try {
    const stats = statSync(path);
    return stats.isFile() && stats.size <= MAX_BYTES ? readFileSync(path, "utf8") : "";
  } catch {
    return "";
  }
}
