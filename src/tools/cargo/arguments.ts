import { Result } from "effect";
import { ToolError } from "../../domain/errors";

export const SUBCOMMANDS = [
  "check",
  "build",
  "test",
  "clippy",
  "fmt",
  "doc",
  "bench",
  "run",
  "clean",
  "update",
] as const;
export type Subcommand = (typeof SUBCOMMANDS)[number];

/**
 * What is not listed is refused. Left out on purpose: `--config` and `-Z`, which name programs to run; `--open`, which
 * starts a browser; and `--manifest-path` and `--target-dir`, which lead to other folders.
 */
const SWITCHES = new Set(
  `--workspace --all --lib --bins --examples --tests --benches --all-targets --doc --all-features --no-default-features
   -r --release -q --quiet -v -vv --verbose --locked --offline --frozen --keep-going --no-run --no-fail-fast --no-deps
   --document-private-items --check --fix --allow-dirty --allow-staged --allow-no-vcs --dry-run --recursive -w
   --ignore-rust-version -h --help`.split(/\s+/),
);
const WITH_VALUE = new Set(
  "-p --package --exclude --bin --example --test --bench -F --features --profile --target -j --jobs --precise".split(
    " ",
  ),
);
/** A target that is a path or a JSON file can name a linker. */
const TARGET = /^\w+(-[\w.]+)*-\w+$/;
const LINT = /^(-[ADFW]|--(allow|deny|forbid|warn)=?)?[\w:][\w:-]*$|^(-[ADFW]|--(allow|deny|forbid|warn))$/;

export function commandLine({ cmd, args }: { readonly cmd: Subcommand; readonly args: readonly string[] }): string {
  return ["cargo", cmd, ...args].join(" ");
}

/** Fails unless the arguments only choose what of the project is built, and what its own programs are given. */
export function checkArguments(cmd: Subcommand, args: readonly string[]): Result.Result<void, ToolError> {
  const split = args.includes("--") ? args.indexOf("--") : args.length;
  const refused = refusedOption(args.slice(0, split)) ?? args.slice(split + 1).find((one) => !mayFollow(cmd, one));
  if (refused === undefined) return Result.void;
  const message = `cargo ${cmd} does not take ${JSON.stringify(refused)} here. Options may choose packages, targets, features and profiles; a program's own arguments go after "--".`;
  return Result.fail(new ToolError({ code: "INVALID_ARGUMENTS", message }));
}

function refusedOption(args: readonly string[]): string | undefined {
  for (let at = 0; at < args.length; at++) {
    const argument = args[at] ?? "";
    if (SWITCHES.has(argument) || !/^[-@+]/.test(argument)) continue;
    const [, name = "", joined] = /^(--[\w-]+|-\w)(?:=?(.+))?$/s.exec(argument) ?? [];
    const value = joined ?? args[++at] ?? "";
    if (!WITH_VALUE.has(name) || /^([-@]|$)/.test(value)) return argument;
    if (name === "--target" && !TARGET.test(value)) return `${name} ${value}`;
  }
  return undefined;
}

/** After `--`, clippy hands arguments to the compiler and fmt to rustfmt, and both have options that reach further. */
function mayFollow(cmd: Subcommand, argument: string): boolean {
  if (cmd === "clippy") return LINT.test(argument);
  if (cmd === "fmt") return argument === "--check";
  return cmd === "run" || cmd === "test" || cmd === "bench";
}
