import { mkdtempSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join, resolve } from "node:path";
import { Effect, type Scope } from "effect";
import type { Access } from "../../domain/access";
import { isSecretFile, secretGlobs } from "../../domain/secret-names";
import { readGit } from "../../host/git";
import { gitFolders } from "../../host/git-folder";
import type { Environment } from "../../host/process";
import { smallText } from "../../host/quiet-reads";
import { Project } from "../../services/project/project";
import { Secrets } from "../../services/secrets/secrets";

export interface Withholding {
  readonly env?: Environment;
  readonly withhold: (output: string) => string;
}

const COLOUR = /\x1b\[[\d;]*m/g;

/**
 * Keeps tracked secret files out of what a command's git shows. git is told to take them for binary, which also holds
 * through `tail` or `grep`. A project's own attributes can overrule that, so their patches are cut from the output too.
 */
export const secretPatches = Effect.fnUntraced(function* (
  accesses: readonly Access[],
): Effect.fn.Return<Withholding, never, Project | Scope.Scope> {
  const project = yield* Project;
  const secrets = yield* Secrets;
  let top: string | undefined;
  function isSecret(name: string): boolean {
    top ??= gitFolders(project.root)?.top ?? project.root;
    return isSecretFile(name) || secrets.isLinkedSecret(resolve(top, name));
  }
  return {
    env: onlyShowsPatches(accesses) ? yield* secretsAsBinary(project) : undefined,
    withhold: (output) =>
      output
        .replace(COLOUR, "")
        .split(/(?<=\n)(?=diff --(?:git|cc) )/)
        .map((patch) => withoutContents(patch, isSecret))
        .join(""),
  };
});

/** A patch that may be saved or applied must stay whole, and the setting reaches every command on the line. */
function onlyShowsPatches(accesses: readonly Access[]): boolean {
  const mayKeepPatch = (access: Access): boolean =>
    access.kind === "command" ? !access.readOnly && !access.text.startsWith("git add ") : access.kind === "write";
  return accesses.some((access) => "tracked" in access) && !accesses.some(mayKeepPatch);
}

const secretsAsBinary = Effect.fnUntraced(function* (project: Project["Service"]) {
  const lines = secretGlobs().map(([glob, secret]) => {
    const anyCase = glob.replace(/[a-z]/g, (letter) => `[${letter}${letter.toUpperCase()}]`);
    return `${anyCase} ${secret ? "-" : "!"}diff\n`;
  });
  // git takes one such file, so ours must hold the user's.
  const own = smallText(yield* attributesFileOf(project));
  const folder = yield* Effect.acquireRelease(
    Effect.sync(() => mkdtempSync(join(tmpdir(), "bettercode-"))),
    (made) => Effect.sync(() => rmSync(made, { recursive: true, force: true })),
  );
  const path = join(folder, "attributes");
  writeFileSync(path, `${own}\n${lines.join("")}`);
  const count = Number(process.env.GIT_CONFIG_COUNT ?? 0);
  return {
    GIT_CONFIG_COUNT: `${count + 1}`,
    [`GIT_CONFIG_KEY_${count}`]: "core.attributesFile",
    [`GIT_CONFIG_VALUE_${count}`]: path,
  };
});

const attributeFiles = new WeakMap<Project["Service"], string>();

const attributesFileOf = Effect.fnUntraced(function* (project: Project["Service"]) {
  const known = attributeFiles.get(project);
  if (known) return known;
  const usual = join(process.env.XDG_CONFIG_HOME || join(project.home, ".config"), "git", "attributes");
  const path = yield* Effect.match(readGit(project.root, ["config", "--path", "core.attributesFile"]), {
    onSuccess: ({ stdout }) => resolve(project.root, stdout.trimEnd()),
    onFailure: () => usual,
  });
  return attributeFiles.getOrInsert(project, path);
});

const NAMES = /^(?:Binary files (.+) and (.+) differ|--- (.+)\n\+\+\+ (.+))$/m;

function withoutContents(patch: string, isSecret: (name: string) => boolean): string {
  const found = patch.startsWith("diff --") ? NAMES.exec(patch) : null;
  const names = found?.slice(1).flatMap((name) => name?.replace(/^"?(\w\/)?|"?\t?$/g, "") ?? []);
  if (!found || !names?.some(isSecret)) return patch;
  const lines = patch.slice(found.index + found[0].length).split(/(?=\n)/);
  const after = lines.slice(found[1] ? 0 : linesInHunks(lines));
  return `${patch.slice(0, found.index)}[a secret file; not shown]${after.join("")}`;
}

/** The next command's output can look like more of a hunk, as that of `git status -s` does, so its lines are counted. */
function linesInHunks(lines: readonly string[]): number {
  let left = Infinity;
  const end = lines.findIndex((line) => {
    const [header, before = 1, after = 1] = /^\n@@ -\d+(?:,(\d+))? \+\d+(?:,(\d+))?|^\n@@@/.exec(line) ?? [];
    // A merge's hunk has no such count.
    if (header) left = header.endsWith("@") ? Infinity : Number(before) + Number(after);
    else if (left > 0 && /^\n[-+ ]/.test(line)) left -= line[1] === " " ? 2 : 1;
    else return line[1] !== "\\";
    return false;
  });
  return end < 0 ? lines.length : end;
}
