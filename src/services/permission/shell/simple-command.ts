import type { Access, CommandAccess } from "../../../domain/access";
import { commandPattern } from "../../../domain/command-pattern";
import { isDirectory } from "../guarded-paths";
import { changesOf } from "./changes";
import { gitReads, splitGit } from "./git-reads";
import { dangerOf } from "./hard-denials";
import { type Operand, readsOf } from "./read-only";
import { expand, locate, type Word } from "./words";
import { findClauses, isHarmlessSetting, programOf, scriptOf, unwrap } from "./wrappers";

export interface Surroundings {
  readonly root: string;
  readonly home: string;
  /** Every folder that the shell may be in. One that is not known is `undefined`. */
  readonly folders: readonly (string | undefined)[];
  /** What a script that the command runs touches. */
  nested(script: string): Access[];
}

export interface SimpleCommand {
  /** As written, such as `LANG=C`. */
  readonly settings: readonly string[];
  readonly words: readonly Word[];
  /** A here-document or here-string. Its text is absent when something in it expands. */
  readonly input?: { readonly text: string | undefined };
}

const MAX_WRAPPERS = 16;
const textOf = (words: readonly Word[]): string => words.map(({ text }) => text).join(" ");

/** The words of a command, then those of each command that it wraps. `own` is the one that needs approval. */
export function layersOf({ settings, words }: SimpleCommand): { layers: (readonly Word[])[]; own: number } {
  const layers = [words];
  let own = 0;
  let harmless = settings.every(isHarmlessSetting);
  for (let next; layers.length <= MAX_WRAPPERS && (next = unwrap(layers.at(-1)!));) {
    layers.push(next.inner);
    if ((harmless &&= next.harmless)) own++;
  }
  return { layers, own };
}

/** What one simple command touches, redirections aside. */
export function simpleAccesses(command: SimpleCommand, around: Surroundings): Access[] {
  const { layers, own } = layersOf(command);
  const inner = layers.at(-1)!;
  const [first, ...args] = inner;
  const program = programOf(first);
  const settings = command.settings.filter((setting) => !isHarmlessSetting(setting));
  const direct = own === layers.length - 1 && settings.length === 0 && first?.value === program;
  const script = scriptOf(inner, command.input?.text);
  const views = around.folders.map((folder) => viewFrom(folder, program, args, around.root));
  const spelled = [...settings, ...layers[own]!.map(({ text }) => text)];
  const pattern = commandPattern(spelled);

  const access: CommandAccess = {
    kind: "command",
    text: spelled.join(" "),
    readOnly: direct && (script ? script.harmless && script.text !== undefined : views.every(({ proven }) => proven)),
    spellings: [[...command.settings, ...command.words.map(({ source }) => source)].join(" ")],
    cores: [...layers.map(textOf), coreOf(inner), coreOf(inner, ({ value, text }) => value ?? text)],
    knownStart: script && script.text === undefined ? "" : knownStartOf(layers),
    opaque: first?.value === undefined || layers.length > MAX_WRAPPERS,
    // The words of `python - <<EOF` do not say what it will do.
    pattern: (command.input || script) && !pattern?.endsWith(" *") ? undefined : pattern,
    danger: around.folders.map((folder) => dangerOf(program, args, folder, around.home)).find(Boolean),
  };
  const clauses = program === "find" ? findClauses(args) : [];
  return [
    access,
    ...views.flatMap(({ operands }) => operands.map((operand) => ({ ...operand, by: access }))),
    ...(script?.text === undefined ? [] : around.nested(script.text)),
    ...clauses.flatMap((words) => simpleAccesses({ settings: [], words }, around)),
  ];
}

function coreOf([first, ...args]: readonly Word[], spell = ({ text }: Word): string => text): string {
  const program = programOf(first);
  const spelled = args.map(spell);
  return [program, ...(program === "git" ? splitGit(spelled)[1] : spelled)].join(" ");
}

function knownStartOf(layers: readonly (readonly Word[])[]): string | undefined {
  const inner = layers.at(-1)!;
  const open = inner.findIndex(({ value }) => value === undefined);
  if (open === 0) return "";
  if (open > 0) return `${coreOf(inner.slice(0, open))} `;
  return layers.some(([first]) => programOf(first) === "xargs") ? `${coreOf(inner)} ` : undefined;
}

/** The paths that a command names when it runs in `folder`, and whether it provably does no more than read them. */
function viewFrom(
  folder: string | undefined,
  program: string,
  words: readonly Word[],
  root: string,
): { proven: boolean; operands: Operand[] } {
  // `echo` opens no file, whatever its words are. A variable may hold a secret, though.
  if (program === "echo")
    return { proven: !words.some(({ value, source }) => !value && /\$\{?[A-Za-z_]/.test(source)), operands: [] };
  const expanded = words.map((word) => expand(word, folder));
  const args = expanded.flatMap((values) => values ?? [UNKNOWN]);
  const isFolder = (path: string): boolean => isDirectory(locate(path, folder));
  const reads = (program === "git" && folder ? gitReads(args, folder, root) : undefined) ?? readsOf(program, args);
  const named = reads ?? changesOf(program, args, isFolder);
  const operands = named.flatMap((operand) => {
    const path = operand.path.includes(UNKNOWN) ? undefined : locate(operand.path, folder);
    return path === undefined ? [] : [{ ...operand, path }];
  });
  return {
    // Given folders, `diff` follows the links in them.
    proven:
      reads !== undefined &&
      !(program === "diff" && args.some(isFolder)) &&
      !expanded.includes(undefined) &&
      operands.length === named.length,
    operands: operands.filter(({ path }) => !isStream(path)),
  };
}

/** Stands for an argument that is not known. No real one can hold it. */
const UNKNOWN = "\0";

export function isStream(path: string): boolean {
  return /^([a-z]:)?[/\\]dev[/\\](null|zero|stdin|stdout|stderr|fd[/\\][012])$/i.test(path);
}
