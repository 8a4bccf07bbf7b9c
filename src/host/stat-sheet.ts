import { dlopen, ptr } from "bun:ffi";
import { O_CLOEXEC, O_PATH } from "./open-flags";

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
const libc = dlopen("libc.so.6", {
  statx: { args: ["i32", "ptr", "i32", "u32", "ptr"], returns: "i32" },
  open: { args: ["ptr", "i32"], returns: "i32" },
  close: { args: ["i32"], returns: "i32" },
}).symbols;

const words = new Uint32Array(64);
const number = (at: number): number => words[at]! + words[at + 1]! * 2 ** 32;
const milliseconds = (at: number): number => number(at) * 1000 + words[at + 2]! / 1e6;

/** The header: how many entries there are, the last look that the main thread took, and the last that the helper did. */
const [COUNT, TAKEN, DONE, HEADER_WORDS] = [0, 1, 2, 4];

/** A folder's stamps in memory that two threads share: a header, four numbers and a verdict for each entry, the names. */
export class Sheet {
  private readonly header: Int32Array;
  private readonly stamps: Float64Array;
  /** Only the helper writes these. */
  private readonly verdicts: Uint8Array;
  /** The folder's path and then each name, ended by zeros. */
  private readonly names: Uint8Array;

  constructor(readonly memory: SharedArrayBuffer) {
    this.header = new Int32Array(memory, 0, HEADER_WORDS);
    const count = this.header[COUNT]!;
    this.stamps = new Float64Array(memory, this.header.byteLength, 4 * count);
    this.verdicts = new Uint8Array(memory, this.stamps.byteOffset + this.stamps.byteLength, count);
    this.names = new Uint8Array(memory, this.verdicts.byteOffset + count);
  }

  static of(folder: string, entries: readonly Stamped[]): Sheet {
    const names = Buffer.from(`${folder}\0${entries.map(({ name }) => name).join("\0")}\0`);
    const memory = new SharedArrayBuffer(4 * HEADER_WORDS + (4 * 8 + 1) * entries.length + names.length);
    new DataView(memory).setInt32(4 * COUNT, entries.length, true);
    const sheet = new Sheet(memory);
    sheet.names.set(names);
    entries.forEach(({ ctimeMs, mtimeMs, ino, size }, index) =>
      sheet.stamps.set([ctimeMs, mtimeMs, ino, size], 4 * index),
    );
    return sheet;
  }

  /** For the main thread: 1 for each entry that is surely as it was, at some moment of this look. It never waits. */
  take(look: number): Uint8Array {
    Atomics.store(this.header, TAKEN, look);
    if (Atomics.load(this.header, DONE) === look) return this.verdicts;
    return this.compare(new Uint8Array(this.verdicts.length));
  }

  /** For the helper. False if the main thread was here first. */
  prepare(look: number): boolean {
    if (Atomics.load(this.header, TAKEN) >= look) return false;
    this.compare(this.verdicts);
    Atomics.store(this.header, DONE, look);
    return true;
  }

  /** Asking from the open folder, with no objects made, takes about half the time of `lstatSync`. */
  private compare(verdicts: Uint8Array): Uint8Array {
    const { names, stamps } = this;
    const [first, answer] = [ptr(names), ptr(words)];
    const folder = libc.open(first, O_PATH | O_CLOEXEC);
    for (let index = 0, offset = 0; index < verdicts.length; index++) {
      while (names[offset++]);
      const same =
        libc.statx(folder, (first + offset) as typeof first, NO_FOLLOW, BASIC_STATS, answer) === 0 &&
        milliseconds(CTIME) === stamps[4 * index] &&
        milliseconds(MTIME) === stamps[4 * index + 1] &&
        number(INO) === stamps[4 * index + 2] &&
        number(SIZE) === stamps[4 * index + 3];
      verdicts[index] = same ? 1 : 0;
    }
    libc.close(folder);
    return verdicts;
  }
}
