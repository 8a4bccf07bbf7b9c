import { version } from "../package.json";
import { helpText, parseCommandLine } from "./domain/command-line";
import { END_ARGUMENT, REGEX_ARGUMENT, runScript, SCRIPT_ARGUMENT } from "./host/self";
import { CONFINE_ARGUMENT } from "./host/sandbox/policy";

/** Everything else is loaded by `import()`, so that a run pays only for the front end that it uses. */
async function main(argv: readonly string[]): Promise<number> {
  if (argv[0] === CONFINE_ARGUMENT) return (await import("./host/sandbox/confine")).confine(argv.slice(1));
  if (argv[0] === REGEX_ARGUMENT) return (await import("./host/regex-process")).answerRegex();
  if (argv[0] === END_ARGUMENT) return (await import("./host/process-tree")).endOrphans(argv.slice(1));
  const parsed = parseCommandLine(argv);
  if ("error" in parsed) {
    console.warn(parsed.error);
    return 2;
  }
  const { flags, subcommand, words } = parsed;
  if (flags.version || flags.help) {
    await console.write(flags.help ? helpText() : `bettercode ${version}\n`);
    return 0;
  }
  if (subcommand === "acp") return (await import("./frontends/acp/run")).serveEditor(flags);
  if (!subcommand && words.length === 0 && flags.output !== "json" && process.stdin.isTTY && process.stdout.isTTY) {
    return (await import("./frontends/tui/run")).runInteractive(flags);
  }
  return (await import("./frontends/headless/run")).runOneShot(flags, words, subcommand);
}

const argv = process.argv.slice(2);
if (argv[0] === SCRIPT_ARGUMENT && argv[1]) await runScript(argv[1]);
else process.exit(await main(argv));
