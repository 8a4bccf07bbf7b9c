import { Effect } from "effect";
import type * as Lsp from "vscode-languageserver-protocol";
import type { ToolError } from "../../domain/errors";
import { oneLine } from "../../domain/plain-text";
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

/** What the server has sent unasked. It listens from before `initialize`, when the kind of server is not yet known. */
export class Heard {
  readonly pushes = new Map<string, Lsp.PublishDiagnosticsParams & { readonly during: number | undefined }>();
  status: { readonly quiescent?: boolean; readonly health?: string; readonly message?: string } = {};
  readonly checks = { begun: 0, running: new Set<string>(), failure: "" };

  constructor(connection: Connection, documents: Documents) {
    connection.on<Lsp.PublishDiagnosticsParams>("textDocument/publishDiagnostics", (push) => {
      const path = pathOf(push.uri);
      if (path) this.pushes.set(path, { ...push, during: documents.open.get(path)?.version });
    });
    connection.on<Heard["status"]>("experimental/serverStatus", (status) => (this.status = status));
    connection.on<{ token: string; value: { kind: string } }>("$/progress", ({ token, value }) => {
      if (!`${token}`.startsWith("rust-analyzer/flycheck/")) return;
      if (value.kind === "end") this.checks.running.delete(token);
      if (value.kind !== "begin") return;
      this.checks.running.add(token);
      this.checks.begun++;
    });
  }
}

export function collectorFor(
  freshness: Freshness,
  connection: Connection,
  documents: Documents,
  heard: Heard,
): Collector {
  if (freshness === "cargo") return cargoCollector(connection, heard);
  const ask = { pull, tsserver, push }[freshness];
  const answers = new WeakMap<Document, { readonly generation: number; readonly list: readonly Lsp.Diagnostic[] }>();
  const one = Effect.fnUntraced(function* (document: Document, found: Findings) {
    const { generation } = documents;
    const known = answers.get(document);
    const list = known?.generation === generation ? known.list : yield* ask(connection, document, documents, heard);
    answers.set(document, { generation, list });
    found.set(document.path, list);
  });
  return {
    loaded: Effect.void,
    collect: (wanted, found) =>
      Effect.forEach(wanted, (document) => one(document, found), { concurrency: 8, discard: true }),
  };
}

function pull(connection: Connection, { uri }: Document): Effect.Effect<readonly Lsp.Diagnostic[], ToolError> {
  const report = connection.request<Lsp.FullDocumentDiagnosticReport | null>("textDocument/diagnostic", {
    textDocument: { uri },
  });
  return Effect.map(report, (answer) => answer?.items ?? []);
}

const push = Effect.fnUntraced(function* (
  connection: Connection,
  document: Document,
  documents: Documents,
  { pushes }: Heard,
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

/**
 * rust-analyzer's own analysis misses errors, and cargo's come only after a save, for the whole workspace. A version
 * proves nothing here: only the end of a check that began after our save does.
 */
function cargoCollector(connection: Connection, heard: Heard): Collector {
  const { checks, pushes } = heard;
  const isBroken = (): boolean => heard.status.health === "error";
  const idleAfter = Effect.fnUntraced(function* (begun: number) {
    // The end of a check that was cancelled is followed at once by the start of the next.
    for (let seen = -1; seen !== checks.begun;) {
      yield* connection.until(
        () => !!heard.status.quiescent && (isBroken() || (checks.begun > begun && checks.running.size === 0)),
      );
      seen = checks.begun;
      yield* Effect.sleep(80);
    }
    if (isBroken()) return yield* serverError(`${connection.name}: ${oneLine(heard.status.message ?? "", 300)}`);
  });

  return {
    loaded: idleAfter(0),
    collect: Effect.fnUntraced(function* (wanted, found) {
      const linked: Document[] = [];
      for (const document of wanted) {
        if (!(yield* pull(connection, document)).some(({ code }) => code === "unlinked-file")) linked.push(document);
      }
      const [saved] = linked;
      if (!saved) return yield* serverError("no crate includes the file");
      yield* connection.until(() => checks.running.size === 0);
      const { begun } = checks;
      connection.notify("textDocument/didSave", { textDocument: { uri: saved.uri } });
      yield* idleAfter(begun);
      for (const { path } of linked) found.set(path, []);
      for (const [path, { diagnostics }] of pushes)
        found.set(
          path,
          diagnostics.filter(({ source }) => source !== "rust-analyzer"),
        );
    }),
  };
}
