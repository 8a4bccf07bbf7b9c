import type { Decode } from "./console-text";

const END_BYTES = 256 * 1024;
/** How far a cut moves to fall between lines. */
const SNAP_BYTES = 4096;

/** Output of any length in bounded memory: its first and its last `endBytes`. */
export class Capture {
  /** The head, then the tail as a ring. It grows as needed. */
  private bytes = Buffer.alloc(0);
  private total = 0;

  constructor(
    private readonly decode: Decode,
    private readonly endBytes = END_BYTES,
  ) {}

  push(chunk: Uint8Array): void {
    const most = 2 * this.endBytes;
    const needed = Math.min(most, this.total + chunk.length);
    if (needed > this.bytes.length) this.bytes = Buffer.concat([this.bytes], Math.min(most, 2 * needed));
    for (let rest = chunk; rest.length > 0;) {
      const at = this.indexOf(this.total);
      const piece = rest.subarray(0, most - at);
      this.bytes.set(piece, at);
      this.total += piece.length;
      rest = rest.subarray(piece.length);
    }
  }

  /** All that is held. */
  text(): string {
    return this.textUpTo(this.total);
  }

  /** The last lines, for a glance. */
  tail(): string {
    return this.total <= SNAP_BYTES ? this.text() : this.decode(fromBoundary(this.last(SNAP_BYTES)));
  }

  /** Returns what is held and forgets it, but for a character whose end has not come yet. */
  drain(): string {
    const last = this.last(4);
    const unfinished = Buffer.from(last.subarray(wholeLength(last)));
    const text = this.textUpTo(this.total - unfinished.length);
    this.bytes = unfinished;
    this.total = unfinished.length;
    return text;
  }

  private textUpTo(end: number): string {
    if (this.total <= 2 * this.endBytes) return this.decode(this.bytes.subarray(0, end));
    const head = toBoundary(this.bytes.subarray(0, this.endBytes));
    const tail = fromBoundary(this.last(this.endBytes).subarray(0, this.endBytes - (this.total - end)));
    return `${this.decode(head)}\n[${end - head.length - tail.length} bytes dropped]\n${this.decode(tail)}`;
  }

  private last(count: number): Buffer {
    const length = Math.min(count, this.total, this.endBytes);
    const start = this.indexOf(this.total - length);
    const first = this.bytes.subarray(start, start + length);
    return Buffer.concat([first, this.bytes.subarray(this.endBytes, this.endBytes + length - first.length)]);
  }

  private indexOf(position: number): number {
    return position < this.endBytes ? position : this.endBytes + (position % this.endBytes);
  }
}

const continues = (byte: number): boolean => (byte & 0xc0) === 0x80;

/** The length without a last UTF-8 character that is cut short. */
function wholeLength(bytes: Buffer): number {
  const start = bytes.findLastIndex((byte) => !continues(byte));
  const expected = Math.clz32(~((bytes[start] ?? 0) << 24));
  return expected > bytes.length - start && expected <= 4 ? start : bytes.length;
}

function toBoundary(bytes: Buffer): Buffer {
  const lineEnd = bytes.lastIndexOf(0x0a);
  return bytes.subarray(0, lineEnd >= 0 && bytes.length - lineEnd <= SNAP_BYTES ? lineEnd : wholeLength(bytes));
}

function fromBoundary(bytes: Buffer): Buffer {
  const lineEnd = bytes.subarray(0, Math.min(SNAP_BYTES, bytes.length - 1)).indexOf(0x0a);
  return bytes.subarray(
    lineEnd >= 0
      ? lineEnd + 1
      : Math.max(
          0,
          bytes.findIndex((byte) => !continues(byte)),
        ),
  );
}
