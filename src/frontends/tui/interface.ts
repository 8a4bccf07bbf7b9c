import { Effect } from "effect";
import type { App } from "../../app";
import type { CommandResult } from "../../commands/command";
import type { AgentEvent } from "../../domain/event";
import { PERMISSION_MODES } from "../../domain/flags";
import { gitBranch } from "../../host/git-branch";
import { Composer, type Submission } from "./composer";
import { Dialogs } from "./dialogs";
import type { Dialogue, Finish } from "./dialogue";
import { draftWidth, type View } from "./draw/live-area";
import type { StatusFacts } from "./draw/status-line";
import { Handover } from "./handover";
import { History } from "./history";
import { Outbox } from "./outbox";
import { Pages } from "./pages";
import { Painter } from "./painter";
import { Conversation } from "./state/conversation";
import { draftOf, fullText } from "./state/draft";
import type { Key } from "./state/editor";
import { appearanceOf } from "./theme";

const STREAMED = new Set<AgentEvent["type"]>(["text_delta", "reasoning_delta", "tool_progress"]);
/** After a turn this long, the user may be looking elsewhere. */
const LONG_TURN_MS = 20_000;

/** The full interface: it holds the view state, and turns keys into requests to the app. */
export class Interface implements Dialogue {
  private app: App | undefined;
  private readonly started = Promise.withResolvers<App>();
  private appearance = appearanceOf(process.env);
  private readonly conversation = new Conversation();
  private readonly pages = new Pages(this.conversation);
  /** Read again after each change. */
  private status: StatusFacts | undefined;
  private readonly shown = { statusLine: true, details: false, sidebar: false, scroll: 0, hint: "" };
  private readonly history = new History((text) => this.emit({ type: "notice", level: "warning", text }));

  private readonly painter: Painter = new Painter({
    view: () => this.view(),
    appearance: () => this.appearance,
    key: (key) => {
      // OpenTUI would log the error and go on.
      try {
        this.press(key);
      } catch (error) {
        this.finish(error);
      }
    },
  });

  private readonly composer: Composer = new Composer({
    commands: async () => Effect.runPromise((await this.started.promise).commands),
    files: async () => Effect.runPromise((await this.started.promise).attachable),
    history: () => this.history.read(),
    width: () => draftWidth(this.painter.look()),
    submit: (submission) => this.submit(submission),
    changed: () => this.painter.now(),
  });

  private readonly dialogs: Dialogs = new Dialogs({
    expectsQuestion: () =>
      this.app ? this.outbox.running !== undefined && !this.conversation.activity : this.dialogs.answered > 0,
    hasDraft: () => this.composer.draft.text !== "",
    type: (key) => this.composer.type(key),
    settled: (text) => this.app && this.conversation.add({ kind: "notice", level: "info", text }),
    opened: (expected) => {
      this.pages.greet(this.app);
      this.composer.closeMenu();
      this.shown.scroll = 0;
      if (!expected && this.app) this.painter.bell();
      this.changed();
    },
    changed: () => this.painter.now(),
  });

  private readonly outbox: Outbox = new Outbox({
    result: (result) => this.carryOut(result),
    failure: (text) => this.emit({ type: "notice", level: "error", text }),
    returned: (texts) => this.composer.restore(texts),
    changed: () => this.changed(),
  });

  private readonly handover = new Handover(this.painter, (text) => this.emit({ type: "notice", level: "error", text }));

  readonly stop = this.outbox.stop;
  readonly prompter = this.dialogs.prompter();

  constructor(private readonly finish: Finish) {}

  async open(): Promise<void> {
    process.on("SIGTSTP", this.handover.suspend);
    process.stdin.once("end", () => this.finish());
    await this.painter.open();
  }

  begin(app: App, commands: readonly string[]): void {
    this.app = app;
    this.appearance = appearanceOf(process.env, app.settings.ui.theme);
    this.pages.greet(app);
    this.pages.show(app);
    this.started.resolve(app);
    this.history.open(app.project);
    this.outbox.start(app, commands);
    this.changed();
  }

  close(): Promise<void> {
    this.pages.release();
    this.conversation.foldSteps();
    this.app = undefined;
    return this.painter.close();
  }

  /** Ctrl+C reaches us as a signal only while an editor has the terminal, and is then meant for that. */
  interrupted(): void {
    if (!this.handover.isAway) this.finish();
  }

