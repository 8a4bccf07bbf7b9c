import { Effect } from "effect";
import type * as Lsp from "vscode-languageserver-protocol";
import type { ToolError } from "../../domain/errors";

import type { Connection } from "./connection";
import { type Document, type Documents, pathOf } from "./documents";
import { serverError } from "./server-error";
import type { Freshness } from "./servers";

/** By real path. A file that is absent is unknown. */
export type Findings = Map<string, readonly Lsp.Diagnostic[]>;

/** Gets diagnostics that are sure to be those of the workspace as the server was last shown it. */
export interface Collector {
  /** Ends when the server has loaded the workspace. */
  readonly loaded: Effect.Effect<void, ToolError>;
  /** Fills `found` as answers come, so that those which came in time can be used. */
  collect(documents: readonly Document[], found: Findings): Effect.Effect<void, ToolError>;
}

/** A push with no version counts once the server has said no more about the file for this long. */
const QUIET_MS = 300;

/** The latest push for each file, by real path. `during` is the version that the file had when it came. */
export type Pushes = Map<string, Lsp.PublishDiagnosticsParams & { readonly during: number | undefined }>;

export function listenForPushes(connection: Connection, documents: Documents): Pushes {
  const pushes: Pushes = new Map();
  connection.on<Lsp.PublishDiagnosticsParams>("textDocument/publishDiagnostics", (push) => {
    const path = pathOf(push.uri);
    if (path) pushes.set(path, { ...push, during: documents.open.get(path)?.version });
  });
  return pushes;
}

/** For a server that answers about one file at a time. */
export function collectorFor(
  freshness: Freshness,
  connection: Connection,
  documents: Documents,
  pushes: Pushes,
): Collector {
  const ask = { pull, tsserver, push }[freshness];
  const answers = new WeakMap<Document, { readonly generation: number; readonly list: readonly Lsp.Diagnostic[] }>();
  const one = Effect.fnUntraced(function* (document: Document, found: Findings) {
    const { generation } = documents;
    const known = answers.get(document);
    const list = known?.generation === generation ? known.list : yield* ask(connection, document, documents, pushes);
    answers.set(document, { generation, list });
    found.set(document.path, list);
  });
  return {
    loaded: Effect.void,
    collect: (wanted, found) =>
      Effect.forEach(wanted, (document) => one(document, found), { concurrency: 8, discard: true }),
  };
}

export function pull(connection: Connection, { uri }: Document): Effect.Effect<readonly Lsp.Diagnostic[], ToolError> {
  const report = connection.request<Lsp.FullDocumentDiagnosticReport | null>("textDocument/diagnostic", {
    textDocument: { uri },
  });
  return Effect.map(report, (answer) => answer?.items ?? []);
}

const push = Effect.fnUntraced(function* (
  connection: Connection,
  document: Document,
  documents: Documents,
  pushes: Pushes,
) {
  if (document.generation < documents.generation) documents.send(document, document.text);
  const latest = () => pushes.get(document.path);
  yield* connection.until(() => (latest()?.version ?? latest()?.during) === document.version);
  for (let seen; latest()?.version == null && seen !== latest();) {
    seen = latest();
    yield* Effect.sleep(QUIET_MS);
  }
  return latest()?.diagnostics ?? [];
});

interface TsserverAnswer {
  readonly body?: readonly { start: { line: number; offset: number }; text: string; code: number; category: string }[];
}

/** typescript-language-server pushes no version, and nothing while a file stays clean, so we ask the compiler behind it. */
const tsserver = Effect.fnUntraced(function* (connection: Connection, { uri }: Document) {
  const list: Lsp.Diagnostic[] = [];
  for (const kind of ["syntacticDiagnosticsSync", "semanticDiagnosticsSync"]) {
    const command = { command: "typescript.tsserverRequest", arguments: [kind, { file: uri }] };
    const answer = yield* connection.request<TsserverAnswer | null>("workspace/executeCommand", command);
    if (!answer?.body) return yield* serverError(`${connection.name} gave no diagnostics`);
    for (const { start, text, code, category } of answer.body) {
      const at = { line: start.line - 1, character: start.offset - 1 };
      list.push({ range: { start: at, end: at }, message: text, code, severity: category === "error" ? 1 : 2 });
    }
  }
  return list;
});
