import { readdirSync, type Stats, statSync } from "node:fs";
import { join } from "node:path";
import { Effect } from "effect";
import type { ResultEntry } from "../../domain/entries/messages";
import { ToolError } from "../../domain/errors";
import type { ToolOutput } from "../../domain/tool";
import { SMALL_FILE_BYTES, versionOf } from "../../host/file-version";
import { isImagePath, readImage } from "../../host/image";
import { attempt, decodeText, type Encoding, readBytes, requireFile } from "../../host/text-file";
import { Project } from "../../services/project/project";
import { SeenFiles } from "../../services/project/seen-files";
import { Provider } from "../../services/provider/provider";
import { Session } from "../../services/session/session";
import { bytesFromLine, isWide } from "./large-file";
import { countLines, pageOf, skipLines } from "./page";
import type { ReadArguments } from "./tools";

const FOLDER_PAGE = 500;
const UNCHANGED = "Unchanged since you read these lines.";

interface Request {
  readonly path: string;
  readonly label: string;
  readonly first: number;
  readonly limit: number | undefined;
}

export const readFile = Effect.fnUntraced(function* ({ path: given, offset = 1, limit }: ReadArguments) {
  if (offset < 0 || (limit ?? 1) < 1) {
    return yield* new ToolError({ code: "INVALID_ARGUMENTS", message: "offset and limit count lines from 1." });
  }
  const project = yield* Project;
  const path = project.resolve(given);
  const request = { path, label: project.show(path), first: Math.max(1, offset), limit };
  const stats = yield* attempt(request.label, () => statSync(path));
  if (stats.isDirectory()) return yield* attempt(request.label, () => listFolder(request));
  yield* requireFile(stats, request.label);
  return yield* isImagePath(path) ? showImage(request) : readLines(request, stats);
});

const readLines = Effect.fnUntraced(function* ({ path, label, first, limit }: Request, stats: Stats) {
  const isSmall = stats.size <= SMALL_FILE_BYTES;
  const isWhole = isSmall || (yield* isWide(path));
  const bytes = yield* isWhole ? readBytes(path, label) : bytesFromLine(path, label, first);
  const { text, encoding } = yield* decodeText(bytes, label);
  const page = pageOf(isWhole ? text.slice(skipLines(text, first - 1)) : text, first, limit);
  if (page.text === "" && first > 1) {
    const message = `${label} has ${isWhole ? countLines(text) : `fewer than ${first}`} lines. Use a smaller offset.`;
    return yield* new ToolError({ code: "INVALID_ARGUMENTS", message });
  }

  const version = versionOf(isSmall ? bytes : stats);
  const seen = yield* SeenFiles;
  const earlier = (yield* Session).transcript().resultsByPath.get(label) ?? [];
  const repeated = seen.version(path) === version && isInView(earlier, version, page.text);
  yield* seen.record(path, version);
  const size = (): string => (isWhole ? `${countLines(text)} lines` : sizeText(stats.size));
  const lines = [
    repeated ? UNCHANGED : page.text,
    page.next && `[${size()} in all; continue with offset=${page.next}]`,
    encodingNote(encoding),
  ];
  const result: ToolOutput = {
    output: lines.filter(Boolean).join("\n") || "(empty file)",
    metadata: { path: label, bytes: stats.size, version },
  };
  return result;
});

/** Whether an earlier result that the model can still see holds these very lines. */
function isInView(results: readonly ResultEntry[], version: string, lines: string): boolean {
  if (lines.length <= UNCHANGED.length) return false;
  for (let at = results.length - 1; at >= 0 && results[at]!.metadata?.version === version; at--) {
    if (`\n${results[at]!.output}\n`.includes(`\n${lines}\n`)) return true;
  }
  return false;
}

function encodingNote({ name, guessed }: Encoding): string | undefined {
  if (guessed) return `[not UTF-8; shown as ${name}, which is a guess]`;
  return name === "UTF-8" ? undefined : `[encoding: ${name}]`;
}

const showImage = Effect.fnUntraced(function* ({ path, label }: Request) {
  const { model, images } = (yield* Provider).model();
  if (!images) {
    return yield* new ToolError({ code: "NOT_TEXT_FILE", message: `${label} is an image, which ${model} cannot see.` });
  }
  const { image, width, height } = yield* readImage(path, label);
  const result: ToolOutput = { output: `${label}, ${width}x${height}`, images: [image], metadata: { path: label } };
  return result;
});

function listFolder({ path, label, first, limit = FOLDER_PAGE }: Request): ToolOutput {
  const entries = readdirSync(path, { withFileTypes: true }).sort((a, b) => (a.name < b.name ? -1 : 1));
  const lines = entries.slice(first - 1, first - 1 + limit).map((entry) => {
    if (entry.isSymbolicLink()) return `${entry.name} (link)`;
    if (entry.isDirectory()) return `${entry.name}/`;
    return `${entry.name} ${sizeText(statSync(join(path, entry.name), { throwIfNoEntry: false })?.size ?? 0)}`;
  });
  const next = first + lines.length;
  if (next <= entries.length) lines.push(`[${entries.length} entries in all; continue with offset=${next}]`);
  return { output: lines.join("\n") || `(${entries.length} entries)`, metadata: { path: label } };
}

function sizeText(bytes: number): string {
  const step = Math.min(3, Math.floor(Math.log2(Math.max(1, bytes)) / 10));
  return `${Math.round(bytes / 1024 ** step)}${["B", "KB", "MB", "GB"][step]}`;
}
