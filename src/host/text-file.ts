import { isUtf8 } from "node:buffer";
import { readFileSync, type Stats, statSync } from "node:fs";
import { Effect } from "effect";
import { errnoOf, messageOf, ToolError } from "../domain/errors";

export interface Encoding {
  readonly name: string;
  /** The file has too little text to tell this encoding from others. */
  readonly guessed: boolean;
  holds(character: string): boolean;
  encode(text: string): Buffer;
}

export interface Decoded {
  readonly text: string;
  readonly encoding: Encoding;
}

/** `text` has the file's own line ends, and no byte order mark. */
export interface TextFile extends Decoded {
  readonly marked: boolean;
}

export const UTF8: Encoding = {
  name: "UTF-8",
  guessed: false,
  holds: (character) => character.isWellFormed(),
  encode: (text) => Buffer.from(text),
};

const MARK = "\ufeff";
const MAX_WHOLE_BYTES = 64 * 1024 * 1024;

/** `label` names the file in errors. */
export function decodeText(bytes: Buffer, label: string): Effect.Effect<TextFile, ToolError> {
  if (isUtf8(bytes) && !bytes.includes(0)) return Effect.succeed(unmarked({ text: bytes.toString(), encoding: UTF8 }));
  return Effect.flatMap(
    Effect.promise(() => import("./encodings")),
    ({ decodeForeign }) => {
      const decoded = decodeForeign(bytes);
      if (decoded) return Effect.succeed(unmarked(decoded));
      return Effect.fail(new ToolError({ code: "NOT_TEXT_FILE", message: `${label} is a binary file.` }));
    },
  );
}

function unmarked({ text, encoding }: Decoded): TextFile {
  const marked = text.startsWith(MARK);
  return { text: text.slice(+marked), encoding, marked };
}

/** The bytes of `file` with another text. Fails if its encoding cannot hold that. */
export function encodeText({ encoding, marked }: TextFile, text: string): Effect.Effect<Buffer, ToolError> {
  const suspects = encoding === UTF8 && text.isWellFormed() ? [] : new Set(text.match(/[^\0-\x7f]/gu));
  const lost = [...suspects].find((character) => !encoding.holds(character));
  if (lost === undefined) return Effect.succeed(encoding.encode(marked ? MARK + text : text));
  const why = encoding.guessed ? "is not UTF-8 and too short to tell its encoding, so it" : `is ${encoding.name} and`;
  const message = `The file ${why} cannot take ${JSON.stringify(lost)}. Nothing was written. Use an escape, or convert the file to UTF-8 first.`;
  return Effect.fail(new ToolError({ code: "ENCODING_ERROR", message }));
}

/** Runs a file system call, and puts its failure in terms that a model can act on. */
export function attempt<A>(label: string, action: () => A): Effect.Effect<A, ToolError> {
  return Effect.try({
    try: action,
    catch: (cause) =>
      errnoOf(cause) === "ENOENT"
        ? new ToolError({ code: "FILE_NOT_FOUND", message: `${label} does not exist.` })
        : new ToolError({ code: "EXECUTION_ERROR", message: `${label}: ${messageOf(cause)}` }),
  });
}

/** Refuses folders, and the devices and pipes whose reading never ends. */
export function requireFile(stats: Stats, label: string): Effect.Effect<void, ToolError> {
  if (stats.isFile()) return Effect.void;
  const message = `${label} is ${stats.isDirectory() ? "a folder" : "not a regular file"}.`;
  return Effect.fail(new ToolError({ code: "NOT_TEXT_FILE", message }));
}

export const readBytes = Effect.fnUntraced(function* (path: string, label: string) {
  const stats = yield* attempt(label, () => statSync(path));
  yield* requireFile(stats, label);
  if (stats.size > MAX_WHOLE_BYTES) {
    const message = `${label} is over ${MAX_WHOLE_BYTES / 1024 / 1024} MB. Use a command.`;
    return yield* new ToolError({ code: "FILE_TOO_LARGE", message });
  }
  return yield* attempt(label, () => readFileSync(path));
});

export function readText(path: string, label = path): Effect.Effect<TextFile, ToolError> {
  return Effect.flatMap(readBytes(path, label), (bytes) => decodeText(bytes, label));
}
