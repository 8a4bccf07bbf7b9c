import type { Display } from "../../../domain/display";
import { spelledOut } from "../../../domain/plain-text";
import type { Approval, ApprovalAnswer, Question } from "../../../services/frontend/prompter";
import { fullText } from "./draft";
import { Editor, type Key } from "./editor";

export type Option = Question["options"][number] & {
  readonly key?: string;
  /** Chosen too often to be worth a line in the scrollback. */
  readonly routine?: boolean;
};

/** An approval, a question or a request for text, in the one shape in which all are drawn and answered. */
export interface Form {
  readonly title: string;
  readonly blocks: readonly Display[];
  readonly options: readonly Option[];
  /** A last row, which takes text. */
  readonly typed?: { readonly label: string; readonly key?: string; readonly secret?: boolean };
  /** What Esc does, as a verb. */
  readonly escape: string;
}

/** Neither field is set when the user backs out. */
export interface Answer {
  readonly value?: string;
  readonly text?: string;
}

/** A longer list is filtered by typing, and a shorter one is answered by a digit. */
const MAX_NUMBERED = 9;

/** What the user agrees to must be seen whole, so control characters are spelled out and not dropped. */
function revealed(display: Display): Display {
  if (display.kind === "diff") return { ...display, path: spelledOut(display.path), patch: spelledOut(display.patch) };
  return "text" in display ? { ...display, text: spelledOut(display.text) } : display;
}

export function approvalForm({ tool, summary, reasons, preview, rules }: Approval): Form {
  const detail = spelledOut(rules.join(", "));
  const lasting = [
    { value: "session", key: "s", label: "Allow for this session", detail },
    { value: "permanent", key: "p", label: "Always allow", detail },
  ];
  const why: Display[] = reasons.length > 0 ? [{ kind: "text", text: reasons.join("\n"), tone: "dim" }] : [];
  return {
    title: spelledOut(preview?.kind === "code" ? `Allow ${tool}?` : `Allow ${tool}(${summary})?`),
    blocks: [...why, ...(preview ? [preview] : [])].map(revealed),
    options: [
      { value: "once", key: "o", label: "Allow once", routine: true },
      ...(rules.length > 0 ? lasting : []),
      { value: "deny", key: "d", label: "Deny" },
    ],
    typed: { key: "m", label: "Deny with a message" },
    escape: "denies",
  };
}

export function approvalAnswer({ value, text }: Answer): ApprovalAnswer {
  if (value === "once" || value === "session" || value === "permanent") return { decision: value };
  return { decision: "deny", message: text || undefined };
}

export function questionForm({ title, blocks = [], options, freeText }: Question): Form {
  const isNumbered = options.length <= MAX_NUMBERED;
  return {
    title,
    blocks: blocks.map(revealed),
    options: options.map((option, at) => ({ ...option, key: isNumbered ? String(at + 1) : undefined })),
    typed: freeText ? { label: "Type an answer" } : undefined,
    escape: "cancels",
  };
}

/** The question and its answer in a line. */
export function recordOf({ title, options, typed }: Form, { value, text }: Answer): string | undefined {
  const option = options.find((one) => one.value === value);
  if (option?.routine || typed?.secret) return undefined;
  const written = text && (typed?.key ? `${typed.label}: ${text}` : text);
  return `${title} ${option ? [option.label, option.detail].filter(Boolean).join(": ") : written || (typed?.key ? "Deny" : "Not answered.")}`;
}

/** A form while it is being answered. */
export class Dialog {
  selected = 0;
  /** The typed answer, or the filter of a long list. */
  readonly editor = new Editor();
  /** False while keys go to the user's draft. */
  focused = true;
  /** False for the first moment, in which Enter cannot be meant for a form that nobody has read. */
  armed = true;

  constructor(readonly form: Form) {}

  options(): readonly Option[] {
    if (!this.isFiltered()) return this.form.options;
    const words = fullText(this.editor.draft).toLowerCase().split(" ");
    return this.form.options.filter(({ label, detail = "" }) =>
      words.every((word) => `${label} ${detail}`.toLowerCase().includes(word)),
    );
  }

  isTyping(): boolean {
    return this.form.typed ? this.selected === this.form.options.length : this.isFiltered();
  }

  isShortcut({ text }: Key): boolean {
    return !this.isTyping() && this.rowOfShortcut(text) >= 0;
  }

  /** Whether the form has a use for typed text. */
  takesText(): boolean {
    return this.isTyping() || (this.form.typed !== undefined && !this.form.typed.key);
  }

  press(key: Key): Answer | undefined {
    const options = this.options();
    const rows = Math.max(1, options.length + (this.form.typed ? 1 : 0));
    if (key.name === "escape") return {};
    if (key.name === "return") return this.armed ? this.answer() : undefined;
    if (key.name === "up" || key.name === "ctrl+p") this.selected = (this.selected + rows - 1) % rows;
    else if (["down", "ctrl+n", "tab"].includes(key.name)) this.selected = (this.selected + 1) % rows;
    else if (this.isShortcut(key)) {
      this.selected = this.rowOfShortcut(key.text);
      return this.isTyping() ? undefined : this.answer();
    } else if (this.isTyping() || (key.text !== undefined && this.takesText())) this.write(key);
    return undefined;
  }

  write(key: Key): void {
    this.selected = this.form.typed ? this.form.options.length : 0;
    this.editor.press(key);
  }

  private isFiltered(): boolean {
    return !this.form.typed && this.form.options.length > MAX_NUMBERED;
  }

  private rowOfShortcut(text: string | undefined): number {
    const keys = [...this.form.options, this.form.typed].map((row) => row?.key);
    return text === undefined ? -1 : keys.indexOf(text.toLowerCase());
  }

  private answer(): Answer | undefined {
    if (this.form.typed && this.isTyping()) return { text: fullText(this.editor.draft).trim() };
    const option = this.options()[this.selected];
    return option && { value: option.value };
  }
}
