import { existsSync, statSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { isWithin } from "../../domain/access";
import { realPath } from "../../host/paths";
import { namesIn, smallText } from "../../host/quiet-reads";
import type { Policy } from "../../host/sandbox/policy";
import type { Config } from "../config/config";
import type { Project } from "../project/project";
import { makeFolder, packageCaches } from "./package-caches";

/** Of `~/.bettercode`, what commands may need. Keys can be in the rest: settings, sessions, snapshots. */
const OPEN_TO_COMMANDS = /^(skills|plugins|agents|memory|context|bin|.*\.md)$/;
const KEY_STORES = [".cc-switch", ".claude/settings.json", ".gnupg/private-keys-v1.d"];
/** Where `export DEEPSEEK_API_KEY=…` is usually written. No command's shell reads these. */
const SHELL_FILES = [
  ".profile",
  ".bashrc",
  ".bash_profile",
  ".zshrc",
  ".zshenv",
  ".zprofile",
  ".config/fish/config.fish",
];

interface Needs {
  /** The command line, from which we guess the caches that it will want. */
  readonly hints: string;
  /** To be writable in place of the project. */
  readonly copy: string | undefined;
  readonly git: string | undefined;
  readonly guarded: readonly string[];
}

export function policyFor(project: Project["Service"], config: Config["Service"], needs: Needs): Policy {
  const { root, home, userFolder } = project;
  const { writable, network } = config.settings.sandbox;
  const caches = packageCaches(home, `${needs.hints} ${namesIn(root).join(" ")}`);
  const added = writable.map(project.resolve);
  added.forEach(makeFolder);
  const own = needs.copy ? [needs.copy] : [root, needs.git ?? root];
  const open = [...own, "/tmp", tmpdir(), ...caches, ...added].map((path) => project.resolve(path));

  const keys = config.keys();
  const holdsKey = (text: string): boolean => keys.some((key) => text.includes(key));
  const hidden = [
    userFolder,
    ...KEY_STORES.map((path) => join(home, path)),
    ...[...config.files, ...SHELL_FILES.map((name) => join(home, name))].filter((path) => holdsKey(smallText(path))),
    ...privateKeysIn(join(home, ".ssh")),
  ].filter((path) => existsSync(path));

  const shown = namesIn(userFolder).flatMap((name) =>
    OPEN_TO_COMMANDS.test(name) ? [join(realPath(userFolder), name)] : [],
  );
  // Skill tools run in our own executable, which an install through npm builds in that folder.
  if (isWithin(realPath(userFolder), process.execPath)) shown.push(process.execPath);
  const guarded = needs.copy && !isWithin(root, needs.copy) ? [root] : needs.guarded;
  const hiddenPaths = outermost(hidden.map((path) => realPath(path)).filter((path) => path !== root));
  const folders = outermost(open.filter((path) => existsSync(path)));

  return {
    writable: folders,
    readOnly: guarded.filter((path) => isInAny(folders, path) && !isInAny(hiddenPaths, path)),
    shown,
    hidden: hiddenPaths.map((path) => ({
      path,
      folder: statSync(path).isDirectory(),
    })),
    network,
  };
}

/** By content, so that the configuration, the known hosts, public keys and the agent's socket all stay usable. */
function privateKeysIn(folder: string, depth = 2): string[] {
  return namesIn(folder).flatMap((name) => {
    const path = join(folder, name);
    if (/PRIVATE KEY-----|^PuTTY-User-Key/.test(smallText(path))) return [path];
    return depth > 0 ? privateKeysIn(path, depth - 1) : [];
  });
}

function outermost(paths: readonly string[]): string[] {
  const distinct = [...new Set(paths)];
  return distinct.filter((path) => !distinct.some((other) => other !== path && isWithin(other, path)));
}

function isInAny(folders: readonly string[], path: string): boolean {
  return folders.some((folder) => isWithin(folder, path));
}
