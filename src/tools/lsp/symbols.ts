import { Effect } from "effect";
import type * as Lsp from "vscode-languageserver-protocol";
import { isWithin } from "../../domain/access";
import { ToolError } from "../../domain/errors";
import { oneLine } from "../../domain/plain-text";
import { readText } from "../../host/text-file";
import { Config } from "../../services/config/config";
import { Permission } from "../../services/permission/permission";
import { Project } from "../../services/project/project";
import { filesMatching } from "./diagnose";
import { type Document, pathOf } from "./documents";
import { declarationsIn, isNamed, outlineText, positionOf, wordsOf } from "./outline";
import { withServer } from "./pool";
import type { Server } from "./server";
import { sourcesAt } from "./sources";
import type { SymbolArguments } from "./tools";

interface Place {
  readonly path: string | undefined;
  readonly position: Lsp.Position;
}

/** The most files that are opened in search of a name. */
const MAX_FILES = 60;
const START: Lsp.Position = { line: 0, character: 0 };
const invalid = (message: string, output?: string): ToolError =>
  new ToolError({ code: "INVALID_ARGUMENTS", message, output });

export const lookUpSymbol = Effect.fnUntraced(function* (args: SymbolArguments) {
  const sources = yield* sourcesAt(args.path);
  const isFile = sources[0]?.paths[0] === (yield* Project).resolve(args.path ?? ".");
  if (!isFile && (args.action === "outline" || args.line))
    return yield* invalid("outline and line need the path of a file.");
  if (args.action !== "outline" && wordsOf(args.name ?? "").length === 0)
    return yield* invalid(`${args.action} needs a name.`);

  let failure: ToolError | undefined;
  for (const { workspace, paths } of sources) {
    const answer = yield* Effect.result(withServer(workspace, (server) => server.use(answerFrom(server, paths, args))));
    if (answer._tag === "Failure") failure ??= answer.failure;
    else if (answer.success) return { output: answer.success };
  }
  return yield* failure ??
    invalid(`${args.name} is not in ${args.path ?? "the project"}${args.line ? ` on line ${args.line}` : ""}.`);
});

/** Nothing when the name is not in these files. */
const answerFrom = Effect.fnUntraced(function* (server: Server, paths: readonly string[], args: SymbolArguments) {
  const { action, name = "", line } = args;
  if (action === "outline") {
    const [document] = yield* server.documents.show(paths);
    return document && outlineText(yield* declarationsIn(server, document));
  }

  const words = wordsOf(name);
  const naming = yield* filesMatching(server, ["--fixed-strings", "--word-regexp", `--regexp=${words.at(-1)}`]);
  const wanted = new Set(paths);
  const searched = paths.length === 1 ? paths : naming.filter((path) => wanted.has(path));
  const opened = [...new Set([...searched, ...naming])].slice(0, MAX_FILES);
  const shown = yield* server.documents.show(opened);
  const documents = shown.filter(({ path }) => wanted.has(path));
  const found = yield* locate(server, documents, words, line);
  const [first] = found;
  if (!first) return undefined;

  const ask = <A>(method: string, { document, position }: (typeof found)[number]) =>
    server.connection.request<A | null>(`textDocument/${method}`, {
      textDocument: { uri: document.uri },
      position,
      context: { includeDeclaration: true },
    });
  type Locations = Lsp.Location | Lsp.Location[];
  const placesOf = (answer: Locations | null): Place[] =>
    [answer ?? []].flat().map(({ uri, range }) => ({ path: pathOf(uri), position: range.start }));

  const definitions = (yield* Effect.forEach(found, (one) => ask<Locations>("definition", one))).map(placesOf);
  const own = found.map(({ document, position }) => ({ path: document.path, position }));
  if (action === "definition") return (yield* listPlaces(definitions.flat())) || "No definition found.";

  // A prototype and its function, or an import and what it brings in, are one symbol.
  const keyOf = ({ path, position }: Place): string => `${path}:${position.line}`;
  const linked = own.map((place, at) => [place, ...(definitions[at] ?? [])].map(keyOf));
  if (linked.some((keys) => !keys.some((key) => linked[0]?.includes(key)))) {
    return yield* invalid(`Several symbols are named ${name}. Give the path and line of one.`, yield* listPlaces(own));
  }
  if (action === "references") {
    // Such a server may even take a header for another language than its users, so each file is asked for itself.
    const uses = server.spec.knowsOnlyOpenFiles ? shown.flatMap((one) => useIn(one, words, START)) : [];
    const references: Place[] = [];
    for (const use of [first, ...uses]) {
      const defined = use === first ? own : placesOf(yield* ask<Locations>("definition", use));
      if (defined.some((place) => linked.flat().includes(keyOf(place))))
        references.push(...placesOf(yield* ask<Locations>("references", use)));
    }
    const listed =
      (yield* listPlaces([...new Map(references.map((place) => [keyOf(place), place])).values()])) || "No references.";
    const isPartial = server.spec.knowsOnlyOpenFiles && naming.length > MAX_FILES;
    return isPartial ? `${listed}\n[from ${MAX_FILES} of the ${naming.length} files with that word]` : listed;
  }
  const contents = [(yield* ask<Lsp.Hover>("hover", first))?.contents ?? []].flat();
  return (
    contents
      .map((part) => (typeof part === "string" ? part : part.value))
      .join("\n")
      .trim() || "Nothing is known of it."
  );
});

/** The name's first use from a position on, if there is one. */
function useIn(document: Document, words: readonly string[], from: Lsp.Position) {
  const position = positionOf(document.text, words.at(-1) ?? "", from);
  return position ? [{ document, position }] : [];
}

/** Where the name is declared, or else where it is first used. */
const locate = Effect.fnUntraced(function* (
  server: Server,
  documents: readonly Document[],
  words: readonly string[],
  line?: number,
) {
  if (line)
    return documents
      .flatMap((one) => useIn(one, words, { line: line - 1, character: 0 }))
      .filter(({ position }) => position.line === line - 1);
  const declared = yield* Effect.forEach(documents, (document) =>
    Effect.map(declarationsIn(server, document), (all) =>
      all.filter((one) => isNamed(one, words)).flatMap(({ nameFrom }) => useIn(document, words, nameFrom)),
    ),
  );
  const found = declared.flat();
  return found.length > 0 ? found : documents.flatMap((one) => useIn(one, words, START)).slice(0, 1);
});

/** As a search lists its matches. Text is quoted only from files of the project that may be shown. */
const listPlaces = Effect.fnUntraced(function* (places: readonly Place[]) {
  const project = yield* Project;
  const permission = yield* Permission;
  const limit = (yield* Config).settings.tools.search.max_results;
  const visible = places.filter(({ path }) => path && (!isWithin(project.root, path) || permission.mayReveal(path)));
  const byFile = [...Map.groupBy(visible.slice(0, limit), ({ path }) => path ?? "")].sort(([a], [b]) =>
    a < b ? -1 : 1,
  );
  const lines: string[] = [];
  for (const [path, inFile] of byFile) {
    const file = isWithin(project.root, path)
      ? yield* Effect.orElseSucceed(readText(path), () => undefined)
      : undefined;
    const text = file?.text.split(/\r\n?|\n/) ?? [];
    const numbers = [...new Set(inFile.map(({ position }) => position.line))].sort((a, b) => a - b);
    lines.push(project.show(path), ...numbers.map((line) => `${line + 1}:${oneLine(text[line] ?? "", 200)}`));
  }
  if (visible.length > limit) lines.push(`[${limit} of ${visible.length}]`);
  return lines.join("\n");
});
