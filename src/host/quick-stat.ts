import { dlopen, ptr } from "bun:ffi";
import { closeSync, openSync } from "node:fs";

/** What `lstat` once said of a name in a folder. */
export interface Stamped {
  readonly name: string;
  readonly size: number;
  readonly ctimeMs: number;
  readonly mtimeMs: number;
  readonly ino: number;
}

const [NO_FOLLOW, BASIC_STATS] = [0x100, 0x7ff];
/** Indexes of 32-bit words in `struct statx`, which is the same on every architecture. */
const [INO, SIZE, CTIME, MTIME] = [8, 10, 24, 28];

/** Linux with glibc only: elsewhere this module fails to load. */
const { statx } = dlopen("libc.so.6", { statx: { args: ["i32", "ptr", "i32", "u32", "ptr"], returns: "i32" } }).symbols;

const words = new Uint32Array(64);
const number = (at: number): number => words[at]! + words[at + 1]! * 2 ** 32;
const milliseconds = (at: number): number => number(at) * 1000 + words[at + 2]! / 1e6;
const packedNames = new WeakMap<readonly Stamped[], Buffer>();

/**
 * Which of the entries are surely as they were. Asking from the open folder, with no objects made, takes about half
 * the time of `lstatSync`.
 */
export function stillSame(folder: string, entries: readonly Stamped[]): boolean[] {
  const names = packedNames.getOrInsertComputed(entries, () =>
    Buffer.from(`${entries.map(({ name }) => name).join("\0")}\0`),
  );
  const [first, answer] = [ptr(names), ptr(words)];
  let descriptor: number;
  try {
    descriptor = openSync(folder, "r");
  } catch {
    return [];
  }
  let offset = 0;
  const same = entries.map(({ size, ctimeMs, mtimeMs, ino }) => {
    const found = statx(descriptor, (first + offset) as typeof first, NO_FOLLOW, BASIC_STATS, answer) === 0;
    while (names[offset++]);
    return (
      found &&
      milliseconds(CTIME) === ctimeMs &&
      milliseconds(MTIME) === mtimeMs &&
      number(INO) === ino &&
      number(SIZE) === size
    );
  });
  closeSync(descriptor);
  return same;
}
