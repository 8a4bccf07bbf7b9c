import { Effect, Layer, type Scope } from "effect";
import { UserError } from "../domain/errors";
import type { Flags } from "../domain/flags";
import { Trust } from "../services/config/trust";
import type { Events } from "../services/frontend/events";
import type { Prompter } from "../services/frontend/prompter";
import { addServer, removeServer } from "../services/mcp/edit-servers";
import { Mcp, serverFiles, settle } from "../services/mcp/mcp";
import { Project } from "../services/project/project";
import { type CommandResult, says, type Subcommand } from "./command";
import { overview, serverNamed } from "./mcp";

const USAGE = `Usage:
  bettercode mcp add NAME [--scope user|project] [--env KEY=VALUE] -- COMMAND [ARGS]
  bettercode mcp add NAME URL [--scope user|project] [--header "Name: value"] [--transport sse]
  bettercode mcp list
  bettercode mcp remove NAME [--scope user|project]
  bettercode mcp login NAME`;

const misuse = (problem: string): UserError => new UserError({ message: `${problem}\n${USAGE}` });

export const manageMcp: Subcommand<Project | Events | Prompter | Scope.Scope> = {
  run: Effect.fnUntraced(function* ([action = "list", ...words], flags) {
    const request = yield* parse(words);
    const withServers = Effect.provide(Layer.provideMerge(Mcp.layer([], { eager: false }), Trust.layer(flags)));
    if (action === "list") return yield* withServers(list);
    if (!["add", "remove", "login"].includes(action)) return yield* misuse(`There is no mcp ${action}.`);
    if (!request.name) return yield* misuse("Name the server.");
    if (action === "login") return yield* withServers(login(request.name));
    return action === "add" ? yield* add(request, flags) : yield* remove(request, flags);
  }),
};

interface Request {
  readonly name: string;
  /** A URL, or a command line. */
  readonly target: readonly string[];
  readonly scope?: string;
  readonly transport?: string;
  readonly env: Record<string, string>;
  readonly headers: Record<string, string>;
}

/** Once the server's command has begun, every word is its own. */
const parse = Effect.fnUntraced(function* (words: readonly string[]): Effect.fn.Return<Request, UserError> {
  const rest = [...words];
  const plain: string[] = [];
  const options: { scope?: string; transport?: string } = {};
  const [env, headers]: [Request["env"], Request["headers"]] = [{}, {}];
  for (let word = rest.shift(); word !== undefined; word = rest.shift()) {
    if (!word.startsWith("-") || word === "--") {
      if (word !== "--") plain.push(word);
      if (word === "--" || (plain.length === 2 && !isUrl(word))) plain.push(...rest.splice(0));
      continue;
    }
    const [, option = "", attached] = /^([^=]*)(?:=(.*))?$/s.exec(word) ?? [];
    const value = attached ?? rest.shift() ?? "";
    const [, variable, content] = /^(\w+)=(.*)$/s.exec(value) ?? [];
    const [, header, text] = /^([\w-]+):\s*(.*)$/.exec(value) ?? [];
    if (/^(--env|-e)$/.test(option) && variable) env[variable] = content ?? "";
    else if (/^(--header|-H)$/.test(option) && header) headers[header] = text ?? "";
    else if (/^(--scope|-s)$/.test(option) && /^(user|project)$/.test(value)) options.scope = value;
    else if (/^(--transport|-t)$/.test(option) && /^(stdio|http|sse)$/.test(value)) options.transport = value;
    else return yield* misuse(`${option} is not an option here, or its value is not of the right form.`);
  }
  return { name: plain[0] ?? "", target: plain.slice(1), ...options, env, headers };
});

const isUrl = (word: string): boolean => /^https?:\/\//i.test(word);

const add = Effect.fnUntraced(function* (
  { name, target, scope = "user", transport, env, headers }: Request,
  flags: Flags,
) {
  const [first, ...args] = target;
  if (!first) return yield* misuse("Give the server's command or URL.");
  const [hasEnv, hasHeaders] = [Object.keys(env).length > 0, Object.keys(headers).length > 0];
  if (
    isUrl(first) ? hasEnv || args.length > 0 || transport === "stdio" : hasHeaders || (transport ?? "stdio") !== "stdio"
  ) {
    return yield* misuse("A command takes --env and arguments, and a URL takes --header.");
  }
  const entry = isUrl(first)
    ? { transport: transport ?? "http", url: first, ...(hasHeaders && { headers }) }
    : { transport: "stdio", command: first, ...(args.length > 0 && { args }), ...(hasEnv && { env }) };

  const file = serverFiles(yield* Project).find((it) => it.scope === scope);
  if (!file) return yield* misuse("There is no such scope.");
  yield* addServer(file, name, entry, flags);
  return says(`Added ${name} to ${file.shown}. Try it with: bettercode mcp list`);
});

/** From the file whose entry is in force, unless a scope is given. */
const remove = Effect.fnUntraced(function* ({ name, scope }: Request, flags: Flags) {
  for (const file of serverFiles(yield* Project).toReversed()) {
    if (scope && (scope === "user") !== (file.scope === "user")) continue;
    if (yield* removeServer(file, name, flags)) return says(`Removed ${name} from ${file.shown}.`);
  }
  return yield* new UserError({ message: `No file has an MCP server ${name}. See: bettercode mcp list` });
});

const list = Effect.gen(function* () {
  const { servers } = yield* Mcp;
  yield* settle(servers.map(({ offer }) => offer));
  return overview(servers, false);
});

const login = Effect.fnUntraced(function* (name: string) {
  const server = yield* serverNamed((yield* Mcp).servers, name);
  const { address } = server.config;
  if ("problem" in address) return yield* new UserError({ message: address.problem });
  if (address.transport === "stdio") {
    return yield* new UserError({
      message: `${name} is a program, and only a URL takes a login. Give it a key in its env.`,
    });
  }
  const { logIn } = yield* Effect.promise(() => import("../services/mcp/login"));
  return yield* Effect.match(logIn(address), {
    onSuccess: () => says(`Logged in to ${name}. In a running session: /mcp reconnect ${name}`),
    onFailure: ({ message }): CommandResult => ({ ...says(message), failed: true }),
  });
});
