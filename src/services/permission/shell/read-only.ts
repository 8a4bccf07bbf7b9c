import type { PathAccess } from "../../../domain/access";
import { type Arguments, splitArguments, type Valued } from "./options";

/** A path as a command's argument gives it. */
export type Operand = Omit<PathAccess, "by">;

interface Reader {
  readonly valued?: Valued;
  /** Options with which it writes, runs a program, follows links or reads files that it does not name. */
  readonly refused?: string;
  /** Nothing when the arguments prove nothing. */
  reads(args: Arguments): readonly Operand[] | undefined;
}

export const contentOf = (paths: readonly string[]): Operand[] => paths.map((path) => ({ kind: "read", path }));
export const namesOf = (paths: readonly string[]): Operand[] =>
  paths.map((path) => ({ kind: "read", path, names: true }));
const orHere = (paths: readonly string[]): readonly string[] => (paths.length > 0 ? paths : ["."]);

const nothing: Reader["reads"] = () => [];
const content: Reader["reads"] = ({ operands }) => contentOf(operands);
const names: Reader["reads"] = ({ operands }) => namesOf(orHere(operands));

const SED_ADDRESS = String.raw`(?:\d+|\+\d+|\$|/(?:[^/\\[\n]|\\.|\[[^\]/[\n]+\])*/)`;
const SED_TEXT = String.raw`(?:(?!\k<mark>)[^\\[\n]|\\.|\[(?:(?!\k<mark>)[^\][\n])+\])*`;
/** Printing, deleting and substituting. Other commands can read, write and run. */
const PLAIN_SED = new RegExp(
  String.raw`^(?:\s*(?:${SED_ADDRESS}(?:,${SED_ADDRESS})?)?!?(?:[pdq=]|s(?<mark>[/|#])${SED_TEXT}\k<mark>${SED_TEXT}\k<mark>[gipI\d]*)(?:;|$))+$`,
);

/** The scripts of a program that takes them from `option` or else from its first operand, and the files after them. */
function scriptsAndFiles(args: Arguments, option: string): [scripts: string[], files: readonly string[]] {
  const given = args.valuesOf(option);
  return given.length > 0 ? [given, args.operands] : [args.operands.slice(0, 1), args.operands.slice(1)];
}

function scripted(option: string, isPlain: (script: string) => boolean): Reader["reads"] {
  return (args) => {
    const [scripts, files] = scriptsAndFiles(args, option);
    return scripts.every((script) => script.length < 1000 && isPlain(script)) ? contentOf(files) : undefined;
  };
}

const searched = (paths: readonly string[], among: readonly string[] | undefined): Operand[] =>
  paths.map((path) => ({ kind: "read", path, among }));

const grep: Reader = {
  valued:
    "-e -m -A -B -C -D --regexp --max-count --after-context --before-context --context --include --exclude --exclude-dir --label --binary-files --devices --group-separator",
  refused: "-f -R -d -S --file --dereference-recursive --directories --exclude-from",
  reads(args) {
    const [, files] = scriptsAndFiles(args, "-e --regexp");
    const included = args.valuesOf("--include");
    const among = included.length > 0 && !args.has("--exclude") ? included : undefined;
    return args.has("-r --recursive") ? searched(orHere(files), among) : contentOf(files);
  },
};

const ripgrep: Reader = {
  valued:
    "-e -m -A -B -C -g -t -T -r -j -M -E -d --regexp --max-count --after-context --before-context --context --glob --iglob --type --type-not --type-add --replace --threads --max-columns --encoding --max-depth --color --colors --sort --sortr --max-filesize --engine",
  refused: "-f -L -z --file --follow --search-zip --pre --hostname-bin --ignore-file",
  reads(args) {
    if (args.options.some(([name]) => name === "--files")) return names(args);
    const [, files] = scriptsAndFiles(args, "-e --regexp");
    const hidden =
      args.has("-. -u --hidden --unrestricted --type-add") ||
      args.valuesOf("-t --type").some((type) => /^(sh|all)$/.test(type));
    // A glob brings back the hidden files that it matches.
    const globs = args.valuesOf("-g --glob --iglob").filter((glob) => !glob.startsWith("!"));
    const among = globs.length > 0 ? globs.map((glob) => glob.split("/").at(-1) || "*") : ["[!.]*"];
    return searched(orHere(files), hidden ? undefined : among);
  },
};

