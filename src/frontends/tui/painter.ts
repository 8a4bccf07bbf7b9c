import { print, STDOUT } from "../../host/stdio";
import { drawBlock } from "./draw/block";
import { DIM, type Line, type Look } from "./draw/line";
import { drawLiveArea, SPINNER_MS, type View } from "./draw/live-area";
import { paragraph } from "./draw/wrap";
import { Screen } from "./screen";
import type { Block } from "./state/conversation";
import type { Key } from "./state/editor";
import type { Appearance } from "./theme";

export interface Subject {
  view(): View;
  appearance(): Appearance;
  key(key: Key): void;
}

/** For what streams. Keys and everything else are drawn at once. */
const FRAME_MS = 40;
/** Dragging a window's edge sends many sizes. */
const RESIZE_MS = 80;
const SETTLE_MS = 500;
const MAX_REDRAWN_ROWS = 5000;

/** Keeps the screen in step with a view. It runs no timer unless something moves. */
export class Painter {
  /** Where the part that scrolls stands, as last drawn. */
  window = { top: 0, page: 0 };
  private screen: Screen | undefined;
  private isReady = false;
  private printed = 0;
  private revision = 0;
  private isTorn = false;
  private hasGarbage = true;
  private paintedAt = 0;
  private due = Infinity;
  private timer: Timer | undefined;
  private resizing: Timer | undefined;

  constructor(private readonly subject: Subject) {}

  look(): Look {
    return { width: this.screen?.columns ?? 80, glyphs: this.subject.appearance().glyphs };
  }

  /** Takes the terminal, and ends when the first frame is on it. */
  async open(): Promise<void> {
    const screen = new Screen({ key: (key) => this.subject.key(key), resize: () => this.resized() });
    this.screen = screen;
    this.paint();
    await screen.ready;
    this.isReady = this.screen === screen;
    this.paint();
    await screen.settled();
  }

  async close(): Promise<void> {
    const { screen } = this;
    try {
      this.paint();
    } finally {
      [this.screen, this.isReady] = [undefined, false];
      clearTimeout(this.timer);
      clearTimeout(this.resizing);
      this.resizing = undefined;
      await screen?.close();
    }
  }

  now(): void {
    this.at(0);
  }

  soon(): void {
    this.at(this.paintedAt + FRAME_MS);
  }

  /** Draws everything again, for a screen that something else has written on. */
  redraw(): void {
    this.isTorn = true;
    this.now();
  }

  bell(): void {
    if (this.isReady) print(STDOUT, "\x07");
  }

  copy(text: string): boolean {
    return this.screen?.copy(text) ?? false;
  }

  private at(time: number): void {
    if (time >= this.due) return;
    clearTimeout(this.timer);
    this.due = time;
    if (time === 0) queueMicrotask(() => this.paint());
    else this.timer = setTimeout(() => this.paint(), Math.max(0, time - performance.now()));
  }

  /** Terminals rewrap their lines each in their own way, so only drawing everything again is sure to be right. */
  private resized(): void {
    clearTimeout(this.resizing);
    this.resizing = setTimeout(() => {
      this.resizing = undefined;
      this.redraw();
    }, RESIZE_MS);
    this.now();
  }

  private paint(): void {
    const { screen } = this;
    clearTimeout(this.timer);
    [this.due, this.paintedAt] = [Infinity, performance.now()];
    if (!screen) return;
    const view = this.subject.view();
    const look = this.look();
    screen.palette = this.subject.appearance().palette;

    const { blocks, revision, activity } = view.conversation;
    let finished: Line[] = [];
    if (this.isReady && !this.resizing) {
      if (this.isTorn || revision !== this.revision) {
        screen.clear();
        [this.printed, this.revision, this.isTorn] = [0, revision, false];
      }
      finished = drawLatest(blocks.slice(this.printed), look);
      this.printed = blocks.length;
    }
    const area = drawLiveArea(view, look, Math.max(1, screen.rows - 2));
    this.window = area;
    screen.show(area, finished);
    if (view.motion && !view.dialog && (activity || view.running)) this.at(this.paintedAt + SPINNER_MS);
    else if (!activity && this.hasGarbage) this.timer = setTimeout(() => this.collect(), SETTLE_MS);
    this.hasGarbage ||= activity !== undefined || finished.length > 0;
  }

  /** Once, in the first pause after work. The runtime would do it bit by bit, through many idle seconds. */
  private collect(): void {
    this.hasGarbage = false;
    Bun.gc(true);
  }
}

/** A long session is drawn from its end, and only as far back as terminals keep lines. */
function drawLatest(blocks: readonly Block[], look: Look): Line[] {
  const drawn: Line[][] = [];
  let rows = 0;
  for (const block of blocks.toReversed()) {
    if (rows >= MAX_REDRAWN_ROWS) {
      drawn.push(paragraph("Earlier messages are not drawn. /export saves all of them.", look.width, DIM));
      break;
    }
    const lines = drawBlock(block, look);
    drawn.push(lines);
    rows += lines.length;
  }
  return drawn.reverse().flat();
}
