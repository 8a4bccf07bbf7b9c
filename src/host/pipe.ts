import { dlopen } from "bun:ffi";
import { closeSync } from "node:fs";
import { Effect, type Scope } from "effect";
import { O_CLOEXEC } from "./open-flags";

const libc = dlopen("libc.so.6", { pipe2: { args: ["ptr", "i32"], returns: "i32" } }).symbols;

export interface Pipe {
  readonly stream: ReadableStream<Uint8Array>;
  /** For the child. */
  readonly writeEnd: number;
  /** Call once the child has its copy, or the stream never ends. */
  closeWriteEnd(): void;
}

export function pipeEnds(): readonly [readEnd: number, writeEnd: number] {
  const ends = new Int32Array(2);
  if (libc.pipe2(ends, O_CLOEXEC) !== 0) throw new Error("Too many files are open.");
  return [ends[0]!, ends[1]!];
}

/** A real pipe. Bun gives children sockets, which Linux cannot open by name, so `echo > /dev/stderr` would fail. */
export const openPipe: Effect.Effect<Pipe, never, Scope.Scope> = Effect.gen(function* () {
  const [readEnd, writeEnd] = pipeEnds();
  const open = new Set([readEnd, writeEnd]);
  yield* Effect.addFinalizer(() => Effect.sync(() => open.forEach((end) => closeSync(end))));
  return {
    stream: Bun.file(readEnd).stream(),
    writeEnd,
    closeWriteEnd: () => void (open.delete(writeEnd) && closeSync(writeEnd)),
  };
});
