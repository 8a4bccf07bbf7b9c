import { Context as Services, Effect, Layer, Scope } from "effect";
import type { Attachments } from "./agent/attachments";
import { diagnoseFirst } from "./agent/diagnose-first";
import { evidence } from "./agent/evidence/feature";
import { MainAgent, makeMainAgent } from "./agent/main-agent";
import { currentStatus } from "./agent/status";
import { delegationLayer, subagents } from "./agent/subagents/feature";
import { Roles } from "./agent/subagents/roles";
import { type ChildSetup, Spawner } from "./agent/subagents/spawner";
import { Tasks } from "./agent/subagents/tasks";
import { environmentNote } from "./agent/system-prompt";
import { teamwork } from "./agent/teams/feature";
import { Teams } from "./agent/teams/teams";
import type { CommandInfo, CommandResult } from "./commands/command";
import type { UserEntry } from "./domain/entries/messages";
import type { TurnEndEntry } from "./domain/entries/session";
import type { Draft, Entry } from "./domain/entry";
import type { UserError } from "./domain/errors";
import type { Flags, PermissionMode } from "./domain/flags";
import type { Status } from "./domain/status";
import { liveEntries } from "./domain/transcript";
import { Checkpoints, snapshots } from "./services/checkpoint/checkpoints";
import { Config } from "./services/config/config";
import type { Settings } from "./services/config/settings";
import { Trust } from "./services/config/trust";
import { Context } from "./services/context/context";
import { Backgrounding } from "./services/frontend/backgrounding";
import { loggedEvents } from "./services/frontend/event-log";
import type { Events } from "./services/frontend/events";
import { Prompter } from "./services/frontend/prompter";
import { Hooks, hooks } from "./services/hooks/hooks";
import { instructions } from "./services/instructions/instructions";
import { Launcher } from "./services/launcher/launcher";
import { Lifecycle } from "./services/lifecycle/lifecycle";
import { Mcp } from "./services/mcp/mcp";
import type { ServerConfig } from "./services/mcp/server";
import { Memory, remembering } from "./services/memory/memory";
import { Permission } from "./services/permission/permission";
import { Rulebook } from "./services/permission/rulebook";
import { placesAt, Project } from "./services/project/project";
import { SeenFiles } from "./services/project/seen-files";
import { Provider } from "./services/provider/provider";
import { secretsLayer } from "./services/secrets/secrets";
import { Session, type SessionSource } from "./services/session/session";
import { Skills } from "./services/skills/skills";
import { Outputs } from "./services/tool-registry/outputs";
import { ToolRegistry } from "./services/tool-registry/tool-registry";
import { dialogueTools } from "./tools/dialogue/feature";
import { fileTools } from "./tools/files/feature";
import { autoCheck } from "./tools/lsp/feature";
import { LanguageServers } from "./tools/lsp/language-servers";
import { mcpTools } from "./tools/mcp/feature";
import { projectTools } from "./tools/project-tools";
import { shellTools } from "./tools/shell/feature";
import { skillTools } from "./tools/skills/feature";

/** What a front end brings. */
export interface Frontend {
  readonly flags: Flags;
  /** `one-shot` ends with its turn, so nothing may be left for later. */
  readonly kind: "one-shot" | "dialogue";
  readonly events: Events["Service"];
  readonly prompter: Prompter["Service"];
  /** An editor's own. */
  readonly mcpServers?: readonly ServerConfig[];
}

/** All that a front end can do. */
export interface App {
  readonly project: Project["Service"];
  readonly settings: Settings;
  /** What `@` names in the text that the user typed, to go with their message. */
  attachments(typed: string): Effect.Effect<Attachments>;
  /** The project's files, for completing an `@`. */
  readonly attachable: Effect.Effect<readonly string[]>;
  /** Starts a turn, or steers the running one. Ends when that turn does. */
  send(message: Draft<UserEntry>): Effect.Effect<TurnEndEntry>;
  /** Ends the running turn, and returns the messages that it had not yet sent. */
  readonly interrupt: Effect.Effect<readonly Draft<UserEntry>[]>;
  /** Ctrl+B. False when nothing could be moved to the background. */
  readonly background: Effect.Effect<boolean>;
  /** Runs a line that starts with a slash. */
  command(line: string): Effect.Effect<CommandResult, UserError>;
  readonly commands: Effect.Effect<readonly CommandInfo[]>;
  /** Runs the user's own shell command, shows it as a panel, and adds it to the conversation. */
  shell(command: string): Effect.Effect<void, UserError>;
  setMode(mode: PermissionMode): void;
  status(): Status;
  /** The conversation as it stands, for drawing it again. */
  entries(): readonly Entry[];
}

/** Adds a layer that is built after the earlier ones, and may use them. */
const then =
  <A, E, R>(next: Layer.Layer<A, E, R>) =>
  <A0, E0, R0>(earlier: Layer.Layer<A0, E0, R0>): Layer.Layer<A | A0, E | E0, R0 | Exclude<R, A0>> =>
    Layer.provideMerge(next, earlier);

/** What even a subcommand has. */
const baseLayer = ({ flags, events, prompter }: Frontend) =>
  Project.layer(flags.project).pipe(then(loggedEvents(events)), then(Layer.succeed(Prompter, prompter)));

