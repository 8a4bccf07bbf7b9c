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
  withhold(output: string): string;
}

/**
 * Keeps tracked secret files out of what a command's git shows. git is told to take them for binary, which also holds
 * through `tail` or `grep`. A project's own attributes can overrule that, so their patches are cut from the output too.
 */
export const secretPatches = Effect.fnUntraced(function* (
  accesses: readonly Access[],
): Effect.fn.Return<Withholding, never, Project | Scope.Scope> {
  const project = yield* Project;
  const secrets = yield* Secrets;
  const isSecret = (name: string): boolean =>
    isSecretFile(name) || secrets.isLinkedSecret(resolve(gitFolders(project.root)?.top ?? project.root, name));
  return {
    env: onlyShowsPatches(accesses) ? yield* secretsAsBinary(project) : undefined,
    withhold: (output) =>
      output
        .split(/(?<=\n)(?=diff --(?:git|cc) )/)
        .map((patch) => withoutContents(patch, isSecret))
        .join(""),
  };
});

/** A patch that may be saved or applied must stay whole. */
function onlyShowsPatches(accesses: readonly Access[]): boolean {
  const first = accesses.findIndex((access) => "tracked" in access && access.by?.readOnly);
  const saves = accesses.some((access) => access.kind === "write" && access.by?.readOnly);
  return first >= 0 && !saves && accesses.slice(first).every((access) => access.kind !== "command" || access.readOnly);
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
  const rest = patch.slice(found.index + found[0].length);
  const end = found[1] ? 0 : rest.search(/\n(?![-+ @\\])|$/);
  return `${patch.slice(0, found.index)}[a secret file; not shown]${rest.slice(end)}`;
}
