/** A part of a reply that can be parsed as Markdown by itself. */
export interface Piece {
  readonly text: string;
  /** It is the first of its reply. */
  readonly opens: boolean;
  /** It is the next item of a list that has no empty lines. */
  readonly tight: boolean;
}

const FENCE = /^(?:\s|(?:[-*+]|\d{1,9}[.)])(?=\s)){0,40}(`{3,}(?=[^`]*$)|~{3,})/;
const ITEM = /^(?:[-*+]|(\d{1,9})[.)])[ \t]/;
const HEADING = /^#{1,6}(\s|$)/;
/** A link's definition would vanish, and the link that uses it may be in the scrollback already. */
const DEFINITION = /^( {0,3})\[(?=[^\]]+\]:)/;

/** Cuts a streaming reply where later text can no longer change how the earlier is drawn. */
export class Reply {
  /** Whether any text has come. */
  begun = false;
  private block = "";
  private line = "";
  private opens = true;
  private tight = false;
  private afterBlank = false;
  private fence: { readonly marks: string; readonly indent: number; readonly alone: boolean } | undefined;
  /** The marker of the latest item, when the block is in a list. */
  private item: RegExpExecArray | undefined;

  /** The pieces that this text finishes. */
  push(text: string): Piece[] {
    this.begun = true;
    const pieces: Piece[] = [];
    let start = 0;
    for (let end = text.indexOf("\n"); end >= 0; end = text.indexOf("\n", start)) {
      pieces.push(...this.take(this.line + text.slice(start, end)));
      this.line = "";
      start = end + 1;
    }
    this.line += text.slice(start);
    // The first character of a paragraph ends the block before it. A digit may yet be an item of that block.
    const startsParagraph = this.afterBlank && this.block !== "" && !this.fence && /^[^\s\d]/.test(this.line);
    return startsParagraph ? [...pieces, ...this.cut()] : pieces;
  }

  end(): Piece[] {
    return [...this.push("\n"), ...this.cut()];
  }

  open(): Piece {
    return { text: this.block + this.line, opens: this.opens, tight: this.tight };
  }

  private take(line: string): Piece[] {
    const isBlank = !line.trim();
    const indent = line.length - line.trimStart().length;
    // A list ends a fence that was left open in it.
    if (this.fence && !this.fence.alone && this.item && !isBlank && indent === 0 && !FENCE.test(line))
      this.fence = undefined;
    if (this.fence) {
      const { marks, alone } = this.fence;
      this.block += `${line}\n`;
      const closes = indent < this.fence.indent + 4 && /^(`+|~+)$/.test(line.trim()) && line.includes(marks);
      if (closes) this.fence = undefined;
      return closes && alone ? this.cut() : [];
    }
    if (isBlank) {
      if (this.block) this.block += "\n";
      this.afterBlank = true;
      return [];
    }

    const item = ITEM.exec(line) ?? undefined;
    const fence = FENCE.exec(line);
    const isHeading = HEADING.test(line);
    const startsBlock = indent === 0 && (this.afterBlank || isHeading || (fence !== null && !item));
    // Items that all say `1.` get their numbers from the parser, so they stay together.
    const isCounted = item?.[1] !== undefined && item[1] === this.item?.[1];
    const isNextItem = item !== undefined && this.item !== undefined;
    const finished = !isCounted && (startsBlock || isNextItem) ? this.cut() : [];
    if (finished.length > 0) this.tight = isNextItem && !this.afterBlank;
    if (item || startsBlock) this.item = item;

    this.afterBlank = false;
    this.block += `${line.replace(DEFINITION, "$1\\[")}\n`;
    if (fence?.[1] && (this.item || indent < 4)) {
      const start = fence[0].length - fence[1].length;
      this.fence = { marks: fence[1], indent: this.item ? start : 0, alone: start === 0 };
    }
    return isHeading ? [...finished, ...this.cut()] : finished;
  }

  private cut(): Piece[] {
    if (!this.block) return [];
    const piece = { text: this.block, opens: this.opens, tight: this.tight };
    [this.block, this.opens, this.tight] = ["", false, false];
    return [piece];
  }
}
