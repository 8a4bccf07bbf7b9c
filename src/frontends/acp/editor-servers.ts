import type { McpServer } from "@agentclientprotocol/sdk";
import type { ServerConfig } from "../../services/mcp/server";

export function editorServer(server: McpServer): ServerConfig {
  const byName = (pairs: readonly { name: string; value: string }[]): Record<string, string> =>
    Object.fromEntries(pairs.map(({ name, value }) => [name, value]));
  const common = { name: server.name, source: "the editor" };
  if ("command" in server) {
    const { command, args, env } = server;
    return { ...common, shown: command, address: { transport: "stdio", command, args, env: byName(env) } };
  }
  if (!("url" in server)) return { ...common, shown: "", address: { problem: "its transport is not supported." } };
  const { type, url, headers } = server;
  return {
    ...common,
    shown: URL.parse(url)?.origin ?? "",
    address: { transport: type, url, headers: byName(headers) },
  };
}
