import { readFileSync, type Stats, statSync } from "node:fs";
import { Effect, Result, Schema, SchemaAST } from "effect";
import { errnoOf, messageOf, UserError } from "../../domain/errors";
import { decodeText } from "../../host/text-file";
import { tidy } from "./tidy";

/** A YAML or JSON file that a person wrote, parsed and not yet checked. */
export interface Document {
  readonly path: string;
  readonly text: string;
  /** An empty file gives `{}`. */
  readonly data: unknown;
}

export type KeyPath = readonly PropertyKey[];

export interface Decoding {
  /** Decodes only this part, so that one bad entry need not spoil the others. */
  readonly at?: KeyPath;
  /** An error by default. Ignore them in formats that belong to other programs. */
  readonly unknownKeys?: "error" | "ignore";
}

const MAX_BYTES = 1024 * 1024;

const explanations = Effect.promise(() => import("./document-errors"));

/** Reads, parses and decodes. Gives nothing when there is no such file. */
export function readDecoded<A>(
  path: string,
  schema: Schema.Decoder<A>,
  decoding?: Decoding,
): Effect.Effect<A | undefined, UserError> {
  return Effect.flatMap(readDocument(path), (found) =>
    found ? decodeDocument(found, schema, decoding) : Effect.undefined,
  );
}

export function readDocument(path: string): Effect.Effect<Document | undefined, UserError> {
  return Effect.flatMap(readText(path), (text) => (text === undefined ? Effect.undefined : parseDocument(path, text)));
}

/** A small text file, without its BOM and with `\n` line ends. Gives nothing when there is no such file. */
export function readText(path: string, known?: Stats): Effect.Effect<string | undefined, UserError> {
  return Effect.suspend(() => {
    const refuse = (problem: string): Effect.Effect<never, UserError> =>
      Effect.fail(new UserError({ message: `${path} ${problem}` }));
    try {
      const stats = known ?? statSync(path, { throwIfNoEntry: false });
      if (!stats) return Effect.undefined;
      if (!stats.isFile()) return refuse("is not a plain file. Remove or rename it.");
      if (stats.size > MAX_BYTES) return refuse("is larger than 1 MB. Shorten it.");
      return Effect.mapBoth(decodeText(readFileSync(path), path), {
        onSuccess: ({ text }) => (text.includes("\r") ? text.replace(/\r\n?/g, "\n") : text),
        onFailure: () => new UserError({ message: `${path} is not text. Save it as UTF-8.` }),
      });
    } catch (error) {
      return errnoOf(error) === "ENOTDIR" ? Effect.undefined : refuse(`cannot be read: ${messageOf(error)}`);
    }
  });
}

/** Parses JSON (comments allowed) when the path ends in `.json`, and YAML otherwise. YAML that is not valid goes to `mend`. */
export function parseDocument(
  path: string,
  text: string,
  mend?: (text: string) => string,
): Effect.Effect<Document, UserError> {
  return Effect.suspend(() => {
    const json = path.endsWith(".json");
    try {
      const data = json ? Bun.JSONC.parse(text) : Bun.YAML.parse(text);
      // Bun's parser keeps the last of two equal keys, lists several documents and follows aliases without bound.
      if (json || !(mayRepeatKey(text) || Array.isArray(data) || /[\s[,]&\S/.test(text))) {
        return Effect.succeed({ path, text, data: data ?? {} });
      }
    } catch (error) {
      if (json) return Effect.flatMap(explanations, ({ jsonError }) => Effect.fail(jsonError(path, text, error)));
      if (mend) return parseDocument(path, mend(text));
    }
    return Effect.flatMap(explanations, ({ parseStrictly }) => parseStrictly(path, text));
  });
}

function mayRepeatKey(text: string): boolean {
  const open: Set<string>[] = [];
  for (const [, indent = "", key = ""] of text.matchAll(/^([ -]*)["']?([^\s:#"']+)["']? *:(?=\s|$)/gm)) {
    const dash = indent.indexOf("-");
    open.length = (dash < 0 ? indent.length : dash) + 1;
    const keys = (open[indent.length] ??= new Set());
    if (keys.has(key)) return true;
    keys.add(key);
  }
  return false;
}

/** What does not fit is first tidied. The error names the file, the line, the key and what is accepted. */
export function decodeDocument<A>(
  document: Document,
  schema: Schema.Decoder<A>,
  { at = [], unknownKeys = "error" }: Decoding = {},
): Effect.Effect<A, UserError> {
  return Effect.suspend(() => {
    const decode = Schema.decodeUnknownResult(schema, {
      onExcessProperty: unknownKeys,
    });
    const data = valueAt(document.data, at);
    const result = Result.orElse(decode(data), () => decode(tidy(data, [SchemaAST.toEncoded(schema.ast)])));
    if (Result.isSuccess(result)) return Effect.succeed(result.success);
    return Effect.flatMap(explanations, ({ explain }) => {
      const { keys, problem } = explain(result.failure.issue, schema);
      return refuseAt(document, [...at, ...keys], problem);
    });
  });
}

/** Fails with `file:line: key: problem`, for a fault that a schema cannot see. */
export function refuseAt(document: Document, keys: KeyPath, problem: string): Effect.Effect<never, UserError> {
  return Effect.flatMap(explanations, ({ errorAt }) =>
    Effect.fail(errorAt(document.path, document.text, keys, problem)),
  );
}

export function isMapping(value: unknown): value is Readonly<Record<string, unknown>> {
  return typeof value === "object" && value !== null && !Array.isArray(value);
}

export function valueAt(data: unknown, keys: KeyPath): unknown {
  return keys.reduce<unknown>(
    (value, key) =>
      typeof value === "object" && value && Object.hasOwn(value, key) ? Reflect.get(value, key) : undefined,
    data,
  );
}