  emit(event: AgentEvent): void {
    if (this.pages.holds(event)) return;
    const now = performance.now();
    this.conversation.apply(event, now);
    if (STREAMED.has(event.type)) return event.from ? undefined : this.painter.soon();
    this.status = undefined;
    if (event.from) return this.painter.soon();

    if (event.type === "user") this.outbox.delivered();
    if (event.type === "turn_start") this.shown.details = false;
    if (event.type === "conversation" && this.app) this.pages.show(this.app);
    const isLong = (this.conversation.elapsed(now) ?? 0) > LONG_TURN_MS;
    if (event.type === "turn_end" && event.reason !== "interrupted" && isLong) this.painter.bell();
    if (event.type === "assistant" || event.type === "turn_end") this.painter.now();
    else this.painter.soon();
  }

  private view(): View {
    const { app, conversation, composer, outbox } = this;
    this.status ??= app && { ...app.status(), branch: gitBranch(app.project.root) };
    return {
      ...this.shown,
      conversation,
      draft: composer.draft,
      menu: composer.menu,
      dialog: this.dialogs.current,
      status: this.status,
      queued: outbox.queued(),
      running: outbox.running,
      now: performance.now(),
      motion: this.appearance.motion,
    };
  }

  private changed(): void {
    this.status = undefined;
    this.painter.now();
  }

  private press(key: Key): void {
    const { composer, dialogs, shown, painter } = this;
    shown.hint = "";
    painter.now();
    const isIdle = !composer.draft.text && !dialogs.current;
    switch (key.name) {
      case "ctrl+c":
        if (this.outbox.isBusy()) return void Effect.runFork(this.outbox.stop);
        return composer.draft.text ? composer.set(draftOf("")) : this.finish();
      case "ctrl+z":
        return this.handover.suspend();
      case "ctrl+l":
        return this.conversation.newPage();
      case "ctrl+t":
        [shown.sidebar, shown.scroll] = [!shown.sidebar, 0];
        return;
      case "shift+tab":
        return this.cycleMode();
      case "pageup":
      case "pagedown":
        shown.scroll = Math.max(0, painter.window.top + (key.name === "pageup" ? -1 : 1) * painter.window.page);
        painter.window = { ...painter.window, top: shown.scroll };
        return;
      default:
    }
    if (dialogs.current) dialogs.press(key);
    else if (key.name === "escape") this.escape();
    else if (key.name === "ctrl+g") this.handover.edit(fullText(composer.draft), (text) => composer.set(draftOf(text)));
    else if (key.name === "ctrl+b" && this.outbox.isBusy()) this.background();
    else if (key.name === "ctrl+d" && isIdle && !this.outbox.isBusy()) this.finish();
    else if (key.name === "return" && isIdle) [shown.details, shown.scroll] = [!shown.details, 0];
    else composer.press(key);
  }

  private escape(): void {
    if (this.composer.menu) this.composer.closeMenu();
    else if (this.outbox.isBusy()) Effect.runFork(this.outbox.stop);
    else this.shown.details = this.shown.sidebar = false;
  }

  private cycleMode(): void {
    if (!this.app) return;
    const at = PERMISSION_MODES.indexOf(this.app.status().mode);
    const mode = PERMISSION_MODES[(at + 1) % PERMISSION_MODES.length] ?? "default";
    this.app.setMode(mode);
    if (!this.shown.statusLine) this.shown.hint = `Permission mode: ${mode}`;
    this.changed();
  }

  private background(): void {
    const tell = (moved: boolean): void => {
      this.shown.hint = moved ? "Moved to the background." : "Nothing is running that can go to the background.";
      this.changed();
    };
    if (this.app) Effect.runFork(Effect.map(this.app.background, tell));
  }

  private submit(submission: Submission): void {
    this.conversation.foldSteps();
    this.history.add(submission.text);
    this.outbox.add(submission);
  }

  private carryOut({ panel, action, draft }: CommandResult): void {
    if (panel) this.conversation.foldSteps();
    if (draft) this.composer.restore([draft]);
    if (panel) this.conversation.add({ kind: "panel", panel });
    if (action?.kind === "exit") this.finish();
    if (action?.kind === "statusline") this.shown.statusLine = !this.shown.statusLine;
    if (action?.kind === "copy") {
      const isCopied = this.painter.copy(action.text);
      const text = isCopied
        ? "Sent to the terminal's clipboard."
        : "This terminal has no clipboard access. Use /export.";
      this.conversation.add({ kind: "notice", level: isCopied ? "info" : "warning", text });
    }
  }
}
