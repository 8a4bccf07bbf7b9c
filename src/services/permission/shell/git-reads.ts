import { existsSync } from "node:fs";
import { dirname, join } from "node:path";
import { isWithin } from "../../../domain/access";
import { gitFolders, readsStartPrograms } from "../../../host/git-folder";
import { realPath } from "../../../host/paths";
import { splitArguments } from "./options";
import { contentOf, namesOf, type Operand } from "./read-only";
import { locate } from "./words";

const SHOWS_NAMES = /^(status|ls-files|ls-tree|rev-parse|rev-list|describe|shortlog|merge-base|show-ref|check-ignore)$/;
const SHOWS_CONTENT = /^(diff|log|show|blame|grep|cat-file)$/;
const LISTINGS =
  /^(branch( (-[arv]+|--(all|remotes|list|verbose|show-current|merged|no-merged)))*|tag( -l| --list)?|remote( -v)?|stash list|worktree list|reflog( -\d+)?)$/;
const REFUSED =
  "-O -X -f --output --ext-diff --textconv --filters --open-files-in-pager --contents --no-index --untracked --no-exclude-standard --exclude-from --exclude-per-directory --file --ignore-revs-file --show-signature --help";

/** Splits off git's own options, which come before the subcommand. */
export function splitGit(args: readonly string[]): [own: readonly string[], rest: readonly string[]] {
  let index = 0;
  while (args[index]?.startsWith("-")) index += /^(-[cC]|--(git-dir|work-tree|namespace))$/.test(args[index]!) ? 2 : 1;
  return [args.slice(0, index), args.slice(index)];
}

/** What a git command in `folder` reads, if it provably does nothing else. */
export function gitReads(args: readonly string[], folder: string, root: string): readonly Operand[] | undefined {
  const [own, rest] = splitGit(args);
  const [option, target, ...others] = own.filter((arg) => arg !== "--no-pager");
  if (others.length > 0 || (option !== undefined && option !== "-C")) return undefined;
  const here = realPath(locate(target ?? ".", folder) ?? folder);
  const repository = gitFolders(here);
  // An archive brings `.git/config` with it, and a command may have changed that.
  if (inBareRepository(here, root) || (repository && readsStartPrograms(repository))) return undefined;
  if (LISTINGS.test(rest.join(" "))) return namesOf([here]);

  const [subcommand = "", ...tail] = rest;
  const split = splitArguments(tail, subcommand === "blame" ? "" : "-S -G -e --grep --author --since --format");
  if (split.has(REFUSED) || (subcommand === "blame" && split.has("-S"))) return undefined;
  const place = (path: string): string => locate(path, here) ?? path;
  const operands = subcommand === "grep" && !split.has("-e") ? split.operands.slice(1) : split.operands;
  const named = namesOf([here, ...operands.map(place)]);
  if (SHOWS_NAMES.test(subcommand) && !(subcommand === "status" && split.has("-v --verbose"))) return named;
  if (subcommand !== "status" && !SHOWS_CONTENT.test(subcommand)) return undefined;
  if (subcommand === "log" && split.options.every(([name]) => QUIET_LOG.test(name))) return named;
  const blobs = operands.flatMap((operand) => /^[^:]*:(.+)/.exec(operand)?.[1] ?? []).map((path) => join(root, path));
  // What git shows is tracked, and so no secret. A deny rule may cover it all the same.
  return [...named, ...contentOf(blobs), { kind: "read", path: root, among: [] }];
}

const QUIET_LOG =
  /^(-[\dn]|--(oneline|graph|decorate|all|stat|format|pretty|since|author|grep|name-only|name-status))$/;

/** A clone can hold a bare repository, whose configuration names programs for git to run. */
function inBareRepository(folder: string, root: string): boolean {
  if (!isWithin(root, folder) || existsSync(join(folder, ".git"))) return false;
  return existsSync(join(folder, "HEAD")) || (folder !== root && inBareRepository(dirname(folder), root));
}
