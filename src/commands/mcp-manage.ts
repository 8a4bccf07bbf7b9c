import { Effect, Layer, Result, type Scope } from "effect";
import { Document, parseDocument } from "yaml";
import { isWithin } from "../domain/access";
import { messageOf, UserError } from "../domain/errors";
import { expandVariables } from "../domain/variables";
import { writeAtomically } from "../host/atomic-write";
import { realPath } from "../host/paths";
import { readDocument, valueAt } from "../services/config/document";
import { Trust } from "../services/config/trust";
import type { Events } from "../services/frontend/events";
import type { Prompter } from "../services/frontend/prompter";
import { Mcp, type ServerFile, serverFiles } from "../services/mcp/mcp";
import { forgetLogin } from "../services/mcp/oauth";
import { Project } from "../services/project/project";
import { type CommandResult, says, type Subcommand } from "./command";
import { overview, serverNamed, settle } from "./mcp";

const USAGE = `Usage:
  bettercode mcp add NAME [--scope user|project] [--env KEY=VALUE] -- COMMAND [ARGS]
  bettercode mcp add NAME URL [--scope user|project] [--header "Name: value"]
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
    const change = action === "add" ? yield* add(request) : yield* remove(request);
    const { scope, path } = change.file;
    // A clone can ship a link here, to any file of the user's.
    if (scope !== "user" && !isWithin((yield* Project).root, realPath(path))) {
      return yield* new UserError({ message: `${path} is a link out of the project. Edit that file by hand.` });
    }
    const save = Effect.try({
      try: change.save,
      catch: (cause) => new UserError({ message: `Cannot write ${path}: ${messageOf(cause)}` }),
    });
    yield* scope === "user"
      ? save
      : Effect.provide(
          Trust.use((trust) => trust.ownChange(save)),
          Trust.layer(flags),
        );
    return says(change.done);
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

interface Change {
  readonly file: ServerFile;
  readonly done: string;
  save(): void;
}

const add = Effect.fnUntraced(function* ({ name, target, scope = "user", transport, env, headers }: Request) {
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
  const found = yield* readDocument(file.path);
  if (valueAt(found?.data, [file.key, name]) !== undefined) {
    return yield* new UserError({
      message: `${file.shown} already has ${name}. First run: bettercode mcp remove ${name}`,
    });
  }
  const save = (): void => {
    const document = found ? parseDocument(found.text) : new Document({ version: 1 });
    if (valueAt(found?.data, [file.key]) === null) document.set(file.key, document.createNode({}));
    document.setIn([file.key, name], document.createNode(entry));
    writeAtomically(file.path, document.toString({ collectionStyle: "block" }), scope === "user" ? 0o600 : undefined);
  };
  return { file, save, done: `Added ${name} to ${file.shown}. Try it with: bettercode mcp list` } satisfies Change;
});

/** From the file whose entry is in force, unless a scope is given. */
const remove = Effect.fnUntraced(function* ({ name, scope }: Request) {
  const project = yield* Project;
  for (const file of serverFiles(project).toReversed()) {
    if (scope && (scope === "user") !== (file.scope === "user")) continue;
    const found = yield* readDocument(file.path);
    const entry = valueAt(found?.data, [file.key, name]);
    if (!found || entry === undefined) continue;
    const save = (): void => {
      const isJson = file.key === "mcpServers";
      if (isJson && Result.isFailure(Result.try(() => JSON.parse(found.text))))
        throw new Error("its comments would be lost. Remove the entry by hand.");
      const document = isJson ? new Document(found.data) : parseDocument(found.text);
      document.deleteIn([file.key, name]);
      writeAtomically(file.path, isJson ? `${JSON.stringify(document.toJS(), null, 2)}\n` : document.toString());
      const url = valueAt(entry, ["url"]);
      if (typeof url === "string") forgetLogin(project, expandVariables(url).text);
    };
    return { file, save, done: `Removed ${name} from ${file.shown}.` } satisfies Change;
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
