import { type Flags, PERMISSION_MODES } from "./flags";

export interface Option {
  readonly key: keyof Flags;
  readonly short?: string;
  /** What its value is called. A switch has none, and `[ID]` may be left out. */
  readonly value?:
    "DIR" | "FILE" | "NAME" | "ID" | "[ID]" | "LEVEL" | "KEY" | "MODE" | "RULE" | "FORMAT" | "USD" | "N" | "COMMAND";
  readonly choices?: readonly string[];
  readonly summary: string;
}

export const OPTIONS: readonly Option[] = [
  {
    key: "project",
    short: "p",
    value: "DIR",
    summary: "The project root, in place of the git top level",
  },
  {
    key: "config",
    value: "FILE",
    summary: "One more configuration file, which is trusted",
  },
  { key: "provider", value: "NAME", summary: "The provider to use" },
  { key: "model", value: "ID", summary: "A model id, or a tier such as flash" },
  {
    key: "effort",
    value: "LEVEL",
    summary: "The reasoning effort, such as low or high",
  },
  {
    key: "apiKey",
    value: "KEY",
    summary: "The key of the provider that the run starts with",
  },
  { key: "local", summary: "Use a model server on this machine" },
  {
    key: "permissionMode",
    value: "MODE",
    choices: PERMISSION_MODES,
    summary: "When no rule matches",
  },
  {
    key: "allow",
    value: "RULE",
    summary: "Allow for this run, such as run_command(npm test *)",
  },
  { key: "deny", value: "RULE", summary: "Deny for this run" },
  { key: "plan", summary: "Start in Plan Mode, which changes nothing" },
  { key: "noShell", summary: "Typed tools in place of run_command" },
  { key: "noSandbox", summary: "Run commands outside the sandbox" },
  { key: "trust", summary: "Trust the project for this run" },
  {
    key: "continue",
    short: "c",
    summary: "Continue the last session of the project",
  },
  {
    key: "resume",
    short: "r",
    value: "[ID]",
    summary: "Resume a session, or pick one",
  },
  {
    key: "output",
    value: "FORMAT",
    choices: ["text", "json"],
    summary: "What a one-shot run prints",
  },
  { key: "maxCost", value: "USD", summary: "Stop at this cost" },
  { key: "maxSteps", value: "N", summary: "Stop a turn after this many steps" },
  {
    key: "verify",
    value: "COMMAND",
    summary: "Must pass before the task counts as done",
  },
  { key: "minimal", summary: "Declare only run_command and the catalog" },
  { key: "version", short: "v", summary: "Print the version" },
  { key: "help", short: "h", summary: "Print this help" },
];

export const SUBCOMMANDS = [
  {
    name: "trust",
    words: ["show", "revoke"],
    summary: "Let the settings of this project take effect",
  },
  {
    name: "undo",
    words: ["force", "keep"],
    summary: "Take back the last turn that changed files",
  },
  {
    name: "doctor",
    words: ["--probe"],
    summary: "Check the set-up, and say how to fix it",
  },
  {
    name: "mcp",
    words: ["add", "list", "remove", "login"],
    summary: "Manage MCP servers",
  },
  {
    name: "acp",
    words: [],
    summary: "Serve an editor over the Agent Client Protocol",
  },
  {
    name: "completions",
    words: ["bash", "zsh", "fish"],
    summary: "Print a completion script",
  },
] as const;
export type Subcommand = (typeof SUBCOMMANDS)[number]["name"];

export interface CommandLine {
  readonly flags: Flags;
  readonly subcommand?: Subcommand;
  /** The task, a slash command, or what follows the subcommand. Commands keep the options that are not ours. */
  readonly words: readonly string[];
}

export interface UsageError {
  readonly error: string;
}

export function longName(option: Option): string {
  return `--${option.key.replace(/[A-Z]/g, (letter) => `-${letter.toLowerCase()}`)}`;
}

