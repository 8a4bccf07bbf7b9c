import { existsSync } from "node:fs";
import { join } from "node:path";
import { configFilesOf, type GitFolders, programLines } from "../../host/git-folder";
import { realPath } from "../../host/paths";
import { namesIn, smallText, stampOf } from "../../host/quiet-reads";

/** The files that would make git or BetterCode run something later, outside the sandbox. */
export class Guarded {
  private readonly files: readonly string[];
  private readonly hooks: string;

  constructor(
    settings: readonly string[],
    private readonly git: GitFolders,
  ) {
    // `commondir`, and a `.git` that is a file, say whose hooks and configuration count.
    const entry = join(git.top, ".git");
    this.files = [...settings, join(git.own, "commondir"), ...(git.own === entry ? [] : [entry])];
    this.hooks = join(git.common, "hooks");
  }

  /** Those that exist, and so can be made read-only. git's configuration must stay writable, for `git push -u`. */
  paths(): string[] {
    return [...this.files, this.hooks].filter((path) => existsSync(path)).map((path) => realPath(path));
  }

  /** The result names those that were made, changed or removed since this call. */
  watch(): () => string[] {
    const before = this.state();
    return () => {
      const after = this.state();
      return [...new Set([...before.keys(), ...after.keys()])].filter(
        (path) => (before.get(path) ?? "") !== (after.get(path) ?? ""),
      );
    };
  }

  private state(): Map<string, string> {
    const hooks = namesIn(this.hooks).flatMap((name) => (name.endsWith(".sample") ? [] : join(this.hooks, name)));
    return new Map([
      ...[...this.files, ...hooks].map((path) => [path, stampOf(path)] as const),
      ...configFilesOf(this.git).map((path) => [path, programLines(smallText(path)).join("\n")] as const),
    ]);
  }
}
