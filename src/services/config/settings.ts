import { Schema } from "effect";
import { PERMISSION_MODES } from "../../domain/flags";
import { PROVIDERS } from "./provider-settings";
import { Count, maybe, Milliseconds, section, setting, table, Text, Texts, type ValueOf } from "./setting-types";

export const THEMES = ["dark", "light", "high-contrast"] as const;

const Flag = Schema.Boolean;

const LANGUAGE_SERVERS = table("byName", {
  command: maybe(Text, "The program to start, in place of the one that is found."),
  args: maybe(Schema.Array(Schema.String), "Its arguments."),
  extensions: maybe(Texts, "The file extensions that it serves, such as `.rb`."),
  options: maybe(Schema.Record(Schema.String, Schema.Unknown), "Its initialization options and settings."),
  enabled: maybe(Flag, "`false` never starts it."),
});

/** Every setting. `bun scripts/reference.ts` documents them, and merge-settings.ts says which need no trust. */
export const SETTINGS = table("one", {
  version: maybe(Schema.Literal(1), "The version of this format."),
  providers: setting(PROVIDERS, [], "Where requests can go."),
  cc_switch: section({
    enabled: maybe(Flag, "Import cc-switch's Claude providers. Left out, they are imported if cc-switch is installed."),
    claude: section({
      name: setting(Text, "cc-switch.claude", "Names the provider that is read from `~/.claude/settings.json`."),
      model: maybe(Text, "The model of an imported provider that names none."),
      thinking: maybe(Flag, "Turns thinking on or off for imported providers."),
      context_window: maybe(Count, "The window of an imported model that has no `[1M]` or `[200K]` mark."),
    }),
  }),
  agent: section({
    permission_mode: setting(Schema.Literals(PERMISSION_MODES), "default", "What happens when no rule matches."),
    confirm_before_write: setting(Flag, true, "`false` lets writes in the project run in `default` mode."),
    max_consecutive_calls: maybe(Count, "The most steps in one turn."),
    max_cost: maybe(Schema.Finite.check(Schema.isGreaterThan(0)), "Stops the run at this cost, in USD."),
    verify: maybe(Text, "A command that must pass before the model is done."),
    auto_check_after_write: setting(Flag, true, "Adds the errors that an edit caused to its result."),
  }),
  provider_stall_ms: setting(Milliseconds, 300_000, "How long a stream may stay silent."),
  session: section({
    continue: setting(Flag, false, "Continues the project's last session."),
  }),
  context: section({
    summary: setting(Flag, true, "`false` compacts without ever asking a model."),
  }),
  memory: section({
    enabled: setting(Flag, true, "`false` neither reads nor saves memories."),
    extract: setting(Flag, true, "`false` makes no background request to extract or tidy memories."),
  }),
  project: section({
    lang: maybe(
      Schema.Literals([
        "rust",
        "go",
        "javascript",
        "js",
        "typescript",
        "ts",
        "python",
        "py",
        "java",
        "c",
        "cpp",
        "c++",
      ]),
      "The primary language, in place of the detected one.",
    ),
  }),
  build: section({
    extra_check_flags: setting(Texts, ["--all-targets"], "Added to `cargo check`."),
  }),
  tools: section({
    minimal: setting(Flag, false, "Declares only `run_command` and the catalog."),
    shell: setting(Flag, true, "`false` removes `run_command` and declares the typed tools."),
    declare: setting(Texts, [], "Tools to move from the catalog into the declared set."),
    enable: setting(Texts, [], "Tools to activate whatever the project's language."),
    disable: setting(Texts, [], "Tools to switch off."),
    enabled: maybe(Texts, "The exact list of active tools."),
    search: section({
      max_results: setting(Count, 200, "The most matches that a search returns."),
      ignore_dirs: setting(
        Texts,
        ["/target", ".git", "node_modules"],
        "Folders that searches skip, in `.gitignore` syntax.",
      ),
    }),
    web_search: section({
      timeout_secs: setting(Count, 15, "The time-out of a web request."),
      proxy: maybe(Text, "A proxy for web requests."),
      url: setting(Text, "https://html.duckduckgo.com/html/", "Where searches go."),
    }),
    diagnostics: section({
      wait_ms: setting(Milliseconds, 3000, "How long an edit waits for a running language server."),
      timeout_ms: setting(Milliseconds, 60_000, "How long `get_diagnostics` and `symbols` wait for one."),
    }),
    cargo: section({
      timeout_ms: setting(Milliseconds, 120_000, "The time-out of `cargo` and `cargo_check`."),
    }),
  }),
  language_servers: setting(LANGUAGE_SERVERS, {}, "Changes or adds a server, by language."),
  security: section({
    max_file_size: setting(Count, 1_048_576, "The most bytes that `write_file` takes."),
    forbidden_write_patterns: setting(Texts, [], "Globs of paths that are never written."),
  }),
  sandbox: section({
    enabled: setting(Flag, true, "Runs commands in the system's sandbox."),
    network: setting(Flag, true, "`false` cuts commands off from the network."),
    writable: setting(Texts, [], "More folders that commands may write to."),
  }),
  agent_models: section({
    haiku: maybe(Text, "The provider of roles that ask for `haiku`."),
    sonnet: maybe(Text, "The provider of roles that ask for `sonnet`."),
    opus: maybe(Text, "The provider of roles that ask for `opus`."),
  }),
  subagents: section({
    foreground_timeout_ms: setting(Milliseconds, 120_000, "When a running task moves to the background."),
    fork_max_iterations: setting(Count, 10, "The most steps of a fork."),
    retained_tasks: setting(Count, 100, "How many tasks `/tasks` keeps."),
    denied_tools: setting(Texts, [], "Tools that no sub-agent may call."),
  }),
  teams: section({
    integration: section({
      validation_commands: setting(Texts, [], "Must pass before merged work reaches your branch."),
      timeout_ms: setting(Milliseconds, 300_000, "The time-out of each of them."),
    }),
  }),
  ui: section({
    theme: setting(Schema.Literals(THEMES), "dark", "The colours."),
  }),
});
export type Settings = ValueOf<typeof SETTINGS>;
