const MAX_SHOWN = 300;
/** Of a longer line, what is shown before the match. */
const LEAD_BYTES = 100;
const BINARY_REMARK = /binary file.* \(found "\\0" byte around offset \d+\)$/;
const OMITTED = /^\d+:\d+:\[Omitted long /;

/** What decoding makes of bytes that are not UTF-8. */
export const GARBLED = "\ufffd";

/** What ripgrep must print for `Matches` to read it. */
export const FORMAT = ["--null", "--line-number", "--column", "--with-filename", "--max-columns=4000000"];

/** The matching lines of a search, by file. */
export class Matches {
  count = 0;
  /** A file that is not wanted has no list. */
  private readonly files = new Map<string, string[] | undefined>();
  /** A line without a NUL is the start of a file name that holds a line break, or a remark on a binary file. */
  private nameStart = "";
  private readonly setAside = new Set<string>();

  /** Withheld matches are not even counted: a count would answer questions about the content. */
  constructor(private readonly isWanted: (file: string) => boolean) {}

  /** With `probes`, a garbled line need not be a match, so its file is set aside to be searched again. */
  take(records: string, probes = false): void {
    for (const record of records.split("\n").slice(0, -1)) {
      const split = record.indexOf("\0");
      const file = this.nameStart + (split < 0 ? record : record.slice(0, split));
      this.nameStart = split < 0 && !BINARY_REMARK.test(record) ? `${file}\n` : "";
      if (split < 0 || this.setAside.has(file)) continue;
      if (!this.files.has(file)) this.files.set(file, this.isWanted(file) ? [] : undefined);
      const [lines, line] = [this.files.get(file), record.slice(split + 1)];
      if (lines && probes && (line.includes(GARBLED) || OMITTED.test(line))) {
        this.forget(file);
        this.setAside.add(file);
      } else if (lines?.push(shown(line))) this.count++;
    }
  }

  forget(file: string): void {
    this.count -= this.files.get(file)?.length ?? 0;
    this.files.delete(file);
    this.setAside.delete(file);
  }

  /** The files that may be in another encoding: those set aside, and those that would spoil the page. */
  garbled(limit: number): string[] {
    const spoilt = this.page(limit).filter(([, lines]) => lines.some((line) => line.includes(GARBLED)));
    return [...this.setAside, ...spoilt.map(([file]) => file)];
  }

  /** The first lines, under the paths in order. */
  page(limit: number): (readonly [file: string, lines: readonly string[]])[] {
    let room = limit;
    return [...this.files.keys()].sort().flatMap((file) => {
      const lines = this.files.get(file)?.slice(0, room) ?? [];
      room -= lines.length;
      return lines.length > 0 ? [[file, lines] as const] : [];
    });
  }
}

/** `line:column:text` without the column. Of a long line, the part around the first match. */
function shown(record: string): string {
  const lineEnd = record.indexOf(":") + 1;
  const columnEnd = record.indexOf(":", lineEnd) + 1;
  const text = record.slice(columnEnd, record.endsWith("\r") ? -1 : undefined);
  if (text.length <= MAX_SHOWN) return record.slice(0, lineEnd) + text;
  const bytes = Buffer.from(text);
  const column = Number.parseInt(record.slice(lineEnd, columnEnd));
  let start = column > 2 * LEAD_BYTES && column <= bytes.length ? column - LEAD_BYTES : 0;
  while (((bytes[start] ?? 0) & 0xc0) === 0x80) start++;
  const rest = bytes.toString("utf8", start, start + 4 * MAX_SHOWN);
  const part = `${start > 0 ? "…" : ""}${rest.slice(0, MAX_SHOWN).toWellFormed()}${rest.length > MAX_SHOWN ? "…" : ""}`;
  return record.slice(0, lineEnd) + part;
}
