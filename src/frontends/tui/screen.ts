import { CliRenderer, type KeyEvent, type OptimizedBuffer, Renderable, RGBA, TextAttributes } from "@opentui/core";
import type { ScrollbackSurface } from "@opentui/core";
import type { Drawing } from "./draw/input";
import type { Line, Style } from "./draw/line";
import type { Key } from "./state/editor";
import type { Palette } from "./theme";

export interface ScreenHandlers {
  key(key: Key): void;
  resize(): void;
}

const FIRST_HEIGHT = 5;
/** OpenTUI refuses a commit that is larger than one frame's output. */
const COMMIT_CELLS = 16_000;
/** A terminal that has gone away confirms nothing. */
const CLOSE_MS = 1000;

const FOREGROUND_REPLY = /^\x1b\]10;rgb:(\w\w)\w*\/(\w\w)\w*\/(\w\w)/;

const colors = new Map<string, RGBA>();
const OWN_COLOR = RGBA.defaultForeground();

class Lines extends Renderable {
  lines: readonly Line[] = [];
  palette: Palette | undefined;

  protected override renderSelf(buffer: OptimizedBuffer): void {
    const color = (name: Style["color"]): RGBA | undefined => {
      const hex = name && this.palette?.[name];
      return hex ? colors.getOrInsertComputed(hex, RGBA.fromHex) : undefined;
    };
    this.lines.forEach((line, y) => {
      let x = 0;
      for (const { text, style } of line) {
        if (text)
          buffer.drawText(text, x, y, color(style.color) ?? OWN_COLOR, color(style.background), attributesOf(style));
        x += Bun.stringWidth(text);
      }
    });
  }
}

function attributesOf({ bold, italic, underline, strike }: Style): number {
  const { BOLD, ITALIC, UNDERLINE, STRIKETHROUGH } = TextAttributes;
  return (bold ? BOLD : 0) | (italic ? ITALIC : 0) | (underline ? UNDERLINE : 0) | (strike ? STRIKETHROUGH : 0);
}

function keyOf({ name, ctrl, meta, option, shift, sequence, super: command }: KeyEvent): Key {
  const alt = meta || option;
  const types = !ctrl && !alt && !command && /^\P{Cc}+$/u.test(sequence);
  const base = name === "kpenter" ? "return" : name;
  const modifiers = `${ctrl ? "ctrl+" : ""}${alt && name !== "escape" ? "meta+" : ""}${shift ? "shift+" : ""}`;
  return { name: modifiers + base, text: types ? sequence : undefined };
}

/** The terminal, from when we take it until we give it back: its own scrollback, and a live area under that. */
export class Screen {
  palette: Palette | undefined;
  readonly ready: Promise<void>;
  private readonly renderer: CliRenderer;
  private readonly live: Lines;
  private printer: { readonly surface: ScrollbackSurface; readonly lines: Lines } | undefined;
  private drawing: Drawing = { lines: [] };

  constructor(handlers: ScreenHandlers) {
    const { stdin, stdout } = process;
    // `createCliRenderer` would drop the keys that come before it returns.
    const renderer = new CliRenderer(stdin, stdout, stdout.columns || 80, stdout.rows || 24, {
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
    this.live = new Lines(renderer, { width: "100%", height: "100%" });
    renderer.root.add(this.live);
    // OpenTUI always colours the cursor, by default white. Grey shows on any background, until the terminal names its own.
    renderer.setCursorColor(RGBA.fromHex("#808080"));
    renderer.subscribeOsc((reply) => {
      const channels = FOREGROUND_REPLY.exec(reply)?.slice(1);
      if (channels) renderer.setCursorColor(RGBA.fromHex(`#${channels.join("")}`));
    });
    renderer.keyInput.on("keypress", (event) => handlers.key(keyOf(event)));
    renderer.keyInput.on("paste", ({ bytes }) =>
      handlers.key({ name: "paste", text: new TextDecoder().decode(bytes) }),
    );

    let { terminalWidth: width, terminalHeight: height } = renderer;
    renderer.on("resize", () => {
      this.place();
      if (width === renderer.terminalWidth && height === renderer.terminalHeight) return;
      ({ terminalWidth: width, terminalHeight: height } = renderer);
      handlers.resize();
    });
    this.ready = renderer.setupTerminal();
  }

  get columns(): number {
    return this.renderer.terminalWidth;
  }

  get rows(): number {
    return this.renderer.terminalHeight;
  }

  /** Replaces the live area, and adds `finished` to the scrollback, in one frame. */
  show(drawing: Drawing, finished: readonly Line[] = []): void {
    this.drawing = drawing;
    this.renderer.footerHeight = Math.max(1, drawing.lines.length);
    this.place();
    const batch = Math.max(1, Math.floor(COMMIT_CELLS / this.columns));
    for (let at = 0; at < finished.length; at += batch) this.print(finished.slice(at, at + batch));
  }

  /** Empties the screen and the scrollback. */
  clear(): void {
    this.renderer.resetSplitFooterForReplay({ clearSavedLines: true });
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
    const bounded = (work: Promise<void>): Promise<void> => Promise.race([work.catch(() => {}), Bun.sleep(CLOSE_MS)]);
    await bounded(this.ready.then(() => this.settled()));
    await bounded(Promise.try(() => this.show({ lines: [[]], caret: { x: 0, y: 0 } })).then(() => this.settled()));
    this.renderer.destroy();
    await bounded(this.renderer.closed);
  }

  /** A new height takes effect only once earlier output is written. Until then, the end of the drawing is shown. */
  private place(): void {
    const { lines, caret } = this.drawing;
    const hidden = Math.max(0, lines.length - this.renderer.height);
    this.live.lines = lines.slice(hidden);
    this.live.palette = this.palette;
    const y = (caret?.y ?? -1) - hidden;
    this.renderer.setCursorPosition((caret?.x ?? 0) + 1, Math.max(0, y) + 1, y >= 0);
    this.live.requestRender();
  }

  private print(finished: readonly Line[]): void {
    if (!this.printer) {
      const surface = this.renderer.createScrollbackSurface();
      this.printer = { surface, lines: new Lines(surface.renderContext, { width: "100%" }) };
      surface.root.add(this.printer.lines);
    }
    const { surface, lines } = this.printer;
    lines.lines = finished;
    lines.palette = this.palette;
    lines.height = finished.length;
    surface.render();
    surface.commitRows(0, finished.length);
  }
}
