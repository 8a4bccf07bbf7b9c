/** How to reach one MCP server. */
export type McpAddress =
  | {
      readonly transport: "stdio";
      readonly command: string;
      readonly args: readonly string[];
      readonly env: Readonly<Record<string, string>>;
      readonly cwd?: string;
    }
  | {
      readonly transport: "http" | "sse";
      readonly url: string;
      readonly headers: Readonly<Record<string, string>>;
      /** For an authorization server that registers no clients by itself. */
      readonly oauth?: { readonly clientId?: string; readonly clientSecret?: string; readonly callbackPort?: number };
    };

const PREFIX_LENGTH = 55;

function slug(name: string): string {
  return (
    name
      .toLowerCase()
      .replace(/[^a-z0-9]+/g, "_")
      .replace(/^_|_$/g, "") || "x"
  );
}

/** What the names of a server's tools start with. Those of another server may start so too. */
export function mcpPrefix(server: string): string {
  return `mcp_${slug(server)}_`.slice(0, PREFIX_LENGTH);
}

export interface McpOrigin {
  readonly server: string;
  readonly tool: string;
}

const origins = new Map<string, McpOrigin>();

/** Valid for every provider, at most 64 characters, and distinct for each server and tool. */
export function mcpToolName(server: string, tool: string): string {
  const readable = (mcpPrefix(server) + slug(tool)).slice(0, PREFIX_LENGTH).replace(/_$/, "");
  const name = `${readable}_${Bun.CryptoHasher.hash("sha256", `${server}\0${tool}`, "hex").slice(0, 8)}`;
  origins.set(name, { server, tool });
  return name;
}

/** The reverse of `mcpToolName`. It is remembered, since a name does not show whether it is of `git` or of `git-hub`. */
export function mcpOrigin(name: string): McpOrigin | undefined {
  return origins.get(name);
}
