import { closeSync, fstatSync, ftruncateSync, mkdirSync, openSync, readFileSync, readSync, writeSync } from "node:fs";
import { basename, dirname } from "node:path";
import { Effect, type Scope } from "effect";
import type { Entry } from "../../domain/entry";
import { cannot, UserError } from "../../domain/errors";
import { tryLock } from "../../host/lock";
import { lockPathOf } from "./locate";

export const LOG_VERSION = 1;

/** A session's file, held by one process at a time. It appears with the first write. */
export interface LogFile {
  /** Locks the file and returns what it holds. */
  readonly read: Effect.Effect<ParsedLog, UserError>;
  /** Adds all of the entries, or none and throws a `UserError`. */
  write(entries: readonly Entry[]): Span;
  /** The one entry that was written there. */
  entryAt(span: Span): Entry;
}

/** In bytes. */
export interface Span {
  readonly start: number;
  readonly length: number;
}

export interface ParsedLog {
  readonly entries: Entry[];
  /** The numbers of the lines that could not be read, a last one cut short aside. */
  readonly damaged: number[];
}

export const lineOf = (entry: Entry): string => `${JSON.stringify(entry)}\n`;

export const openLogFile = Effect.fnUntraced(function* (path: string): Effect.fn.Return<LogFile, never, Scope.Scope> {
  let held: { readonly fd: number; readonly unlock: () => void; size: number } | undefined;
  let closed = false;
  yield* Effect.addFinalizer(() =>
    Effect.sync(() => {
      closed = true;
      if (held) closeSync(held.fd);
      held?.unlock();
    }),
  );

  function hold(): NonNullable<typeof held> {
    if (closed) throw new Error("it is closed");
    if (held) return held;
    mkdirSync(dirname(path), { recursive: true, mode: 0o700 });
    const unlock = tryLock(lockPathOf(path));
    if (!unlock) {
      const id = basename(path, ".jsonl");
      throw new UserError({ message: `Session ${id} is open in another process. Close it there, or start a new one.` });
    }
    try {
      const fd = openSync(path, "a+", 0o600);
      return (held = { fd, unlock, size: fstatSync(fd).size });
    } finally {
      if (!held) unlock();
    }
  }

  function append(text: string): Span {
    const file = hold();
    const bytes = Buffer.from(text);
    try {
      for (let done = 0; done < bytes.length;) done += writeSync(file.fd, bytes, done);
    } catch (error) {
      ftruncateSync(file.fd, file.size);
      throw error;
    }
    file.size += bytes.length;
    return { start: file.size - bytes.length, length: bytes.length };
  }

  const explain = (error: unknown): UserError => cannot(`use ${path}`, error);
  const attempt = <A>(action: () => A): Effect.Effect<A, UserError> => Effect.try({ try: action, catch: explain });

  return {
    write(entries) {
      try {
        return append(entries.map(lineOf).join(""));
      } catch (error) {
        throw explain(error);
      }
    },
    entryAt({ start, length }) {
      const bytes = Buffer.allocUnsafe(length);
      return JSON.parse(bytes.toString("utf8", 0, readSync(hold().fd, bytes, 0, length, start)));
    },
    read: Effect.gen(function* () {
      const file = yield* attempt(hold);
      const bytes = yield* attempt(() => readFileSync(path));
      const { parseLog, wholeLength } = yield* Effect.promise(() => import("./parse-log"));
      const log = yield* attempt(() => parseLog(path, bytes, LOG_VERSION));
      yield* attempt(() => {
        const whole = wholeLength(bytes);
        if (whole < bytes.length) ftruncateSync(file.fd, (file.size = whole));
        if (whole > 0 && bytes[whole - 1] !== 0x0a) append("\n");
      });
      return log;
    }),
  };
});
