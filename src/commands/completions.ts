import { Effect } from "effect";
import { longName, type Option, OPTIONS, SUBCOMMANDS } from "../domain/command-line";
import { UserError } from "../domain/errors";
import { says, type Subcommand } from "./command";

const spellings = (option: Option): string[] => [longName(option), ...(option.short ? [`-${option.short}`] : [])];
const quoted = (text: string): string => `'${text.replaceAll("'", "'\\''")}'`;
const needsValue = ({ value }: Option): boolean => value !== undefined && value !== "[ID]";

function bash(): string {
  const offer = (words: readonly string[]): string => `-W ${quoted(words.join(" "))}`;
  const values = ({ choices = [], value }: Option): string =>
    value === "DIR" ? "-d" : value === "FILE" ? "-f" : offer(choices);
  const cases = [
    ...OPTIONS.filter(needsValue).map((option) => [spellings(option).join("|"), values(option)]),
    ...SUBCOMMANDS.map(({ name, words }) => [name, offer(words)]),
    ["*", offer([...SUBCOMMANDS.map(({ name }) => name), ...OPTIONS.map(longName)])],
  ];
  return [
    "_bettercode() {",
    "  local how line",
    '  case "$3" in',
    ...cases.map(([pattern, how]) => `    ${pattern}) how=(${how}) ;;`),
    "  esac",
    "  COMPREPLY=()",
    '  while IFS= read -r line; do COMPREPLY+=("$line"); done < <(compgen "${how[@]}" -- "$2")',
    "}",
    "complete -o filenames -F _bettercode bettercode",
  ].join("\n");
}

function zsh(): string {
  const values = ({ choices, value }: Option): string =>
    `:${value}:${value === "DIR" ? "_files -/" : value === "FILE" ? "_files" : choices ? `(${choices.join(" ")})` : " "}`;
  const options = OPTIONS.flatMap((option) =>
    spellings(option).map(
      (name) =>
        `${option.value === "RULE" ? "*" : ""}${name}[${option.summary}]${needsValue(option) ? values(option) : ""}`,
    ),
  );
  const commands = SUBCOMMANDS.map(({ name, summary }) => `${name}\\:"${summary}"`);
  return [
    "#compdef bettercode",
    "_bettercode() {",
    "  local context state state_descr line",
    "  typeset -A opt_args",
    `  _arguments ${[...options, `1:command:((${commands.join(" ")}))`, "*::word:->word"].map(quoted).join(" \\\n    ")}`,
    '  case "$state:$line[1]" in',
    ...SUBCOMMANDS.map(({ name, words }) => `    word:${name}) compadd -- ${words.join(" ")} ;;`),
    "  esac",
    "}",
    'if [ "$funcstack[1]" = _bettercode ]; then _bettercode "$@"; else compdef _bettercode bettercode; fi',
  ].join("\n");
}

function fish(): string {
  const values = ({ choices = [], value }: Option): string =>
    value === "FILE" ? " -rF" : ` -xa ${quoted(value === "DIR" ? "(__fish_complete_directories)" : choices.join(" "))}`;
  return [
    "-f",
    ...OPTIONS.map(
      (option) =>
        `-l ${longName(option).slice(2)}${option.short ? ` -s ${option.short}` : ""} -d ${quoted(option.summary)}${needsValue(option) ? values(option) : ""}`,
    ),
    ...SUBCOMMANDS.flatMap(({ name, words, summary }) => [
      `-n __fish_use_subcommand -a ${name} -d ${quoted(summary)}`,
      `-n '__fish_seen_subcommand_from ${name}' -a ${quoted(words.join(" "))}`,
    ]),
  ]
    .map((line) => `complete -c bettercode ${line}`)
    .join("\n");
}

const SCRIPTS = new Map(Object.entries({ bash, zsh, fish }));

export const completions: Subcommand = {
  run(words) {
    const script = SCRIPTS.get(words.join(" "));
    return script
      ? Effect.succeed(says(script()))
      : Effect.fail(new UserError({ message: "Usage: bettercode completions bash|zsh|fish" }));
  },
};
