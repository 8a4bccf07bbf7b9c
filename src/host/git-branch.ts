import { join } from "node:path";
import { gitFolders } from "./git-folder";
import { smallText } from "./quiet-reads";

/** Read from the files, since starting git for the status line would cost more than a frame. */
export function gitBranch(folder: string): string | undefined {
  const own = gitFolders(folder)?.own;
  const head = own ? smallText(join(own, "HEAD")) : "";
  // `.invalid` is what a repository with reftables has in this file.
  return /^ref: refs\/heads\/(?!\.invalid)(.+)/.exec(head)?.[1] ?? /^[\da-f]{7}/.exec(head)?.[0];
}
