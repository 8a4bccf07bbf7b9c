import { once } from "node:events";
import { type CliRenderer, OptimizedBuffer, Renderable, RGBA } from "@opentui/core";
import { print, STDOUT } from "../../../host/stdio";
import type { Drawing } from "../draw/input";
import { type Line, PLAIN, spaces, widthOf } from "../draw/line";
import type { Key } from "../state/editor";
import type { Appearance, Palette } from "../theme";
import { fillCells } from "./cells";
import { keyOf } from "./keys";
import { type AroundCursor, rewraps, rowsToTop, type Size } from "./rewrap";
import { commit, newRenderer, restartAt, setUp } from "./split-footer";

export interface ScreenHandlers {
  key(key: Key): void;
  /** Nothing may be shown from here until `refit` has ended. */
  resize(): void;
}

const FIRST_HEIGHT = 4;
/** OpenTUI refuses a commit that is larger than one frame's output. */
const COMMIT_CELLS = 16_000;
/** A terminal that has gone away answers nothing. */
const ANSWER_MS = 1000;
const EMPTY: Required<Drawing> = { lines: [[]], caret: { x: 0, y: 0 } };

const FOREGROUND_REPLY = /^\x1b\]10;rgb:(\w\w)\w*\/(\w\w)\w*\/(\w\w)/;
const CURSOR_REPLY = /^\x1b\[(\d+);\d+R$/;

function bounded<A>(work: Promise<A>): Promise<A | undefined> {
  const { promise, resolve } = Promise.withResolvers<undefined>();
  const timer = setTimeout(resolve, ANSWER_MS);
  return Promise.race([work.catch(() => undefined), promise]).finally(() => clearTimeout(timer));
}

/** Asks the system each time, since its signal comes late, and to a stopped job not at all. */
function terminalSize(): Size {
  (process.stdout as { _refreshSize?(): void })._refreshSize?.();
  return { columns: process.stdout.columns || 80, rows: process.stdout.rows || 24 };
}

class LiveArea extends Renderable {
  lines: readonly Line[] = [];
  palette: Palette | undefined;

  protected override renderSelf(buffer: OptimizedBuffer): void {
    fillCells(buffer, this.lines, this.palette);
  }
}

/**
 * The terminal, from when we take it until we give it back: its own scrollback, one empty row where that goes on, and
 * the live area under that. Rows that we did not write are never erased.
 */
export class Screen {
  appearance: Appearance | undefined;
  /** Ends with the first frame, which waits until the terminal has said where its cursor is. */
  readonly ready: Promise<unknown>;
  private readonly renderer: CliRenderer;
  private readonly live: LiveArea;
  private drawing = EMPTY;
  private around: AroundCursor = { above: 0, below: 0 };
  private wroteAt = -Infinity;
  private cursorReported: ((row: number) => void) | undefined;

  constructor(private readonly handlers: ScreenHandlers) {
    const { stdin, stdout } = process;
    const { columns, rows } = terminalSize();
    // Ends a row that was left unfinished, and makes room for the live area under the next.
    print(STDOUT, `${" ".repeat(columns)}\r\x1b[K${"\n".repeat(FIRST_HEIGHT)}\x1b[${FIRST_HEIGHT}A`);
    // `createCliRenderer` would drop the keys that come before it returns.
    const renderer = newRenderer(stdin, stdout, columns, rows, {
      screenMode: "split-footer",
      externalOutputMode: "capture-stdout",
      footerHeight: FIRST_HEIGHT,
      consoleMode: "disabled",
      openConsoleOnError: false,
      useMouse: false,
      exitOnCtrlC: false,
      exitSignals: [],
      clearOnShutdown: false,
      // Our lines are measured by grapheme. Under tmux OpenTUI would count an emoji by its parts, and overwrite text.
      environment: { OPENTUI_FORCE_UNICODE: "1" },
      // Frames are paced by their callers.
      maxFps: 1000,
    });
    this.renderer = renderer;
    this.live = new LiveArea(renderer, { width: "100%", height: "100%" });
    renderer.root.add(this.live);
    // OpenTUI always colours the cursor, by default white. Grey shows on any background, until the terminal names its own.
    renderer.setCursorColor(RGBA.fromHex("#808080"));
    renderer.subscribeOsc((reply) => {
      const channels = FOREGROUND_REPLY.exec(reply)?.slice(1);
      if (channels) renderer.setCursorColor(RGBA.fromHex(`#${channels.join("")}`));
    });
    renderer.prependInputHandler((sequence) => {
      const row = this.cursorReported && CURSOR_REPLY.exec(sequence)?.[1];
      if (row) this.cursorReported?.(Number(row));
      return Boolean(row);
    });
    renderer.keyInput.on("keypress", (event) => handlers.key(keyOf(event)));
    renderer.keyInput.on("paste", ({ bytes }) =>
      handlers.key({ name: "paste", text: new TextDecoder().decode(bytes) }),
    );
    renderer.on("resize", () => this.place());
    renderer.on("frame", () => (this.wroteAt = performance.now()));
    process.on("SIGWINCH", handlers.resize);
    this.ready = Promise.all([once(renderer, "frame"), setUp(renderer, ANSWER_MS)]);
  }

  get columns(): number {
    return this.renderer.terminalWidth;
  }

  get rows(): number {
    return this.renderer.terminalHeight;
  }

  isResized(): boolean {
    const { columns, rows } = terminalSize();
    return columns !== this.columns || rows !== this.rows;
  }

  /** Whether the last frame was still on its way when the terminal was resized, of which we learnt at `time`. */
  async wasCrossedAt(time: number): Promise<boolean> {
    await bounded(this.settled());
    const { columns, rows } = terminalSize();
    // In a terminal that has only grown wider, every row is where it was.
    if (columns >= this.columns && rows === this.rows) return false;
    const asked = performance.now();
    await this.cursorRow();
    return time - this.wroteAt < performance.now() - asked;
  }

  /** Replaces the live area, and adds `finished` to the scrollback, in one frame. */
  show(drawing: Required<Drawing>, finished: readonly Line[] = []): void {
    const { renderer, columns } = this;
    this.drawing = drawing;
    // Before its first frame, the renderer would grow over the rows above without scrolling them.
    if (this.wroteAt > -Infinity) renderer.footerHeight = Math.max(1, drawing.lines.length);
    this.place();
    const batch = Math.max(1, Math.floor(COMMIT_CELLS / columns));
    for (let at = 0; at < finished.length; at += batch) {
      const lines = finished.slice(at, at + batch);
      const cells = OptimizedBuffer.create(columns, lines.length, renderer.widthMethod, {
        owner: renderer.nativeScene,
      });
      fillCells(cells, lines, this.appearance?.palette);
      commit(renderer, cells);
    }
  }

  /**
   * Takes the live area off the screen, and goes on at the terminal's present size. `undo` finished rows go with it if
   * all of them are still in view, and the result says so. `"page"` moves what is in view into the scrollback.
   */
  async refit(undo: number | "page" = 0): Promise<boolean> {
    await bounded(this.settled());
    const size = terminalSize();
    const up = this.rowEnd() ? rowsToTop(this.around, this.name, this, size) : this.around.above;
    // Erasing from the screen's first cell would make tmux keep a copy of the screen.
    print(STDOUT, `\r${up > 0 ? `\x1b[${up}A` : ""}\x1b[2K\x1b[C\x1b[J\r\x1b[A`);
    const end = (await this.cursorRow()) ?? size.rows - 1;
    const isUndone = undo === "page" || undo < end;
    const row = undo === "page" ? 1 : isUndone ? end - undo : end;
    if (undo === "page") print(STDOUT, `\x1b[${size.rows}H${"\n".repeat(end - 1)}`);
    else if (row < end) print(STDOUT, `\x1b[${row}H\x1b[2K\x1b[C\x1b[J`);
    await this.restart(row, size);
    return isUndone;
  }

  /** Moves all that is in view into the scrollback, for when we cannot tell which rows are the live area's. */
  abandonPage(): Promise<void> {
    const size = terminalSize();
    print(STDOUT, `\x1b[${size.rows}H${"\n".repeat(size.rows)}`);
    return this.restart(1, size);
  }

  /** Ends when all that was shown has been written. */
  settled(): Promise<void> {
    return this.renderer.idle();
  }

  copy(text: string): boolean {
    return this.renderer.copyToClipboardOSC52(text);
  }

  /** Leaves the terminal as it was found, with the cursor under the scrollback. */
  async close(): Promise<void> {
    process.off("SIGWINCH", this.handlers.resize);
    await bounded(this.settled());
    await bounded(Promise.try(() => this.show(EMPTY)).then(() => this.settled()));
    this.renderer.destroy();
    await bounded(this.renderer.closed);
  }

  private restart(row: number, { columns, rows }: Size): Promise<void> {
    this.drawing = EMPTY;
    restartAt(this.renderer, row, columns, rows);
    return bounded(this.settled());
  }

  private get name(): string {
    return this.renderer.capabilities?.terminal.name ?? "";
  }

  /** Where rows are rewrapped, this ends each one above the cursor, so that we can tell how many they become. */
  private rowEnd(): string | undefined {
    return rewraps(this.name) ? this.appearance?.glyphs.rowEnd : undefined;
  }

  private cursorRow(): Promise<number | undefined> {
    const { promise, resolve } = Promise.withResolvers<number>();
    this.cursorReported = resolve;
    print(STDOUT, "\x1b[6n");
    return bounded(promise).finally(() => (this.cursorReported = undefined));
  }

  /** A new height takes effect only once earlier output is written. Until then, the end of the drawing is shown. */
  private place(): void {
    const { lines, caret } = this.drawing;
    const hidden = Math.max(0, lines.length - this.renderer.height);
    const y = Math.max(0, caret.y - hidden);
    this.around = { above: y, below: lines.length - hidden - y - 1 };
    const text = this.rowEnd();
    this.live.lines = lines.slice(hidden).map((line, at) => {
      const room = at < y ? this.columns - widthOf(line) : 0;
      return text && room > 0 ? [...line, spaces(room - 1), { text, style: PLAIN }] : line;
    });
    this.live.palette = this.appearance?.palette;
    this.renderer.setCursorPosition(caret.x + 1, y + 1, true);
    this.live.requestRender();
  }
}
