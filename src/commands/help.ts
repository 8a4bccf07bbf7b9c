import { Effect } from "effect";
import { SUBCOMMANDS } from "../domain/command-line";
import type { Panel } from "../domain/display";
import { UserError } from "../domain/errors";
import { type CommandInfo, type CommandResult } from "./command";

export const HELP: CommandInfo = {
  name: "help",
  aliases: ["h", "?"],
  usage: "[COMMAND]",
  summary: "List the commands",
};

export const signature = ({ name, usage }: CommandInfo): string => (usage ? `/${name} ${usage}` : `/${name}`);

export function findCommand<C extends CommandInfo>(commands: readonly C[], word: string): Effect.Effect<C, UserError> {
  const name = word.replace(/^\//, "").toLowerCase();
  const found =
    commands.find((one) => one.name.toLowerCase() === name) ?? commands.find((one) => one.aliases?.includes(name));
  if (found) return Effect.succeed(found);
  if (SUBCOMMANDS.some((one) => one.name === name)) {
    return Effect.fail(new UserError({ message: `There is no command /${name}. In a shell, run: bettercode ${name}` }));
  }
  const near = commands.filter((one) => one.name.startsWith(name.slice(0, 2))).slice(0, 5);
  const hint = near.length > 0 ? `Did you mean ${near.map((one) => `/${one.name}`).join(", ")}?` : "/help lists them.";
  return Effect.fail(new UserError({ message: `There is no command /${name}. ${hint}` }));
}

export function help(commands: readonly CommandInfo[], args: string): Effect.Effect<CommandResult, UserError> {
  if (args) return Effect.map(findCommand(commands, args), (command) => ({ panel: describe(command) }));
  const fields = commands.map((command) => [signature(command), command.summary] as const);
  return Effect.succeed({ panel: { title: "Commands", blocks: [{ kind: "fields", fields }] } });
}

function describe(command: CommandInfo): Panel {
  const aliases = command.aliases && `Also: ${command.aliases.map((alias) => `/${alias}`).join(", ")}`;
  const text = [command.summary, command.details, aliases].filter(Boolean).join("\n");
  return { title: signature(command), blocks: [{ kind: "text", text }] };
}
