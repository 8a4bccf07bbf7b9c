import { existsSync } from "node:fs";
import { dirname, join } from "node:path";
import { isWithin } from "../../../domain/access";
import { gitFolders } from "../../../host/git-folder";
import { readsStartPrograms } from "../../../host/git-programs";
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
/** With these, git shows a file that it takes for binary. */
const SHOWS_BINARY = "-a --text --binary --batch --batch-command";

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
  const valued = `-S -G -e --grep --author --since --format${subcommand === "log" ? " -L" : ""}`;
  const split = splitArguments(tail, subcommand === "blame" ? "" : valued);
  if (split.has(REFUSED) || (subcommand === "blame" && split.has("-S"))) return undefined;
  // This one goes into the submodules of earlier commits too, whose configuration has not been looked at.
  if (split.valuesOf("--submodule").includes("diff")) return undefined;
  const place = (path: string): string => locate(path, here) ?? path;
  const operands = subcommand === "grep" && !split.has("-e") ? split.operands.slice(1) : split.operands;
  const named = namesOf([here, ...operands.map(place)]);
  if (SHOWS_NAMES.test(subcommand) && !(subcommand === "status" && split.has("-v --verbose"))) return named;
  if (subcommand !== "status" && !SHOWS_CONTENT.test(subcommand)) return undefined;
  if (subcommand === "log" && split.options.every(([name]) => QUIET_LOG.test(name))) return named;
  if (split.has(SHOWS_BINARY)) return undefined;
  // As in `HEAD:path`, `:2:path` and `-L 1,9:path`.
  const blobs = [...operands, ...split.valuesOf("-L")].flatMap((operand) =>
    [/:(.+)/, /.*:(.+)/].flatMap((form) => form.exec(operand)?.[1] ?? []).map((path) => join(root, path)),
  );
  const whole = subcommand === "blame" ? operands.map(place) : [];
  // Other secret files are withheld when the command runs. A deny rule may cover any file.
  return [
    ...named,
    ...contentOf([...new Set(blobs), ...whole]),
    { kind: "read", path: root, among: [], tracked: true },
  ];
}

const QUIET_LOG =
  /^(-[\dn]|--(oneline|graph|decorate|all|stat|format|pretty|since|author|grep|name-only|name-status))$/;

/** A clone can hold a bare repository, whose configuration names programs for git to run. */
function inBareRepository(folder: string, root: string): boolean {
  if (!isWithin(root, folder) || existsSync(join(folder, ".git"))) return false;
  return existsSync(join(folder, "HEAD")) || (folder !== root && inBareRepository(dirname(folder), root));
}
