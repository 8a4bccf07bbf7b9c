import type { Prompt } from "@modelcontextprotocol/client";
import { Effect } from "effect";
import type { Display } from "../domain/display";
import { UserError } from "../domain/errors";
import { mcpToolName } from "../domain/mcp";
import { oneLine } from "../domain/plain-text";
import { Prompter } from "../services/frontend/prompter";
import { Mcp } from "../services/mcp/mcp";
import type { McpServer } from "../services/mcp/server";
import { wordsOf } from "../services/skills/render";
import { type Command, type CommandResult, defineCommand, says } from "./command";

/** How long `/mcp` waits for servers that are starting, when the user can simply ask again. */
const PATIENCE_MS = 2000;
const PROMPT_TIMEOUT_MS = 60_000;

export const mcp = defineCommand({
  name: "mcp",
  usage: "[SERVER | reconnect SERVER]",
  summary: "Show the MCP servers and their tools, or reconnect one",
  run: Effect.fnUntraced(function* (line) {
    const { servers } = yield* Mcp;
    const [, again, name = ""] = /^(reconnect\b\s*)?(.*)$/s.exec(line) ?? [];
    const chosen = name ? [yield* serverNamed(servers, name)] : servers;
    const isDue = (server: McpServer): boolean => !!again && (name !== "" || server.status().state === "failed");
    const ready = settle(chosen.map((server) => (isDue(server) ? server.reconnect : server.offer)));
    yield* (yield* Prompter).present && !again ? Effect.timeoutOption(ready, PATIENCE_MS) : ready;
    return overview(chosen, name !== "");
  }),
});

export function settle(works: readonly Effect.Effect<unknown, unknown>[]): Effect.Effect<void> {
  return Effect.forEach(works, (work) => Effect.ignore(work), { concurrency: "unbounded", discard: true });
}

export function serverNamed(servers: readonly McpServer[], name: string): Effect.Effect<McpServer, UserError> {
  const server = servers.find(({ config }) => config.name === name);
  const known = servers.map(({ config }) => config.name).join(", ") || "none";
  return server
    ? Effect.succeed(server)
    : Effect.fail(new UserError({ message: `There is no MCP server ${name}. In force: ${known}.` }));
}

export function overview(servers: readonly McpServer[], withTools: boolean): CommandResult {
  const data = servers.map(({ config: { name, source, shown }, status }) => {
    const { state, protocol, lastError, offer } = status();
    const tools = offer.tools.map((tool) => ({
      name: mcpToolName(name, tool.name),
      original: tool.name,
      description: tool.description ?? "",
    }));
    return {
      name,
      source,
      target: shown,
      state,
      protocol,
      lastError,
      tools,
      prompts: offer.prompts.map((it) => promptName(name, it)),
    };
  });
  if (servers.length === 0)
    return { ...says("No MCP servers. Add one with `bettercode mcp add NAME -- COMMAND`."), data };

  const blocks = data.flatMap(({ name, source, target, state, protocol, lastError, tools, prompts }): Display[] => {
    const fields = Object.entries({
      Runs: oneLine(target, 160),
      From: source,
      Protocol: withTools ? protocol : undefined,
      Tools: withTools ? undefined : oneLine(tools.map(({ original }) => original).join(", "), 240),
      Prompts: prompts.map((it) => `/${it}`).join(" "),
      "Last error": lastError,
      Next: state === "failed" ? `/mcp reconnect ${name}` : undefined,
    }).flatMap(([label, value]) => (value ? [[label, value] as const] : []));
    const tone = state === "connected" ? "good" : state === "failed" ? "error" : "dim";
    const rows = tools.map((tool) => [tool.name, oneLine(tool.description, 80)]);
    return [
      { kind: "text", tone, text: `${name}: ${state}${state === "connected" ? `, ${tools.length} tools` : ""}` },
      { kind: "fields", fields },
      ...(withTools && rows.length > 0 ? [{ kind: "table", columns: ["Tool", "What it does"], rows } as const] : []),
    ];
  });
  return { panel: { title: "MCP servers", blocks }, data };
}

function promptName(server: string, { name }: Prompt): string {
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
