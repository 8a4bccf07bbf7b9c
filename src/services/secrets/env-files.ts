import { type Dirent, readdirSync } from "node:fs";
import { join } from "node:path";
import { parseEnv } from "node:util";
import { smallText, stampOf } from "../../host/quiet-reads";

const ENV_FILE = /^\.env(\..+|rc)?$|\.env$/i;
const TEMPLATE = /example|sample|template|\.dist$/i;
const NOT_SOURCE = /^\.|^(node_modules|target|dist|build|vendor|venv)$/;
const MAX_FOLDERS = 200;

export function isEnvFile(name: string): boolean {
  return ENV_FILE.test(name) && !TEMPLATE.test(name);
}

/** Follows the `.env` files of a project, at the cost of a stat for each when nothing has changed. */
export class EnvFiles {
  private readonly stamps = new Map<string, string>();
  private rootStamp = "";
  private searched = false;

  constructor(private readonly root: string) {}

  follow(path: string): void {
    if (!this.stamps.has(path)) this.stamps.set(path, "");
  }

  /** Looks through the nearest folders, once. */
  search(): void {
    if (this.searched) return;
    this.searched = true;
    const folders = [this.root];
    for (const [index, folder] of folders.entries()) if (index < MAX_FOLDERS) folders.push(...this.list(folder));
  }

  /** The variables of each file that is new or has changed. */
  changed(): NodeJS.Dict<string>[] {
    const rootStamp = stampOf(this.root);
    if (rootStamp !== this.rootStamp) this.list(this.root);
    this.rootStamp = rootStamp;
    return [...this.stamps].flatMap(([path, known]) => {
      const stamp = stampOf(path);
      this.stamps.set(path, stamp);
      return stamp === known ? [] : [parseEnv(smallText(path))];
    });
  }

  /** Follows the folder's own files, and returns the folders in it. */
  private list(folder: string): string[] {
    let entries: Dirent[] = [];
    try {
      entries = readdirSync(folder, { withFileTypes: true });
    } catch {
      // What we cannot list, no tool can.
    }
    for (const { name } of entries) if (isEnvFile(name)) this.follow(join(folder, name));
    return entries
      .filter((entry) => entry.isDirectory() && !NOT_SOURCE.test(entry.name))
      .slice(0, MAX_FOLDERS)
      .map(({ name }) => join(folder, name));
  }
}
