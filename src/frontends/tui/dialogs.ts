import { Effect, Semaphore } from "effect";
import type { Prompter } from "../../services/frontend/prompter";
import { type Answer, approvalAnswer, approvalForm, Dialog, type Form, questionForm, recordOf } from "./state/dialog";
import type { Key } from "./state/editor";

export interface DialogHost {
  /** Whether the user is waiting for a question, as after typing `/model`. */
  expectsQuestion(): boolean;
  hasDraft(): boolean;
  /** Takes a key that was meant for the draft. */
  type(key: Key): void;
  opened(expected: boolean): void;
  /** Takes a line that says how a question that came by itself was answered. */
  settled(text: string): void;
  changed(): void;
}

/** Nobody reads a question in less time. */
const READING_MS = 300;
/** A letter that another follows this soon is the start of a word. */
const WORD_GAP_MS = 250;
const FOCUS_KEYS = new Set(["tab", "up", "down"]);

/**
 * Puts questions to the user one at a time. One that comes unbidden must not be answered by keys that were meant for
 * the draft: it takes the keyboard only if there is no draft, ignores Enter at first, and takes a letter for a
 * shortcut only when no other follows.
 */
export class Dialogs {
  private open: { readonly dialog: Dialog; readonly expected: boolean; answer(answer: Answer): void } | undefined;
  private held: { readonly key: Key; readonly timer: Timer } | undefined;
  private arming: Timer | undefined;
  /** How many have been answered. */
  answered = 0;

  constructor(private readonly host: DialogHost) {}

  get current(): Dialog | undefined {
    return this.open?.dialog;
  }

  prompter(): Prompter["Service"] {
    const oneAtATime = Semaphore.makeUnsafe(1).withPermit;
    const ask = (form: Form, mayBeExpected = true): Effect.Effect<Answer> => oneAtATime(this.ask(form, mayBeExpected));
    return {
      present: true,
      approve: (approval) => Effect.map(ask(approvalForm(approval), false), approvalAnswer),
      choose: (question) => Effect.map(ask(questionForm(question)), ({ value, text }) => value ?? (text || undefined)),
      input: ({ title, secret }) =>
        Effect.map(
          ask({ title, blocks: [], options: [], typed: { label: "", secret }, escape: "cancels" }),
          ({ text }) => text || undefined,
        ),
    };
  }

  press(key: Key): void {
    if (!this.open) return;
    const { dialog, expected } = this.open;
    const held = this.release();
    if (held && key.name === "return" && dialog.armed) return this.deliver(held);
    if (held && dialog.takesText()) dialog.write(held);
    else if (held && key.name !== "escape") this.toDraft(held);

    if (key.name === "escape") this.deliver(key);
    else if (!dialog.focused) {
      if (FOCUS_KEYS.has(key.name)) dialog.focused = true;
      else if (key.name !== "return") this.toDraft(key);
    } else if (!expected && dialog.isShortcut(key)) {
      const timer = setTimeout(
        () => this.deliver(this.release() ?? key),
        WORD_GAP_MS + (dialog.armed ? 0 : READING_MS),
      );
      this.held = { key, timer };
    } else if (!expected && key.text !== undefined && !dialog.takesText()) this.toDraft(key);
    else this.deliver(key);
  }

  private ask(form: Form, mayBeExpected: boolean): Effect.Effect<Answer> {
    return Effect.callback<Answer>((resume) => {
      const dialog = new Dialog(form);
      const expected = mayBeExpected && this.host.expectsQuestion();
      const close = (): void => {
        const held = this.release();
        if (held) this.host.type(held);
        clearTimeout(this.arming);
        this.open = undefined;
        this.host.changed();
      };
      const answer = (given: Answer): void => {
        close();
        this.answered++;
        const record = !expected && recordOf(form, given);
        if (record) this.host.settled(record);
        resume(Effect.succeed(given));
      };
      this.open = { dialog, expected, answer };
      if (!expected) this.guard(dialog);
      this.host.opened(expected);
      return Effect.sync(close);
    });
  }

  private guard(dialog: Dialog): void {
    [dialog.focused, dialog.armed] = [!this.host.hasDraft(), false];
    clearTimeout(this.arming);
    this.arming = setTimeout(() => {
      dialog.armed = true;
      this.host.changed();
    }, READING_MS);
  }

  /** Deleting the whole draft gives the keyboard back to the question. */
  private toDraft(key: Key): void {
    const dialog = this.current;
    this.host.type(key);
    if (dialog && this.host.hasDraft()) dialog.focused = false;
    else if (dialog) this.guard(dialog);
  }

  private release(): Key | undefined {
    const { held } = this;
    clearTimeout(held?.timer);
    this.held = undefined;
    return held?.key;
  }

  private deliver(key: Key): void {
    const answer = this.current?.press(key);
    if (answer) this.open?.answer(answer);
    this.host.changed();
  }
}
