import { toJson } from "./encoding";

/** A request as a protocol lays it out: its fields, and under `key` the array that `pieces` make up. */
export interface Layout {
  readonly fields: object;
  readonly key: string;
  /** JSON text. Each item has a comma in front. */
  readonly pieces: readonly string[];
}

/** The bytes of the latest request. The next one mostly extends them, so only what is new is written. */
export class Body {
  private bytes = Buffer.alloc(0);
  private readonly pieces: string[] = [];
  /** Where each piece ends. */
  private readonly ends: number[] = [];

  /** The result holds until the next call. */
  render({ fields, key, pieces }: Layout): Uint8Array {
    const head = `{"${key}":[`;
    let same = 0;
    while (same < this.pieces.length && this.pieces[same] === pieces[same]) same++;
    this.pieces.length = this.ends.length = same;
    let end = this.ends.at(-1) ?? this.write(0, head);
    for (const piece of pieces.slice(same)) {
      end = this.write(end, end === head.length ? piece.slice(1) : piece);
      this.pieces.push(piece);
      this.ends.push(end);
    }
    // The fields come last, since the output allowance changes with every step.
    end = this.write(end, `],${toJson(fields).slice(1)}`);
    return this.bytes.subarray(0, end);
  }

  private write(at: number, text: string): number {
    const most = at + 3 * text.length;
    if (most > this.bytes.length) {
      const larger = Buffer.allocUnsafeSlow(most * 4);
      this.bytes.copy(larger, 0, 0, at);
      this.bytes = larger;
    }
    return at + this.bytes.write(text, at);
  }
}
