import { Effect, Schema } from "effect";
import type { UserError } from "../../domain/errors";
import type { McpAddress } from "../../domain/mcp";
import { expandVariables } from "../../domain/variables";
import { decodeDocument, type Document, readDocument, refuseAt } from "../config/document";
import { Milliseconds, Scalar, Text } from "../config/setting-types";
import type { ServerFile } from "./mcp";
import type { ServerConfig } from "./server";

const optional = Schema.optionalKey;
const Values = Schema.Record(Schema.String, Scalar);
const Transport = Schema.Literals(["stdio", "http", "streamable-http", "sse"]);

const Entry = Schema.Struct({
  transport: optional(Transport),
  type: optional(Transport),
  command: optional(Text),
  args: optional(Schema.Array(Scalar)),
  env: optional(Values),
  cwd: optional(Text),
  url: optional(Text),
  headers: optional(Values),
  oauth: optional(
    Schema.Struct({ clientId: optional(Text), clientSecret: optional(Text), callbackPort: optional(Schema.Int) }),
  ),
  timeout_ms: optional(Schema.Int.check(Schema.isBetween({ minimum: 1000, maximum: 600_000 }))),
  tool_timeout_ms: optional(Milliseconds),
  disabled: optional(Schema.Boolean),
});
type Entry = typeof Entry.Type;

const Entries = optional(Schema.Record(Schema.String, Schema.Unknown));
const OurFile = Schema.Struct({ version: optional(Schema.Literal(1)), servers: Entries });
const SharedFile = Schema.Struct({ mcpServers: Entries });

/** The servers of one file, by name. A bad entry spoils only itself, and a disabled one is there as nothing. */
export const readServers = Effect.fnUntraced(function* (file: ServerFile) {
  const servers = new Map<string, ServerConfig | undefined>();
  const document = yield* readDocument(file.path);
  if (!document) return servers;
  const isOurs = file.key === "servers";
  const unknownKeys = isOurs ? "error" : "ignore";
  const entries = isOurs
    ? (yield* decodeDocument(document, OurFile)).servers
    : (yield* decodeDocument(document, SharedFile, { unknownKeys })).mcpServers;

  for (const name of Object.keys(entries ?? {})) {
    const at = [file.key, name];
    let shown = "";
    const config = yield* Effect.gen(function* () {
      const entry = yield* decodeDocument(document, Entry, { at, unknownKeys });
      if (entry.disabled) return undefined;
      shown = entry.url ?? [entry.command, ...(entry.args ?? [])].join(" ");
      const address = yield* addressOf(entry, document, at);
      return { address, timeoutMs: entry.timeout_ms, toolTimeoutMs: entry.tool_timeout_ms };
    }).pipe(Effect.catch(({ message }) => Effect.succeed({ address: { problem: message } })));
    servers.set(name, config && { ...config, name, source: file.shown, inProject: file.scope !== "user", shown });
  }
  return servers;
});

function addressOf(entry: Entry, document: Document, at: string[]): Effect.Effect<McpAddress, UserError> {
  const refuse = (key: string, problem: string): Effect.Effect<never, UserError> =>
    refuseAt(document, [...at, key], problem);
  const unset: [key: string, variable: string][] = [];
  function expand(key: string, value: typeof Scalar.Type): string {
    const { text, missing } = expandVariables(String(value));
    if (missing[0]) unset.push([key, missing[0]]);
    return text;
  }
  const expandAll = (key: "env" | "headers"): Record<string, string> =>
    Object.fromEntries(Object.entries(entry[key] ?? {}).map(([name, value]) => [name, expand(key, value)]));

  const transport = entry.transport ?? entry.type ?? (entry.url && !entry.command ? "http" : "stdio");
  const { command, args = [], cwd, url, oauth } = entry;
  let address: McpAddress;
  if (transport === "stdio") {
    if (!command) return refuse("command", "Missing. Add the program to run, or a url.");
    address = {
      transport,
      command: expand("command", command),
      args: args.map((arg) => expand("args", arg)),
      env: expandAll("env"),
      cwd: cwd && expand("cwd", cwd),
    };
  } else {
    address = {
      transport: transport === "sse" ? "sse" : "http",
      url: expand("url", url ?? ""),
      headers: expandAll("headers"),
      oauth: oauth && {
        ...oauth,
        clientId: oauth.clientId && expand("oauth", oauth.clientId),
        clientSecret: oauth.clientSecret && expand("oauth", oauth.clientSecret),
      },
    };
  }

  if (unset[0]) return refuse(unset[0][0], `The variable ${unset[0][1]} is not set. Set it, then start again.`);
  if (address.transport === "stdio") return Effect.succeed(address);
  if (!/^https?:$/.test(URL.parse(address.url)?.protocol ?? ""))
    return refuse("url", "Expected an http or https address.");
  // The error of `fetch` would quote the value, which may be a secret.
  const [header] = Object.entries(address.headers).find(([, value]) => /[^\t -~]/.test(value.trim())) ?? [];
  return header ? refuse("headers", `${header} may hold only ASCII text on one line.`) : Effect.succeed(address);
}
