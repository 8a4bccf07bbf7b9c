import { basename } from "node:path";
import { Effect, Semaphore } from "effect";
import type * as Lsp from "vscode-languageserver-protocol";
import type { Diagnostic } from "../../domain/diagnostics";
import type { Walk } from "../../host/ripgrep";
import { Launcher } from "../../services/launcher/launcher";
import { Connection } from "./connection";
import { Documents, uriOf } from "./documents";
import { type Collector, collectorFor, listenForPushes } from "./freshness";
import { rustCollector } from "./rust-analyzer";
import { serverError } from "./server-error";
import type { Program, ServerSpec } from "./servers";

/** A language server that has loaded its workspace. */
export interface Server {
  readonly spec: ServerSpec;
  readonly connection: Connection;
  readonly documents: Documents;
  readonly collector: Collector;
  /** Each check covers the whole workspace, as it is on disk. */
  readonly checksAll: boolean;
  /** With `checksAll`, the errors that the latest `get_diagnostics` found. */
  lastErrors?: readonly Diagnostic[];
  /** Runs one use at a time, with the server told of all that has changed on disk. */
  use<A, E, R>(work: Effect.Effect<A, E, R>): Effect.Effect<A, E, R>;
}

const SHUTDOWN_MS = 100;

const CAPABILITIES: Lsp.ClientCapabilities = {
  workspace: { configuration: true, workspaceFolders: true },
  window: { workDoneProgress: true },
  textDocument: {
    synchronization: { didSave: true },
    publishDiagnostics: { versionSupport: true, relatedInformation: true },
    diagnostic: {},
    hover: { contentFormat: ["plaintext"] },
    documentSymbol: { hierarchicalDocumentSymbolSupport: true },
  },
  experimental: { serverStatusNotification: true },
};

/** It runs in the sandbox, since a server runs the project's build scripts, macros and plug-ins. */
export const startServer = Effect.fnUntraced(function* (spec: ServerSpec, program: Program, walk: Walk) {
  const { argv, options = {} } = program;
  const launched = (yield* Launcher).serve({ argv, cwd: walk.cwd });
  const child = yield* Effect.mapError(launched, ({ message }) => serverError(message));
  const workspaceFolders = [{ uri: uriOf(walk.cwd), name: basename(walk.cwd) }];

  // Every request gets an answer, or the server may wait for ever.
  const connection = new Connection(basename(argv[0] ?? ""), child, (method, params) => {
    if (method === "workspace/workspaceFolders") return workspaceFolders;
    if (method !== "workspace/configuration") return null;
    return (params as Lsp.ConfigurationParams).items.map(({ section }) => sectionOf(options, section) ?? options);
  });
  yield* Effect.addFinalizer(() => Effect.sync(() => connection.end()));
  yield* Effect.forkScoped(Effect.map(child.exited, (code) => connection.end(code)));
  const documents = new Documents(connection, spec, walk);
  const pushes = listenForPushes(connection, documents);
  yield* documents.rescan();

  const { capabilities, serverInfo } = yield* connection.request<Lsp.InitializeResult>("initialize", {
    // In a sandbox it could not see our process, and would take us for dead.
    processId: null,
    rootUri: uriOf(walk.cwd),
    workspaceFolders,
    capabilities: CAPABILITIES,
    initializationOptions: options,
  } satisfies Lsp.InitializeParams);
  const checksAll = serverInfo?.name === "rust-analyzer";
  const freshness = program.freshness ?? (capabilities.diagnosticProvider ? "pull" : "push");
  const collector = checksAll
    ? yield* rustCollector(connection, pushes, walk.cwd)
    : collectorFor(freshness, connection, documents, pushes);
  connection.notify("initialized", {});
  const shutDown = Effect.map(connection.request("shutdown"), () => connection.notify("exit"));
  yield* Effect.addFinalizer(() => Effect.ignore(Effect.timeout(Effect.interruptible(shutDown), SHUTDOWN_MS)));

  yield* collector.loaded;
  const turn = Semaphore.makeUnsafe(1);
  const server: Server = {
    spec,
    connection,
    documents,
    collector,
    checksAll,
    use: (work) => turn.withPermit(Effect.andThen(documents.rescan(), work)),
  };
  return server;
});

function sectionOf(options: unknown, section = ""): unknown {
  return section
    .split(".")
    .reduce((value, key) => (value instanceof Object ? Reflect.get(value, key) : undefined), options);
}