export function parseCommandLine(argv: readonly string[]): CommandLine | UsageError {
  const flags: Partial<Record<keyof Flags, unknown>> = {};
  const words: string[] = [];
  const rest = [...argv];
  let subcommand: Subcommand | undefined;
  for (let word = rest.shift(); word !== undefined; word = rest.shift()) {
    // A server's own command line follows `mcp add`, and its options may be spelled like ours.
    if (subcommand && (word === "--" || (subcommand === "mcp" && words[0] === "add"))) {
      words.push(word, ...rest.splice(0));
      continue;
    }
    if (word === "--") {
      words.push(...rest.splice(0));
      continue;
    }
    const [, name, attached] = /^(--?[a-z][\w-]*)(?:=(.*))?$/is.exec(word) ?? [];
    const option = OPTIONS.find((it) => name === longName(it) || (it.short && name === `-${it.short}`));
    if (option) {
      const parsed = valueOf(option, attached, rest);
      if ("error" in parsed) return usage(`${name} ${parsed.error}.`);
      const earlier = (flags[option.key] ?? []) as unknown[];
      flags[option.key] = option.value === "RULE" ? [...earlier, parsed.value] : parsed.value;
    } else if (name && !subcommand && !words[0]?.startsWith("/")) {
      return usage(`There is no option ${name}. If it is part of the task, put the task in quotes or after --.`);
    } else {
      const named = subcommand || words.length > 0 ? undefined : SUBCOMMANDS.find((it) => it.name === word);
      if (named) subcommand = named.name;
      else words.push(word);
    }
  }
  if (flags.continue && flags.resume !== undefined) return usage("Give either --continue or --resume.");
  if (flags.local && flags.provider) return usage("Give either --local or --provider.");
  return { flags: flags as Flags, subcommand, words };
}

function usage(problem: string): UsageError {
  return { error: `${problem} See bettercode --help.` };
}

/** Takes the option's value from the front of `rest`, unless one was attached with `=`. */
function valueOf(option: Option, attached: string | undefined, rest: string[]): { value: unknown } | UsageError {
  if (!option.value) return attached === undefined ? { value: true } : { error: "takes no value" };
  const next = rest[0] ?? "";
  if (option.value === "[ID]") return { value: attached ?? (/^\w[\w-]*$/.test(next) ? rest.shift() : "") };
  const text = attached ?? (/^--?[a-z]/.test(next) ? "" : rest.shift());
  if (!text)
    return {
      error: `needs a value: ${option.choices?.join(", ") ?? option.value}`,
    };
  if (option.choices) {
    const value = text.toLowerCase();
    return option.choices.includes(value) ? { value } : { error: `takes one of ${option.choices.join(", ")}` };
  }
  if (option.value !== "N" && option.value !== "USD") return { value: text };
  const [form, example] = option.value === "N" ? [/^\d{1,9}$/, "a whole number"] : [/^\d{0,9}\.?\d{1,9}$/, "a number"];
  return form.test(text) && Number(text) > 0 ? { value: Number(text) } : { error: `takes ${example} above 0` };
}

export function helpText(): string {
  const row = (left: string, right: string): string => `  ${left.padEnd(28)}${right}`;
  return [
    "BetterCode, a coding agent for the terminal",
    "",
    "Usage",
    row("bettercode", "Open the interactive terminal"),
    row('bettercode "task"', "Do one task; piped input is added to it"),
    row("bettercode -", "Read the task from standard input"),
    row("bettercode /status", "Run a slash command and exit"),
    ...SUBCOMMANDS.map(({ name, summary }) => row(`bettercode ${name}`, summary)),
    "",
    "Options",
    ...OPTIONS.map((option) =>
      row(
        `${option.short ? `-${option.short},` : "   "} ${longName(option)} ${option.value ?? ""}`,
        option.choices ? `${option.summary}: ${option.choices.join(", ")}` : option.summary,
      ),
    ),
    "",
    "Exit status: 0 done, 1 failed, 2 bad usage or configuration, 130 interrupted",
    "",
  ].join("\n");
}
