import { print, STDOUT } from "../../host/stdio";
import { drawBlock } from "./draw/block";
import type { Line, Look } from "./draw/line";
import { drawLiveArea, SPINNER_MS, type View } from "./draw/live-area";
import type { Block, Output } from "./state/conversation";
import type { Key } from "./state/editor";
import { Screen } from "./terminal/screen";
import type { Appearance } from "./theme";

export interface Subject {
  view(): View;
  appearance(): Appearance;
  key(key: Key): void;
}

/** For what streams. Keys and everything else are drawn at once. */
const FRAME_MS = 46;
/** Dragging a window's edge sends many sizes, and tmux holds each back for up to 250 ms. */
const RESIZE_MS = 300;
const FIRST_FRAME_MS = 50;
/** Longer than a screen waits for a terminal's first answer. */
const OPENING_MS = 1500;
const RECENT_BLOCKS = 100;
const SETTLE_MS = 500;
const VOIDED: Block = { kind: "notice", level: "warning", text: "The reply above broke off, and starts again." };

/** Keeps the screen in step with a view. It runs no timer unless something moves. */
export class Painter {
  /** Where the part that scrolls stands, as last drawn. */
  window = { top: 0, page: 0 };
  private screen: Screen | undefined;
  private opening: Promise<void> | undefined;
  private isReady = false;
  /** The rows of the reply that is streaming, while nothing else lies among them. */
  private replyRows = Infinity;
  /** Nothing is drawn during it. */
  private refitting: Promise<void> | undefined;
  /** The last blocks on this page. */
  private recent: Block[] = [];
  /** Whether the last frame was one of a series, such as a stream's, and so may have crossed a resize. */
  private isMoving = false;
  private resizedAt = 0;
  private hasGarbage = true;
  private paintedAt = 0;
  private due = Infinity;
  private timer: Timer | undefined;
  private resizing: Timer | undefined;

  constructor(private readonly subject: Subject) {}

  look(): Look {
    return { width: this.screen?.columns ?? 80, glyphs: this.subject.appearance().glyphs };
  }

  /** Takes the terminal, and ends when the first frame is on it. A slow link is not waited for. */
  async open(): Promise<void> {
    const screen = new Screen({ key: (key) => this.subject.key(key), resize: () => this.resized() });
    [this.screen, this.replyRows, this.recent] = [screen, Infinity, []];
    this.paint();
    this.opening = screen.ready.then(() => {
      this.isReady = this.screen === screen;
      this.paint();
    });
    await Promise.race([this.opening, Bun.sleep(FIRST_FRAME_MS)]);
  }

  async close(): Promise<void> {
    const { screen } = this;
    try {
      if (!this.isReady) await Promise.race([this.opening, Bun.sleep(OPENING_MS)]);
      if (this.resizing) this.refitToSize();
      this.paint();
      while (this.refitting) await this.refitting;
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
    else this.timer = setTimeout(() => this.paint(true), Math.max(0, time - performance.now()));
  }

  private resized(): void {
    if (!this.resizing) this.resizedAt = performance.now();
    clearTimeout(this.resizing);
    this.resizing = setTimeout(() => this.refitToSize(), RESIZE_MS);
    this.replyRows = Infinity;
  }

  private refitToSize(): void {
    clearTimeout(this.resizing);
    this.resizing = undefined;
    this.refit(async (screen) => {
      if (!this.isMoving || !(await screen.wasCrossedAt(this.resizedAt))) return screen.refit();
      // That frame went to the wrong rows, and may have overwritten finished ones.
      this.subject
        .view()
        .conversation.output.unshift({ kind: "history", blocks: this.recent.splice(0), rows: screen.rows });
      return screen.abandonPage();
    });
  }

  private refit(work: (screen: Screen) => Promise<unknown>): void {
    const refitting = Promise.all([this.refitting, this.opening])
      .then(() => this.screen && work(this.screen))
      .then(() => {
        if (this.refitting === refitting) this.refitting = undefined;
        this.paint();
      });
    this.refitting = refitting;
  }

  private paint(isMoving = false): void {
    const { screen } = this;
    clearTimeout(this.timer);
    [this.due, this.paintedAt] = [Infinity, performance.now()];
    if (!screen || this.resizing || this.refitting) return;
    if (screen.isResized()) return this.resized();
    this.isMoving = isMoving;
    const view = this.subject.view();
    const { output, activity } = view.conversation;
    // Nothing can be printed yet, and the live area must not run ahead of it.
    if (!this.isReady && output.length > 0) return;
    const look = this.look();
    screen.appearance = this.subject.appearance();

    const finished = this.drain(output, look);
    const area = drawLiveArea(view, look, Math.max(1, screen.rows - 2));
    this.window = area;
    screen.show(area, finished);
    if (view.motion && !view.dialog && (activity || view.running)) this.at(this.paintedAt + SPINNER_MS);
    else if (!activity && this.hasGarbage) this.timer = setTimeout(() => this.collect(), SETTLE_MS);
    this.hasGarbage ||= activity !== undefined || finished.length > 0;
  }

  /** Draws the waiting blocks, up to the first change to what is printed already. */
  private drain(output: Output[], look: Look): Line[] {
    const drawn: Line[][] = [];
    for (let next = output.shift(); next; next = output.shift()) {
      if (next.kind === "new page" || next.kind === "void reply") {
        this.takeBack(next.kind, output);
        break;
      }
      const lines = drawBlock(next, look);
      this.replyRows = next.kind === "reply" ? (next.opens ? 0 : this.replyRows) + lines.length : Infinity;
      this.recent.push(...(next.kind === "history" ? next.blocks.slice(-RECENT_BLOCKS) : [next]));
      drawn.push(lines);
    }
    this.recent.splice(0, this.recent.length - RECENT_BLOCKS);
    return drawn.flat();
  }

  private takeBack(what: "new page" | "void reply", output: Output[]): void {
    this.recent = [];
    if (what === "new page") this.refit((screen) => screen.refit("page"));
    else this.refit(async (screen) => (await screen.refit(this.replyRows)) || output.unshift(VOIDED));
  }

  /** Once, in the first pause after work. The runtime would do it bit by bit, through many idle seconds. */
  private collect(): void {
    this.hasGarbage = false;
    Bun.gc(true);
  }
}
