const COLUMNS = 120;
const ROWS = 40;
const ECHO = 0o10;
const CANONICAL = 0o2;
const SUPPORTED_MODES = new Set(["1", "7", "25", "1000", "1002", "1003", "1004", "1006", "1049", "2004", "2026"]);
const WHITE = "rgb:ffff/ffff/ffff";
const BLACK = "rgb:0000/0000/0000";

/** What an xterm-like terminal with a dark theme answers. Like xterm, it ignores the kitty protocols. */
const QUERIES: [RegExp, (...captures: string[]) => string][] = [
  [/^\x1b\[0?c$/, () => "\x1b[?62;22c"],
  [/^\x1b\[>0?c$/, () => "\x1b[>41;390;0c"],
  [/^\x1b\[>0?q$/, () => "\x1bP>|XTerm(390)\x1b\\"],
  [/^\x1b\[5n$/, () => "\x1b[0n"],
  [/^\x1b\[(\??)6n$/, (prefix) => `\x1b[${prefix}1;1R`],
  [/^\x1b\[\?996n$/, () => "\x1b[?997;1n"],
  [/^\x1b\[\?(\d+)\$p$/, (mode) => `\x1b[?${mode};${SUPPORTED_MODES.has(mode) ? 2 : 0}$y`],
  [/^\x1b\[(\d+)\$p$/, (mode) => `\x1b[${mode};0$y`],
  [/^\x1b\[14t$/, () => `\x1b[4;${ROWS * 16};${COLUMNS * 8}t`],
  [/^\x1b\[16t$/, () => "\x1b[6;16;8t"],
  [/^\x1b\[18t$/, () => `\x1b[8;${ROWS};${COLUMNS}t`],
  [/^\x1b\](1\d|4;\d+);\?(\x07|\x1b\\)$/, (slot, end) => `\x1b]${slot};${slot === "11" ? BLACK : WHITE}${end}`],
  [/^\x1bP\+q(\w*)/, (name) => `\x1bP0+r${name}\x1b\\`],
];

/** Complete sequences that may be queries. Colours and cursor moves, the bulk of the output, do not match. */
const POSSIBLE_QUERY = /\x1b\[[?>]?\d*\$?[cnpqt]|\x1b\][\d;]+\?(?:\x07|\x1b\\)|\x1bP\+q[\w;]*\x1b\\/g;
const LONGEST_QUERY = 64;
/** Output that arrives within this time of a frame's start belongs to that frame. */
const FRAME_MS = 4;

/** A pty that answers terminal queries at once and notes when text appears. */
export class Terminal {
  output = "";
  /** When each frame began. */
  readonly frames: number[] = [];
  readonly options: Bun.TerminalOptions = { cols: COLUMNS, rows: ROWS, data: (pty, data) => this.receive(pty, data) };
  private readonly decoder = new TextDecoder();
  private readonly watchers = new Map<string, (at: number) => void>();
  private unscanned = "";

  /** Resolves with the time at which `character` is next drawn. */
  shown(character: string): Promise<number> {
    return new Promise((resolve) => this.watchers.set(character, resolve));
  }

  private receive(pty: Bun.Terminal, data: Uint8Array): void {
    const now = performance.now();
    const text = this.decoder.decode(data, { stream: true });
    this.output += text;
    if (now - (this.frames.at(-1) ?? -Infinity) > FRAME_MS) this.frames.push(now);
    for (const [character, resolve] of this.watchers) {
      if (!text.includes(character)) continue;
      this.watchers.delete(character);
      resolve(now);
    }
    this.answerQueries(pty, this.unscanned + text);
  }

  private answerQueries(pty: Bun.Terminal, text: string): void {
    let scanned = Math.max(0, text.length - LONGEST_QUERY);
    let answers = "";
    for (const { 0: sequence, index } of text.matchAll(POSSIBLE_QUERY)) {
      scanned = Math.max(scanned, index + sequence.length);
      for (const [pattern, answer] of QUERIES) {
        const match = sequence.match(pattern);
        if (match) answers += answer(...match.slice(1));
      }
    }
    this.unscanned = text.slice(scanned);
    if (answers) pty.write(answers);
  }
}

/** Whether the program has taken over the keyboard, so that an echo can only be its own. */
export function isRaw(pty: Bun.Terminal): boolean {
  return (pty.localFlags & (ECHO | CANONICAL)) === 0;
}
