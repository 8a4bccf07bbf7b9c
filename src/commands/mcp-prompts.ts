import type { Prompt } from "@modelcontextprotocol/client";
import { Effect } from "effect";
import { wordsOf } from "../domain/argument-words";
import { UserError } from "../domain/errors";
import { oneLine } from "../domain/plain-text";
import { Mcp, settle } from "../services/mcp/mcp";
import type { McpServer } from "../services/mcp/server";
import { type Command, defineCommand } from "./command";

const PROMPT_TIMEOUT_MS = 60_000;

export function promptName(server: string, { name }: Prompt): string {
  return `${server}:${name}`.replace(/[^\p{L}\p{N}_:-]+/gu, "-").toLowerCase();
}

/** The prompts of the servers that are connected. `typed` is a command about to run, whose server is waited for. */
export const promptCommands = Effect.fnUntraced(function* (typed: string) {
  const { servers } = yield* Mcp;
  const isMeant = ({ config }: McpServer): boolean =>
    typed.toLowerCase().startsWith(promptName(config.name, { name: "" }));
  const connected = servers.filter(({ status }) => status().state === "connected");
  yield* Effect.timeoutOption(settle(connected.map(({ offer }) => offer)), 100);
  yield* settle(servers.filter(isMeant).map(({ offer }) => offer));
  return servers.flatMap((server) => server.status().offer.prompts.map((prompt) => promptCommand(server, prompt)));
});

function promptCommand(server: McpServer, prompt: Prompt): Command {
  const name = promptName(server.config.name, prompt);
  const wanted = prompt.arguments ?? [];
  const usage = wanted.map((it) => (it.required ? it.name : `[${it.name}]`)).join(" ");
  return defineCommand({
    name,
    usage,
    summary: oneLine(prompt.description ?? `A prompt of ${server.config.name}`, 80),
    run: Effect.fnUntraced(function* (line) {
      const words = wordsOf(line);
      // The last argument takes the rest of the line.
      const values = wanted.map((_, at) => (at === wanted.length - 1 ? words.slice(at).join(" ") : words[at]));
      if (wanted.some(({ required }, at) => required && !values[at])) {
        return yield* new UserError({ message: `Usage: /${name} ${usage}. Put an argument with spaces in quotes.` });
      }
      const given = Object.fromEntries(wanted.flatMap((it, at) => (values[at] ? [[it.name, values[at]]] : [])));
      const { messages } = yield* Effect.mapError(
        server.request((client, options) =>
          client.getPrompt({ name: prompt.name, arguments: given }, { ...options, timeout: PROMPT_TIMEOUT_MS }),
        ),
        ({ message }) => new UserError({ message }),
      );
      const { contentOf } = yield* Effect.promise(() => import("../services/mcp/content"));
      const { text, images } = yield* contentOf(messages.map(({ content }) => content));
      return { send: { type: "user", text: `/${name} ${line}`.trim(), attached: text, images } };
    }),
  });
}
