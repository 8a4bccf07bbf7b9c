import type { Entry } from "../../domain/entry";
import type { LogFile, Span } from "./log-file";

/** A shorter line or text costs less to keep than to read again. */
const BULKY_LENGTH = 600;
const BULKY_ITEMS = 8;

/** The long texts and lists in entries that the model no longer sees stay on the disk, and are read when asked for. */
export class Bulk {
  /** By position in the session's entries. */
  private readonly spans = new Map<number, Span>();

  constructor(private readonly file: LogFile) {}

  note(at: number, span: Span): void {
    if (span.length > BULKY_LENGTH) this.spans.set(at, span);
  }

  /** Puts a light copy in the place of each bulky entry that is not `needed`. */
  shed(entries: Entry[], needed: ReadonlySet<Entry>): void {
    for (const [at, span] of this.spans) {
      const entry = entries[at]!;
      if (needed.has(entry)) continue;
      entries[at] = lightCopy(entry, this.file.entryAt.bind(this.file, span));
      this.spans.delete(at);
    }
  }
}

/** `read` gives the original again. */
function lightCopy<A extends object>(original: A, read: () => object): A {
  const copy = (Array.isArray(original) ? [] : {}) as A;
  for (const [key, value] of Object.entries<unknown>(original as Record<string, unknown>)) {
    if (isBulky(value)) Object.defineProperty(copy, key, { enumerable: true, get: fieldOf(read, key) });
    else Reflect.set(copy, key, value instanceof Object ? lightCopy(value, fieldOf(read, key)) : value);
  }
  return copy;
}

function isBulky(value: unknown): boolean {
  return typeof value === "string" ? value.length > BULKY_LENGTH : Array.isArray(value) && value.length > BULKY_ITEMS;
}

/** A function of its own, so that the result holds on to nothing else. */
function fieldOf(read: () => object, key: string): () => object {
  return () => Reflect.get(read(), key);
}
