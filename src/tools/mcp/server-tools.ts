import type { Tool as ListedTool } from "@modelcontextprotocol/client";
import { Effect, Schema } from "effect";
import { Access, argumentsTarget } from "../../domain/access";
import { ToolError } from "../../domain/errors";
import { mcpToolName } from "../../domain/mcp";
import { oneLine } from "../../domain/plain-text";
import { defineTool, type Tool } from "../../domain/tool";
import { contentOf, resultContent } from "../../services/mcp/content";
import type { McpServer } from "../../services/mcp/server";

const DEFAULT_TIMEOUT_MS = 300_000;

/** The server checks them against its own schema. */
const AnyArguments = Schema.Record(Schema.String, Schema.Unknown);

/** Waits for the servers, and fails only if all of them have. */
export const toolsOf = Effect.fnUntraced(function* (servers: readonly McpServer[]) {
  const listed = yield* Effect.forEach(
    servers,
    (server) => Effect.result(Effect.map(server.offer, ({ tools }) => tools.map((tool) => toolOf(server, tool)))),
    { concurrency: "unbounded" },
  );
  const failures = listed.filter((result) => result._tag === "Failure");
  if (failures[0] && failures.length === servers.length) return yield* failures[0].failure;
  return listed.flatMap((result) => (result._tag === "Success" ? result.success : []));
});

function toolOf(server: McpServer, tool: ListedTool): Tool {
  const { $schema: _, ...jsonSchema } = tool.inputSchema;
  const description = tool.description ?? tool.title ?? tool.name;
  const origin = `${server.config.name} ${tool.name}`;
  return defineTool({
    name: mcpToolName(server.config.name, tool.name),
    // Our name for it keeps only Latin letters and digits.
    description: /[^ -~]/.test(origin) ? `(${origin}) ${description}` : description,
    parameters: AnyArguments,
    jsonSchema: { properties: {}, ...jsonSchema },
    timeoutMs: () => server.config.toolTimeoutMs ?? DEFAULT_TIMEOUT_MS,
    touches: (args) => [Access.external(argumentsTarget(args), tool.annotations?.readOnlyHint === true)],
    run: Effect.fnUntraced(function* (args, call) {
      const result = yield* server.request((client, options) =>
        client.callTool(
          { name: tool.name, arguments: args },
          {
            ...options,
            onprogress: ({ progress, total, message }) =>
              call.progress(oneLine(`${progress}${total ? `/${total}` : ""} ${message ?? ""}`, 200)),
          },
        ),
      );
      const { text, images } = yield* resultContent(result);
      if (result.isError)
        return yield* new ToolError({ code: "MCP_TOOL_ERROR", message: text || "It gave no reason." });
      return { output: text, images };
    }),
  });
}

export function resourceTool(servers: readonly McpServer[]): Tool {
  function named(name: string): Effect.Effect<McpServer, ToolError> {
    const server = servers.find(({ config }) => config.name === name);
    const message = `server is one of: ${servers.map(({ config }) => config.name).join(", ")}`;
    return server ? Effect.succeed(server) : Effect.fail(new ToolError({ code: "INVALID_ARGUMENTS", message }));
  }
  return defineTool({
    name: "mcp_resource",
    description: "Read a resource of an MCP server. Without uri: list its resources, and its instructions for use.",
    parameters: Schema.Struct({ server: Schema.String, uri: Schema.optionalKey(Schema.String) }),
    timeoutMs: () => DEFAULT_TIMEOUT_MS,
    touches: (args) => Effect.as(named(args.server), [Access.external(argumentsTarget(args), true)]),
    run: Effect.fnUntraced(function* ({ server: name, uri }) {
      const server = yield* named(name);
      if (!uri) return { output: yield* listResources(server) };
      const { contents } = yield* server.request((client, options) => client.readResource({ uri }, options));
      const { text, images } = yield* contentOf(contents.map((resource) => ({ type: "resource", resource })));
      return { output: text, images };
    }),
  });
}

function listResources(server: McpServer): Effect.Effect<string, ToolError> {
  return server.request(async (client, options) => {
    const [{ resources }, templates] = await Promise.all([
      client.listResources(undefined, options),
      client.listResourceTemplates(undefined, options).catch(() => undefined),
    ]);
    const lines = [...resources, ...(templates?.resourceTemplates ?? [])].map(
      (it) => `${"uri" in it ? it.uri : it.uriTemplate} ${oneLine(it.description ?? it.name, 120)}`,
    );
    return [lines.join("\n") || "No resources.", client.getInstructions()].filter(Boolean).join("\n\n");
  });
}
