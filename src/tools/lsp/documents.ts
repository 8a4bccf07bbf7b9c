import { extname, join } from "node:path";
import { fileURLToPath, pathToFileURL } from "node:url";
import { Effect } from "effect";
import { realPath } from "../../host/paths";
import { stampOf } from "../../host/quiet-reads";
import { listFiles, type Walk } from "../../host/ripgrep";
import { readText } from "../../host/text-file";
import { languageOf } from "../../services/project/languages";
import type { Connection } from "./connection";
import type { ServerSpec } from "./servers";

export interface Document {
  readonly path: string;
  readonly uri: string;
  text: string;
  version: number;
  /** Of the workspace, when this version was sent. */
  generation: number;
}

const KEPT_OPEN = 30;
const [CREATED, CHANGED, DELETED] = [1, 2, 3];
const LANGUAGE_IDS: Readonly<Record<string, string>> = {
  ".tsx": "typescriptreact",
  ".jsx": "javascriptreact",
  ".c": "c",
};

export const uriOf = (path: string): string => pathToFileURL(path).href;

/** Servers spell a URI in their own way, so files are known by real path. Nothing for what is no file. */
export function pathOf(uri: string): string | undefined {
  try {
    return realPath(fileURLToPath(uri));
  } catch {
    return undefined;
  }
}

/** ripgrep's arguments for the files with these endings. */
export function withEndings(endings: readonly string[]): string[] {
  return [...endings.map((ending) => `--type-add=served:*${ending}`), "--type=served"];
}

/** What a server has been told of the workspace's files. */
export class Documents {
  readonly open = new Map<string, Document>();
  /** Rises with every change that the server is told of. What it said under a lower one may be stale. */
  generation = 0;
  private stamps: Map<string, string> | undefined;
  /** One count for all files, so that a version never repeats when a file is opened again. */
  private versions = 0;

  constructor(
    private readonly connection: Connection,
    private readonly spec: ServerSpec,
    readonly walk: Walk,
  ) {}

  private readonly look = Effect.fnUntraced({ self: this }, function* () {
    const listing = listFiles(this.walk, withEndings([...this.spec.extensions, ...this.spec.markers]));
    const paths = (yield* Effect.orElseSucceed(listing, () => [])).map((name) => join(this.walk.cwd, name));
    return new Map(paths.map((path) => [path, stampOf(path)]));
  });

  /** Tells, whenever it is run, whether the workspace's files are still as the latest `rescan` found them. */
  stillHolds(): Effect.Effect<boolean> {
    const { stamps } = this;
    return Effect.map(this.look(), (now) => Bun.deepEquals(now, stamps));
  }

  /** Tells the server of files that commands or the user have changed. Most servers do not watch for themselves. */
  readonly rescan = Effect.fnUntraced({ self: this }, function* () {
    const now = yield* this.look();
    const before = this.stamps ?? now;
    this.stamps = now;
    const changed = [...new Set([...before.keys(), ...now.keys()])].filter(
      (path) => before.get(path) !== now.get(path),
    );
    if (changed.length === 0) return;
    const typeOf = (path: string): number => (!before.has(path) ? CREATED : now.has(path) ? CHANGED : DELETED);
    const changes = changed.map((path) => ({ uri: uriOf(path), type: typeOf(path) }));
    this.connection.notify("workspace/didChangeWatchedFiles", { changes });
    if (changed.some((path) => !this.open.has(path))) this.generation++;
  });

  /** Opens `paths`, and brings all open files to what is on disk, or in `overlay`. Gives those of `paths` that exist. */
  readonly show = Effect.fnUntraced(
    { self: this },
    function* (paths: readonly string[], overlay?: ReadonlyMap<string, string>) {
      const others = [...this.open.keys()].filter((path) => !paths.includes(path));
      for (const path of others.splice(0, Math.max(0, others.length - KEPT_OPEN))) this.close(path);
      // Changes come before openings, so that a file is opened into the workspace as it now is.
      const isChange = (path: string): boolean => this.open.has(path) || !!overlay?.has(path);
      for (const path of [...others, ...paths].sort((a, b) => +isChange(b) - +isChange(a))) {
        const text = overlay?.get(path) ?? (yield* Effect.orElseSucceed(readText(path), () => undefined))?.text;
        const document = this.open.get(path);
        if (text === document?.text) continue;
        if (isChange(path)) this.generation++;
        if (text === undefined) this.close(path);
        else if (document) this.send(document, text);
        else this.start(path, text);
      }
      return paths.flatMap((path) => this.open.get(path) ?? []);
    },
  );

  /** A new version. With the same text, that makes the server look again at a file whose imports have changed. */
  send(document: Document, text: string): void {
    // Both are clangd's. Without them it may answer from headers as they were, or not at all.
    const insisting = { wantDiagnostics: true, forceRebuild: text === document.text };
    Object.assign(document, { text, version: ++this.versions, generation: this.generation });
    const textDocument = { uri: document.uri, version: document.version };
    this.connection.notify("textDocument/didChange", {
      textDocument,
      contentChanges: [{ text }],
      ...(this.spec.id === "cpp" && insisting),
    });
  }

  private start(path: string, text: string): void {
    const [uri, version] = [uriOf(path), ++this.versions];
    this.open.set(path, { path, uri, text, version, generation: this.generation });
    const languageId = LANGUAGE_IDS[extname(path)] ?? languageOf(path) ?? this.spec.id;
    this.connection.notify("textDocument/didOpen", { textDocument: { uri, languageId, version, text } });
  }

  private close(path: string): void {
    this.open.delete(path);
    this.connection.notify("textDocument/didClose", { textDocument: { uri: uriOf(path) } });
  }
}
