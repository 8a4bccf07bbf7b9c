import { isUtf8 } from "node:buffer";
import { Effect } from "effect";
import { run } from "./process";

export type Decode = (bytes: Buffer) => string;

const utf8: Decode = (bytes) => bytes.toString();

/** Where the system's own character set is not UTF-8, programs differ in which they print, so each line decides. */
export const consoleDecoder: Effect.Effect<Decode> = Effect.runSync(
  Effect.cached(
    Effect.gen(function* () {
      const charset = process.platform === "win32" ? yield* codePage() : localeCharset();
      if (!charset || /^(utf-?8|cp65001)$/i.test(charset)) return utf8;
      const { default: iconv } = yield* Effect.promise(() => import("iconv-lite"));
      if (!iconv.encodingExists(charset)) return utf8;
      const decodeLine = (line: Buffer): string => (isUtf8(line) ? line.toString() : iconv.decode(line, charset));
      return (bytes: Buffer) =>
        bytes.toString("latin1").replace(/[^\n]+/g, (line) => decodeLine(Buffer.from(line, "latin1")));
    }).pipe(Effect.uninterruptible),
  ),
);

function localeCharset(): string | undefined {
  const { LC_ALL, LC_CTYPE, LANG } = process.env;
  return /\.([^@]+)/.exec(LC_ALL || LC_CTYPE || LANG || "")?.[1];
}

function codePage(): Effect.Effect<string | undefined> {
  return run({ argv: ["chcp.com"], cwd: process.cwd() }).pipe(
    Effect.map(({ stdout }) => /\d+/.exec(stdout)?.[0].replace(/^/, "cp")),
    Effect.orElseSucceed(() => undefined),
  );
}
