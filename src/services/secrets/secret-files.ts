import { basename, join } from "node:path";
import { isRebuildable } from "../../domain/rebuildable";
import { isEnvFile, isSecretFile } from "../../domain/secret-names";
import { realPath } from "../../host/paths";
import { listingOf, smallText, stampOf } from "../../host/quiet-reads";

const NOT_SOURCE = /^\.|^(dist|build|vendor)$/;
const MAX_FOLDERS = 200;

/** Follows the secret files of a project, at the cost of a stat for each `.env` when nothing has changed. */
export class SecretFiles {
  private readonly stamps = new Map<string, string>();
  private readonly linkTargets = new Set<string>();
  private rootStamp: string | undefined;
  private searched = false;

  constructor(private readonly root: string) {}

  /** Takes note of a path, if its name is that of a secret file. */
  notice(path: string, isLink: boolean): void {
    if (isLink && isSecretFile(basename(path))) this.linkTargets.add(realPath(path));
    if (isEnvFile(path) && !this.stamps.has(path)) this.stamps.set(path, "");
  }

  /** Looks through the nearest folders, once. */
  search(): void {
    if (this.searched) return;
    this.searched = true;
    const folders = [this.root];
    for (const [index, folder] of folders.entries()) if (index < MAX_FOLDERS) folders.push(...this.list(folder));
  }

  isLinkTarget(real: string): boolean {
    if (this.rootStamp === undefined) this.listRoot();
    return this.linkTargets.has(real);
  }

  /** The text of each `.env` file that is new or has changed. */
  changed(): string[] {
    this.listRoot();
    return [...this.stamps].flatMap(([path, known]) => {
      const stamp = stampOf(path);
      this.stamps.set(path, stamp);
      return stamp === known ? [] : [smallText(path)];
    });
  }

  private listRoot(): void {
    const stamp = stampOf(this.root);
    if (stamp !== this.rootStamp) this.list(this.root);
    this.rootStamp = stamp;
  }

  /** Notices the folder's own files, and returns the folders in it. */
  private list(folder: string): string[] {
    const entries = listingOf(folder);
    for (const entry of entries) {
      if (isSecretFile(entry.name)) this.notice(join(folder, entry.name), entry.isSymbolicLink());
    }
    return entries
      .filter((entry) => entry.isDirectory() && !NOT_SOURCE.test(entry.name) && !isRebuildable(entry.name))
      .slice(0, MAX_FOLDERS)
      .map(({ name }) => join(folder, name));
  }
}