const READERS: Readonly<Record<string, Reader>> = {
  ...each("true false : pwd whoami id uname nproc basename dirname seq sleep tr which type exit wait", {
    reads: nothing,
  }),
  ...each("cat tac rev nl od hexdump cmp comm paste fold expand column", { reads: content }),
  ...each("head tail", { valued: "-n -c --lines --bytes", reads: content }),
  ...each("md5sum sha1sum sha256sum shasum", { refused: "-c --check", reads: names }),
  ...each("realpath readlink df", { reads: names }),
  ...each("grep egrep fgrep", grep),
  ...each("awk gawk", {
    valued: "-F -v",
    reads: (args) =>
      args.options.every(([name]) => name === "-F" || name === "-v")
        ? scripted("", (script) => !/system|getline|ENVIRON|ARG[VC]|SYMTAB|[@\\]\s|[@|]|print[^]*>/.test(script))(args)
        : undefined,
  }),
  rg: ripgrep,
  ls: { refused: "-L --dereference", reads: names },
  tree: { refused: "-o -R -l --fromfile --fromtabfile --gitfile --infofile --hintro --houtro", reads: names },
  du: { refused: "-L -X --dereference --files0-from --exclude-from", reads: names },
  wc: { refused: "--files0-from", reads: names },
  stat: { valued: "-c --format --printf", reads: names },
  file: { refused: "-C -f -m -z -Z --compile --files-from --magic-file --uncompress", reads: names },
  cut: { valued: "-d -f -c -b", reads: content },
  diff: {
    refused: "-r -l -X --recursive --paginate --from-file --to-file --exclude-from",
    reads: content,
  },
  sort: {
    valued: "-k -t -S",
    refused: "-o -T --output --temporary-directory --compress-program --files0-from --random-source",
    reads: content,
  },
  // A second operand would be written to.
  uniq: { valued: "-f -s -w", reads: (args) => (args.operands.length < 2 ? content(args) : undefined) },
  date: {
    valued: "-d --date",
    refused: "-s -f -r --set --file --reference",
    reads: ({ operands }) => (operands.every((operand) => operand.startsWith("+")) ? [] : undefined),
  },
  sed: {
    valued: "-e --expression",
    refused: "-i -I -f -l --in-place --file --line-length",
    reads: scripted("-e --expression", (script) => PLAIN_SED.test(script)),
  },
  jq: {
    refused: "-f -L --from-file --library-path --arg --argjson --slurpfile --rawfile --indent --run-tests",
    reads: scripted("", (script) => !/env|import|include|modulemeta/i.test(script)),
  },
};

function each(programs: string, reader: Reader): Record<string, Reader> {
  return Object.fromEntries(programs.split(" ").map((program) => [program, reader]));
}

/** The folders that `find` starts from. */
export function findStarts(args: readonly string[]): readonly string[] {
  const rest = args.slice(/^-[HLPE]$/.test(args[0] ?? "") ? 1 : 0);
  const end = rest.findIndex((arg) => /^[-(!]/.test(arg));
  return orHere(end < 0 ? rest : rest.slice(0, end));
}

const FIND_DOES_MORE = /^-(delete|exec|ok|fprint|fls|follow|files0|[LDOfsxXd]$|[EHP].|O\d|-$)/;

/** What a command reads, if its arguments prove that it does nothing else. */
export function readsOf(program: string, args: readonly string[]): readonly Operand[] | undefined {
  switch (program) {
    case "echo":
      return [];
    case "printf":
      // `-v` and `%n` set variables.
      return /^-|%[^a-zA-Z]*[hjlLtz]*n/.test(args[0] ?? "") ? undefined : [];
    case "set":
      return /^( [-+][eux]*(o (pipefail|errexit|nounset))?)+$/.test(` ${args.join(" ")}`) ? [] : undefined;
    case "command":
      return /^-[vV]$/.test(args[0] ?? "") ? [] : undefined;
    case "test":
    case "[":
      // `-v` evaluates a subscript, which can hold a command.
      return args.some((arg) => /^-[vR]$/.test(arg)) ? undefined : namesOf(args);
    case "find":
      return args.some((arg) => FIND_DOES_MORE.test(arg)) || /^-[HPE] -[HPE]/.test(args.join(" "))
        ? undefined
        : namesOf(findStarts(args));
    case "node":
    case "python":
    case "python3":
    case "git":
      return args.join(" ") === "--version" ? [] : undefined;
    default:
      return Object.hasOwn(READERS, program) ? readsWith(READERS[program]!, args) : undefined;
  }
}

function readsWith({ valued = "", refused = "", reads }: Reader, args: readonly string[]): ReturnType<typeof reads> {
  const split = splitArguments(args, valued);
  const known = new Set([...valued.split(" "), "--exclude", "--files", "--ignore"]);
  const unsure = split.options.filter(([name]) => !known.has(name)).map(([name]) => name);
  // The start of an option that takes a value would shift the operands.
  const shortened = unsure.some((name) => name.startsWith("--") && [...known].some((whole) => whole.startsWith(name)));
  return shortened || splitArguments(unsure).has(refused) ? undefined : reads(split);
}
