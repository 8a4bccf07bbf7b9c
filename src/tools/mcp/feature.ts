import { Effect } from "effect";
import { mcpPrefix, mcpToolName } from "../../domain/mcp";
import type { Offer } from "../../services/mcp/link";
import { Mcp } from "../../services/mcp/mcp";
import type { McpServer } from "../../services/mcp/server";
import { ToolRegistry } from "../../services/tool-registry/tool-registry";

/** Puts each server in the catalog as one pattern, which is known before it connects and never changes. */
export const mcpTools = Effect.gen(function* () {
  const { servers } = yield* Mcp;
  if (servers.length === 0) return;
  const registry = yield* ToolRegistry;
  const code = Effect.promise(() => import("./server-tools"));

  // A name does not show whether it is a tool of `git` or of `git-hub`, so such servers are looked up together.
  const prefixes = servers.map(({ config }) => mcpPrefix(config.name)).sort();
  const groups = Map.groupBy(
    servers,
    ({ config }) => prefixes.find((it) => mcpPrefix(config.name).startsWith(it)) ?? "",
  );
  for (const [prefix, group] of groups) {
    const listing = group.flatMap(patternOf).join(", ");
    yield* registry.add({
      names: () => group.flatMap(namesOf),
      listing: () => listing,
      mayHold: (tool) => tool.startsWith(prefix),
      load: Effect.flatMap(code, ({ toolsOf }) => toolsOf(group)),
    });
  }
  yield* registry.add({
    names: () => ["mcp_resource"],
    load: Effect.map(code, ({ resourceTool }) => [resourceTool(servers)]),
  });
});

function patternOf({ config: { name, address } }: McpServer): string[] {
  return "problem" in address ? [] : [`${mcpPrefix(name)}*${/[^ -~]/.test(name) ? ` (${name})` : ""}`];
}

const names = new WeakMap<Offer, string[]>();

function namesOf({ config, status }: McpServer): string[] {
  const { offer } = status();
  return names.getOrInsertComputed(offer, () => offer.tools.map((tool) => mcpToolName(config.name, tool.name)));
}
