import { type McpOrigin, mcpOrigin, mcpToolName } from "./mcp";

/** Names that models are trained on, and that skills and roles written for other agents use. In lower case. */
const TOOL_ALIASES: ReadonlyMap<string, string> = new Map(
  Object.entries({
    read_file: ["read", "view", "ls", "list_dir"],
    write_file: ["write", "create_file"],
    edit_file: ["edit", "multiedit", "str_replace"],
    search_code: ["grep"],
    find_files: ["glob"],
    run_command: ["bash", "shell"],
    agent: ["task"],
    load_skill: ["skill"],
    web_fetch: ["webfetch"],
    web_search: ["websearch"],
    todo: ["todowrite"],
    ask_user: ["askuserquestion"],
  }).flatMap(([ours, theirs]) => [ours, ...theirs].map((name) => [name, ours] as const)),
);

type Arguments = Readonly<Record<string, unknown>>;

const PATH = { file_path: "path", filePath: "path" };

/** By tool: their name for a parameter, and ours. An empty name drops one that has no effect. */
const PARAMETER_ALIASES: Readonly<Record<string, Readonly<Record<string, string>>>> = {
  read_file: PATH,
  write_file: { ...PATH, file_text: "content", reason: "" },
  edit_file: {
    ...PATH,
    old_string: "old_text",
    new_string: "new_text",
    oldString: "old_text",
    newString: "new_text",
    oldText: "old_text",
    newText: "new_text",
    old_str: "old_text",
    new_str: "new_text",
    replaceAll: "replace_all",
  },
  search_code: { query: "pattern", include: "glob" },
  run_command: { cmd: "command", run_in_background: "background", description: "" },
  agent: { prompt: "task", subagent_type: "role", run_in_background: "background", description: "" },
  load_skill: { skill: "name" },
};

/** Our name for a tool. A name that is no alias comes back as it is. */
export function ourToolName(name: string): string {
  return TOOL_ALIASES.get(name.toLowerCase()) ?? name;
}

/** Claude Code says `mcp__server__tool`, and `mcp__server` or `mcp__server__*` for all of a server's tools. */
function spelledOrigin(name: string): McpOrigin | undefined {
  const [, server, tool = "*"] = /^mcp__(.+?)(?:__(.+))?$/s.exec(name) ?? [];
  return server === undefined ? undefined : { server, tool };
}

/** The tool that a model means by a name that no tool has. */
export function calledTool(name: string, known: readonly string[]): string {
  const spelled = spelledOrigin(name);
  if (!spelled) return ourToolName(name);
  const meant = known.filter((tool) => coversTool(name, tool));
  // A server that is still starting has no known tools.
  return meant.length === 1 ? meant[0]! : mcpToolName(spelled.server, spelled.tool);
}

/** Whether a name in a rule or a list covers this tool, or all that another such name covers. */
export function coversTool(name: string, tool: string): boolean {
  if (!name.startsWith("mcp__")) return fits(name, tool);
  const origin = mcpOrigin(tool) ?? spelledOrigin(tool);
  if (!origin) return false;
  const [written, server] = [name.slice("mcp__".length).toLowerCase(), origin.server.toLowerCase()];
  // Either name may hold `__`, so each one is tried as the end of the server's.
  const ends = [...written.matchAll(/(?=__)/g).map(({ index }) => index), written.length];
  // Claude Code writes `_` for a dot, a space and the like.
  const isPart = (part: string, real: string): boolean =>
    fits(part, real) || fits(part, real.replace(/[^\p{L}\p{N}-]/gu, "_"));
  return ends.some((end) => {
    const [first, second] = [written.slice(0, end), written.slice(end + 2) || "*"];
    // In `mcp__git__hub*`, the star is about the tools of `git`.
    return !/__.*\*$/.test(first) && isPart(first, server) && isPart(second, origin.tool.toLowerCase());
  });
}

/** A final `*` stands for any ending. */
function fits(pattern: string, name: string): boolean {
  return pattern.endsWith("*") ? name.startsWith(pattern.slice(0, -1)) : pattern === name;
}

export function listsTool(list: readonly string[] | undefined, tool: string): boolean {
  return list?.some((name) => coversTool(name, tool)) ?? false;
}

export function ourArguments(tool: string, args: Arguments): Arguments {
  const aliases = Object.hasOwn(PARAMETER_ALIASES, tool) ? PARAMETER_ALIASES[tool] : undefined;
  if (!aliases) return args;
  const renamed = Object.entries(args).flatMap(([key, value]): [string, unknown][] => {
    // Some agents count this in milliseconds and some in seconds, and none means less than a second.
    if (tool === "run_command" && key === "timeout" && typeof value === "number") {
      return [["timeout_s", value >= 1000 ? Math.ceil(value / 1000) : value]];
    }
    const ours = Object.hasOwn(aliases, key) ? aliases[key] : undefined;
    if (ours === "") return [];
    return [[ours === undefined || ours in args ? key : ours, value]];
  });
  return Object.fromEntries(renamed);
}
