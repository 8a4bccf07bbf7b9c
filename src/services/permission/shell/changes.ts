import { basename, join } from "node:path";
import { splitArguments } from "./options";
import { contentOf, findStarts, namesOf, type Operand } from "./read-only";

const writes = (paths: readonly string[]): Operand[] => paths.map((path) => ({ kind: "write", path }));
const FIND_FILTER = /^-(i?name|i?path|i?regex|newer|[amc](time|min)|size|empty)$/;

/**
 * The paths that a well-known command changes, for deny rules and warnings. It proves nothing: the command may change
 * more. `isFolder` answers for a path as written.
 */
export function changesOf(program: string, args: readonly string[], isFolder: (path: string) => boolean): Operand[] {
  switch (program) {
    case "rm":
    case "unlink":
    case "shred":
    case "tee":
      return writes(splitArguments(args).operands);
    case "touch":
    case "truncate":
    case "mkdir":
      return writes(splitArguments(args, "-s -m -r -d -t").operands.filter((path) => !isFolder(path)));
    case "cp":
    case "mv":
    case "ln": {
      const split = splitArguments(args, "-t -S --target-directory --suffix");
      const sources = [...split.operands];
      const target = split.valuesOf("-t --target-directory")[0] ?? sources.pop();
      if (target === undefined) return [];
      const made = isFolder(target) ? sources.map((source) => join(target, basename(source))) : [target];
      const taken = { cp: contentOf, mv: writes, ln: namesOf }[program](sources);
      return [...taken, ...writes(made.filter((path) => !isFolder(path)))];
    }
    case "sed": {
      const split = splitArguments(args, "-e -f --expression --file");
      const files = split.operands.slice(split.has("-e -f --expression --file") ? 0 : 1);
      return split.has("-i --in-place") ? writes(files.filter(Boolean)) : contentOf(files);
    }
    case "dd":
      return args.flatMap((arg) => (arg.startsWith("of=") ? writes([arg.slice(3)]) : []));
    case "find": {
      if (!args.some((arg, index) => arg === "-delete" || (arg === "rm" && args[index - 1]?.startsWith("-exec")))) {
        return [];
      }
      const starts = findStarts(args);
      if (/-i?name \.git( |$)(?!-prune)/.test(args.join(" "))) return writes(starts.map((path) => join(path, ".git")));
      return args.some((arg) => FIND_FILTER.test(arg)) ? [] : writes(starts);
    }
    default:
      return [];
  }
}
