import type { Entry } from "../../domain/entry";
import type { LogFile, Span } from "./log-file";

/** A shorter line costs less to keep than to read again. */
const BULKY_BYTES = 600;

const BULKY_FIELDS: Partial<Record<Entry["type"], readonly string[]>> = {
  assistant: ["parts"],
  tool_result: ["output", "images", "display"],
  compaction: ["text", "summary", "replaced"],
};

const SPAN = Symbol();
type Shed = Entry & { readonly [SPAN]: Span };

/** Keeps a long session's memory flat: the bulk of what the model no longer sees is read from the file when asked for. */
export class Bulk {
  /** By position in the session's entries. */
  private readonly spans = new Map<number, Span>();
  private readonly readers = new Map<string, PropertyDescriptor>();

  constructor(private readonly file: LogFile) {}

  note(at: number, { type }: Entry, span: Span): void {
    if (span.length > BULKY_BYTES && BULKY_FIELDS[type]) this.spans.set(at, span);
  }

  /** Puts a light copy in the place of each bulky entry that is not `needed`. */
  shed(entries: Entry[], needed: ReadonlySet<Entry>): void {
    for (const [at, span] of this.spans) {
      const entry = entries[at]!;
      if (needed.has(entry)) continue;
      const light = Object.defineProperty({}, SPAN, { value: span });
      for (const [key, value] of Object.entries(entry)) {
        if (value === undefined) continue;
        const isBulky = BULKY_FIELDS[entry.type]?.includes(key);
        Object.defineProperty(light, key, isBulky ? this.readerOf(key) : { value, enumerable: true });
      }
      entries[at] = light as Shed;
      this.spans.delete(at);
    }
  }

  private readerOf(key: string): PropertyDescriptor {
    const { file } = this;
    return this.readers.getOrInsertComputed(key, () => ({
      enumerable: true,
      get(this: Shed): unknown {
        return Reflect.get(file.entryAt(this[SPAN]), key);
      },
    }));
  }
}
