import type { CommandInfo } from "../../commands/command";
import { caretInRow } from "./draw/input";
import { commandItems, FileIndex, type Menu, type Word, wordAt } from "./state/completion";
import { type Draft, draftOf, FOLD, fullText, pasted, replaced, typed } from "./state/draft";
import { Editor, type Key } from "./state/editor";

/** What the user sends. `typed` leaves out folded pastes, in which a `/`, `!` or `@` means nothing. */
export interface Submission {
  readonly text: string;
  readonly typed: string;
}

export interface ComposerHost {
  commands(): Promise<readonly CommandInfo[]>;
  files(): Promise<readonly string[]>;
  history(): readonly string[];
  width(): number;
  submit(submission: Submission): void;
  changed(): void;
}

/** The input: a draft, with completion and earlier prompts. */
export class Composer {
  menu: Menu | undefined;
  private readonly editor = new Editor();
  private word: Word | undefined;
  private commands: readonly CommandInfo[] = [];
  private files = new FileIndex([]);
  /** The earlier prompts and the draft after them, while Up and Down go through these. */
  private recall: { readonly drafts: Draft[]; at: number } | undefined;

  constructor(private readonly host: ComposerHost) {}

  get draft(): Draft {
    return this.editor.draft;
  }

  set(draft: Draft): void {
    this.editor.set(draft);
    this.word = this.menu = this.recall = undefined;
  }

  /** Puts messages that were not sent back in front of the draft. */
  restore(texts: readonly string[]): void {
    for (const text of texts.toReversed()) {
      const next = replaced(this.draft, 0, 0, typed(this.draft.text ? `${text}\n` : text));
      this.set({ ...next, caret: next.text.length });
    }
  }

  /** Edits the draft, and does nothing else. */
  type(key: Key): void {
    if (key.name === "paste") this.editor.insert(pasted(key.text ?? ""));
    else this.editor.press(key);
  }

  closeMenu(): void {
    this.word = this.menu = undefined;
  }

  press(key: Key): void {
    const { menu, draft } = this;
    const step = ["up", "ctrl+p"].includes(key.name) ? -1 : ["down", "ctrl+n"].includes(key.name) ? 1 : 0;
    if (step && menu) this.menu = { ...menu, selected: (menu.selected + menu.items.length + step) % menu.items.length };
    else if (step) this.moveRow(step);
    else if (key.name === "return") this.enter();
    else {
      if (key.name === "tab") this.accept();
      else this.type(key);
      if (key.name === "tab" || this.draft !== draft) this.complete();
    }
  }

  private enter(): void {
    const item = this.menu?.items[this.menu.selected];
    if (item && !item.exact) {
      const isFile = this.word?.kind === "file";
      this.accept();
      if (isFile) return this.complete();
    }
    const { draft } = this;
    if (draft.text[draft.caret - 1] === "\\") {
      return this.editor.set(replaced(draft, draft.caret - 1, draft.caret, typed("\n")));
    }
    const text = fullText(draft);
    if (!text.trim()) return;
    this.set(draftOf(""));
    this.host.submit({ text, typed: draft.text.replaceAll(FOLD, " ") });
  }

  private accept(): void {
    const item = this.menu?.items[this.menu.selected];
    if (item && this.word) this.editor.set(replaced(this.draft, this.word.start, this.draft.caret, typed(item.text)));
  }

  private moveRow(step: 1 | -1): void {
    const caret = caretInRow(this.draft, this.host.width(), step);
    const isRecalled = this.recall !== undefined && this.recall.drafts[this.recall.at] === this.draft;
    if (caret !== undefined && !isRecalled) return this.editor.moveTo(caret);
    if (!this.recall) {
      const drafts = [...this.host.history().map(draftOf), this.draft];
      this.recall = { drafts, at: drafts.length - 1 };
    }
    const { recall } = this;
    const next = recall.drafts[recall.at + step];
    if (!next) return caret === undefined ? undefined : this.editor.moveTo(caret);
    recall.drafts[recall.at] = this.draft;
    recall.at += step;
    this.editor.set(next);
  }

  /** Skills and files come and go, so they are listed afresh for each word. */
  private complete(): void {
    const before = this.word;
    const word = wordAt(this.draft);
    this.word = word;
    if (word && (before?.kind !== word.kind || before.start !== word.start)) void this.load(word.kind);
    this.list();
  }

  private async load(kind: Word["kind"]): Promise<void> {
    if (kind === "command") this.commands = await this.host.commands();
    else this.files = new FileIndex(await this.host.files());
    this.list();
    this.host.changed();
  }

  private list(): void {
    const { word, menu } = this;
    const items = !word
      ? []
      : word.kind === "file"
        ? this.files.items(word.query)
        : commandItems(this.commands, word.query);
    const isSame = items.length === menu?.items.length && items.every(({ text }, at) => text === menu.items[at]?.text);
    const selected = isSame && !items[0]?.exact ? menu.selected : 0;
    this.menu = items.length > 0 ? { items, selected } : undefined;
  }
}
