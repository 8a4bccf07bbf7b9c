import { closeSync, openSync, readSync } from "node:fs";
import { Effect } from "effect";
import { attempt } from "../../host/text-file";
import { PAGE_CHARACTERS } from "./page";

const NEWLINE = 10;
const CHUNK_BYTES = 1024 * 1024;
/** More than a page in any encoding, so that a page always shows that something follows it. */
const WINDOW_BYTES = 5 * PAGE_CHARACTERS;

/** The bytes from the start of a line on, found without holding the file in memory. Empty past the last line. */
export const bytesFromLine = Effect.fnUntraced(function* (path: string, label: string, line: number) {
  const file = yield* Effect.acquireRelease(
    attempt(label, () => openSync(path, "r")),
    (descriptor) => Effect.sync(() => closeSync(descriptor)),
  );
  const buffer = Buffer.allocUnsafe(CHUNK_BYTES);
  const read = (position: number, length: number) =>
    attempt(label, () => buffer.subarray(0, readSync(file, buffer, 0, length, position)));

  let position = 0;
  for (let left = line - 1; left > 0;) {
    const chunk = yield* read(position, CHUNK_BYTES);
    if (chunk.length === 0) break;
    let at = 0;
    for (let found; left > 0 && (found = chunk.indexOf(NEWLINE, at)) >= 0; left--) at = found + 1;
    position += left > 0 ? chunk.length : at;
    yield* Effect.yieldNow;
  }

  const window = yield* read(position, WINDOW_BYTES);
  // A window that ends inside a character would pass for another encoding.
  const whole = window.length < WINDOW_BYTES ? window.length : window.findLastIndex((byte) => (byte & 0xc0) !== 0x80);
  const lineEnd = window.lastIndexOf(NEWLINE, whole - 2);
  return window.subarray(0, whole < window.length && lineEnd > 4 * PAGE_CHARACTERS ? lineEnd + 1 : whole);
}, Effect.scoped);

/** UTF-16 or UTF-32, whose lines cannot be found by looking for one byte. */
export function isWide(path: string): Effect.Effect<boolean> {
  return Effect.promise(async () =>
    (
      await Bun.file(path)
        .slice(0, 1024)
        .bytes()
        .catch(() => Buffer.of())
    ).includes(0),
  );
}