/** Built once for the run, and shared by all of its agents. */
const sharedLayer = (frontend: Frontend) =>
  baseLayer(frontend).pipe(
    then(Trust.layer(frontend.flags)),
    then(Config.layer(frontend.flags)),
    then(Rulebook.layer),
    then(Checkpoints.layer),
    then(Roles.layer),
    then(Teams.layer),
    then(LanguageServers.layer),
    // Shared by features
    then(Skills.layer),
    then(Hooks.layer),
    then(Mcp.layer(frontend.mcpServers)),
    then(secretsLayer),
  );

/** Built anew for each session and each sub-agent. */
const agentLayer = (source: SessionSource, child?: ChildSetup) =>
  Session.layer(source).pipe(
    then(Lifecycle.layer),
    then(Backgrounding.layer),
    then(Outputs.layer),
    then(Provider.layer(child?.choice)),
    then(child ? Permission.childLayer(child.parent, child) : Permission.layer),
    then(ToolRegistry.layer),
    then(Context.layer),
    then(SeenFiles.layer),
    then(Launcher.layer),
    then(Tasks.layer),
    then(delegationLayer),
    then(Memory.layer),
    // Kept by features for each agent
  );

/** Each adds its tools and joins the lifecycle. The order is that of the declared tools, and of the handlers. */
const features = Effect.fnUntraced(function* (oneShot: boolean) {
  yield* environmentNote;
  // Guidance
  yield* instructions;
  yield* remembering(oneShot);
  // Guards
  yield* hooks;
  yield* snapshots;
  yield* fileTools;
  yield* shellTools;
  // Delegation
  yield* subagents(oneShot);
  yield* teamwork;
  // Extensions
  yield* skillTools;
  yield* mcpTools;
  // Catalog tools
  yield* dialogueTools;
  yield* projectTools;
  yield* autoCheck;
  yield* diagnoseFirst;
  // Evidence
  yield* evidence;
});

const loadUserCommand = Effect.promise(() => import("./tools/shell/user-command"));
const loadAttachments = Effect.promise(() => import("./agent/attachments"));
const loadCommands = Effect.promise(() => import("./commands/registry"));

export const startApp = Effect.fnUntraced(function* (
  frontend: Frontend,
): Effect.fn.Return<App, UserError, Scope.Scope> {
  const spawner: Spawner["Service"] = { open: (source, child) => openAgent(source, child) };
  const shared = Services.add(yield* Layer.build(sharedLayer(frontend)), Spawner, spawner);

  const openAgent = Effect.fnUntraced(function* (source: SessionSource, child?: ChildSetup) {
    const surroundings = shared.pipe(
      Services.add(Scope.Scope, yield* Effect.scope),
      Services.add(Project, child?.root ? placesAt(child.root) : Services.get(shared, Project)),
      Services.add(Prompter, child?.prompts === false ? Prompter.nobody : frontend.prompter),
    );
    const own = yield* Effect.provideContext(Layer.build(Layer.fresh(agentLayer(source, child))), surroundings);
    const services = Services.merge(surroundings, own);
    yield* Effect.provideContext(features(frontend.kind === "one-shot"), services);
    return services;
  });

  const main = yield* Effect.provideContext(makeMainAgent(openAgent), shared);
  const services = () => Services.add(main.services(), MainAgent, main.service);
  type Provided = ReturnType<typeof services> extends Services.Context<infer R> ? R : never;
  const inSession = <A, E>(effect: Effect.Effect<A, E, Provided>): Effect.Effect<A, E> =>
    Effect.suspend(() => Effect.provideContext(effect, services()));

  return {
    project: Services.get(shared, Project),
    settings: Services.get(shared, Config).settings,
    attachments: (typed) =>
      typed.includes("@")
        ? inSession(Effect.flatMap(loadAttachments, ({ attachments }) => attachments(typed)))
        : Effect.succeed({}),
    attachable: inSession(Effect.flatMap(loadAttachments, ({ attachable }) => attachable)),
    send: main.service.send,
    interrupt: main.service.interrupt,
    background: inSession(Backgrounding.use(({ request }) => request)),
    command: (line) => inSession(Effect.flatMap(loadCommands, ({ runCommand }) => runCommand(line))),
    commands: inSession(Effect.flatMap(loadCommands, ({ listCommands }) => listCommands)),
    shell: (command) => inSession(Effect.flatMap(loadUserCommand, ({ userCommand }) => userCommand(command))),
    setMode: (mode) => Services.get(main.services(), Permission).setMode(mode),
    status: () => Effect.runSync(inSession(currentStatus)),
    entries: () => liveEntries(Services.get(main.services(), Session).entries()),
  };
});

export const runSubcommand = Effect.fnUntraced(function* (
  frontend: Frontend,
  name: string,
  words: readonly string[],
): Effect.fn.Return<CommandResult, UserError, Scope.Scope> {
  const { findSubcommand } = yield* Effect.promise(() => import("./commands/subcommands"));
  const subcommand = yield* findSubcommand(name);
  return yield* Effect.provideContext(subcommand.run(words, frontend.flags), yield* Layer.build(baseLayer(frontend)));
});
