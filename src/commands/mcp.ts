import { Effect } from "effect";
import type { Display } from "../domain/display";
import { UserError } from "../domain/errors";
import { mcpToolName } from "../domain/mcp";
import { oneLine } from "../domain/plain-text";
import { Prompter } from "../services/frontend/prompter";
import { Mcp, settle } from "../services/mcp/mcp";
import type { McpServer, ServerStatus } from "../services/mcp/server";
import { type CommandResult, defineCommand, says } from "./command";
import { promptName } from "./mcp-prompts";

/** How long `/mcp` waits for servers that are starting, when the user can simply ask again. */
const PATIENCE_MS = 2000;

export const mcp = defineCommand({
  name: "mcp",
  usage: "[reconnect] [SERVER]",
  summary: "Show the MCP servers and their tools, or reconnect one",
  run: Effect.fnUntraced(function* (line) {
    const { servers } = yield* Mcp;
    const [, again, name = ""] = /^(reconnect(?:\s+|$))?(.*)$/s.exec(line) ?? [];
    const chosen = name ? [yield* serverNamed(servers, name)] : servers;
    const isDue = (server: McpServer): boolean => !!again && (name !== "" || server.status().state === "failed");
    const ready = settle(chosen.map((server) => (isDue(server) ? server.reconnect : server.offer)));
    const { present } = yield* Prompter;
    yield* present && !again ? Effect.timeoutOption(ready, PATIENCE_MS) : ready;
    return present && line === "" && servers.length > 0 ? yield* pick(servers) : overview(chosen, name !== "");
  }),
});

/** Picking a server shows its tools, and first starts it again if it has failed. */
const pick = Effect.fnUntraced(function* (servers: readonly McpServer[]) {
  const options = servers.map(({ config: { name }, status }) => {
    const { state, offer } = status();
    const detail = state === "failed" ? "failed; pick it to reconnect" : stateOf(state, offer.tools);
    return { value: name, label: name, detail };
  });
  const chosen = yield* (yield* Prompter).choose({
    title: "MCP servers",
    options: [{ value: "", label: "Show them all" }, ...options],
  });
  const server = servers.find(({ config }) => config.name === chosen);
  if (!server) return chosen === undefined ? {} : overview(servers, false);
  if (server.status().state === "failed") yield* Effect.ignore(server.reconnect);
  return overview([server], true);
});

function stateOf(state: ServerStatus["state"], tools: readonly unknown[]): string {
  return state === "connected" ? `connected, ${tools.length} tools` : state;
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
    // A table would wrap the names, which people copy into rules.
    const text = tools.map((tool) => `${tool.name}\n  ${oneLine(tool.description, 90)}`).join("\n");
    return [
      { kind: "text", tone, text: `${name}: ${stateOf(state, tools)}` },
      { kind: "fields", fields },
      ...(withTools && text ? [{ kind: "text", text } as const] : []),
    ];
  });
  return { panel: { title: "MCP servers", blocks }, data };
}
