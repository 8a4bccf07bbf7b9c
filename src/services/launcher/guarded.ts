import { existsSync } from "node:fs";
import { join, resolve } from "node:path";
import { findUpward, realPath } from "../../host/paths";
import { namesIn, smallText, stampOf } from "../../host/quiet-reads";
import type { Project } from "../project/project";

/** Where git keeps the repository, also for a linked worktree or a submodule, whose `.git` is a file. */
export function gitFolder(root: string): string | undefined {
  const top = findUpward(root, ".git");
  if (!top) return undefined;
  const own = resolve(top, /^gitdir: (.+)/.exec(smallText(join(top, ".git")))?.[1] ?? ".git");
  const common = realPath(resolve(own, smallText(join(own, "commondir")).trim()));
  // The project says where it is, and must not open any other kind of folder to writes by that.
  return ["HEAD", "objects", "refs"].every((name) => existsSync(join(common, name))) ? common : undefined;
}

const SETTINGS = ["config", "permissions", "permissions.local", "hooks", "hooks.local", "mcp"];
/** The lines of git's configuration that can name a program. The rest must stay writable, for `git push -u`. */
const RUNS_CODE =
  /(path|fsmonitor|command|cmd|editor|pager|program|helper|askpass|clean|smudge|process|textconv|external|driver|pack)\s*=|=\s*"?!/i;

/** The files that would make git or BetterCode run something later, outside the sandbox. */
export class Guarded {
  private readonly settings: readonly string[];
  private readonly git: string;

  constructor(project: Project["Service"], configFiles: readonly string[], git: string | undefined) {
    const own = SETTINGS.map((name) => join(project.projectFolder, `${name}.yaml`));
    this.settings = [...new Set([...own, join(project.root, ".mcp.json"), ...configFiles])];
    this.git = git ?? join(project.root, ".git");
  }

  /** Those that exist, and so can be made read-only. */
  paths(): string[] {
    return [...this.settings, join(this.git, "hooks")].filter((path) => existsSync(path)).map((path) => realPath(path));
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
    const hooks = namesIn(join(this.git, "hooks")).filter((name) => !name.endsWith(".sample"));
    const files = [
      ...this.settings,
      join(this.git, "commondir"),
      ...hooks.map((name) => join(this.git, "hooks", name)),
    ];
    const config = join(this.git, "config");
    const programs = smallText(config)
      .split("\n")
      .filter((line) => RUNS_CODE.test(line));
    return new Map([...files.map((path) => [path, stampOf(path)] as const), [config, programs.join("\n")]]);
  }
}
