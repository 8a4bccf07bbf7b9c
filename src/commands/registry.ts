import { Effect } from "effect";
import { MainAgent } from "../agent/main-agent";
import { UserError } from "../domain/errors";
import { type Command, type CommandInfo, defineCommand } from "./command";
import { compact, context } from "./context";
import { clear, copy, exportConversation, init } from "./conversation";
import { cost } from "./cost";
import { diff } from "./diff";
import { findCommand, HELP, help } from "./help";
import { hooks } from "./hooks";
import { mcp } from "./mcp";
import { promptCommands } from "./mcp-prompts";
import { memory } from "./memory";
import { act, permissionMode, plan } from "./modes";
import { skill, skillCommands } from "./skill";
import { prove } from "./prove";
import { rewind } from "./rewind";
import { model } from "./model";
import { session } from "./session";
import { status } from "./status";
import { tasks } from "./tasks";
import { team } from "./team";
import { redo, undo } from "./undo";

const statusline = defineCommand({
  name: "statusline",
  aliases: ["sl"],
  summary: "Show or hide the status line",
  run: () => Effect.succeed({ action: { kind: "statusline" } }),
});

const exit = defineCommand({
  name: "exit",
  aliases: ["quit"],
  summary: "Leave BetterCode",
  run: () => Effect.succeed({ action: { kind: "exit" } }),
});

/** In the order of `/help`. */
const BUILT_IN = [
  clear,
  session,
  // Modes and models
  model,
  plan,
  act,
  permissionMode,
  // Context and cost
  context,
  compact,
  cost,
  memory,
  status,
  // Changes
  diff,
  undo,
  redo,
  prove,
  rewind,
  init,
  // Delegation
  tasks,
  team,
  // Extensions
  skill,
  mcp,
  hooks,
  // The terminal
  copy,
  exportConversation,
  statusline,
  exit,
];

export const BUILT_IN_COMMANDS: readonly CommandInfo[] = [HELP, ...BUILT_IN];

type Needs<C> = C extends Command<infer R> ? R : never;

/** Every command but `/help`, as things stand now. A skill or a prompt never takes the name of one of ours. */
const available = Effect.fnUntraced(function* (typed = "") {
  const taken = new Set(BUILT_IN_COMMANDS.flatMap(({ name, aliases = [] }) => [name, ...aliases]));
  const added = [...(yield* skillCommands), ...(yield* promptCommands(typed))].filter(({ name }) => !taken.has(name));
  const commands: readonly Command<Needs<(typeof BUILT_IN)[number]>>[] = [...BUILT_IN, ...added];
  return commands;
});

export const listCommands = Effect.map(available(), (commands): readonly CommandInfo[] => [HELP, ...commands]);

export const runCommand = Effect.fnUntraced(function* (line: string) {
  const [, name = "", args = ""] = /^\/(\S*)\s*(.*)$/s.exec(line.trim()) ?? [];
  const commands = [HELP, ...(yield* available(name))] as const;
  const command = yield* findCommand<(typeof commands)[number]>(commands, name);
  if (!("run" in command)) return yield* help(commands, args);
  if (command.needsIdle && (yield* MainAgent).busy()) {
    return yield* new UserError({ message: `/${command.name} cannot run during a turn. Wait for it, or press Esc.` });
  }
  return yield* command.run(args);
});
