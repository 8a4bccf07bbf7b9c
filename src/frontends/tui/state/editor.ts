import { graphemes } from "../draw/wrap";
import { type Draft, draftOf, type Fragment, replaced, slice, typed } from "./draft";

export interface Key {
  /** Such as `ctrl+a`, `shift+return` or `paste`. */
  readonly name: string;
  /** What the key types, or what was pasted. */
  readonly text?: string;
}

type Motion = (draft: Draft) => number;

const left: Motion = ({ text, caret }) => graphemes(text).containing(caret - 1)?.index ?? 0;
const right: Motion = ({ text, caret }) => {
  const here = graphemes(text).containing(caret);
  return here ? here.index + here.segment.length : caret;
};
const lineStart: Motion = ({ text, caret }) => text.slice(0, caret).lastIndexOf("\n") + 1;
const lineEnd: Motion = ({ text, caret }) => `${text}\n`.indexOf("\n", caret);

/** Words as the user's language has them, so that a Chinese sentence is more than one. */
function words(text: string): Intl.SegmentData[] {
  return [...new Intl.Segmenter(undefined, { granularity: "word" }).segment(text)].filter((word) => word.isWordLike);
}
const wordLeft: Motion = ({ text, caret }) => words(text.slice(0, caret)).at(-1)?.index ?? 0;
const wordRight: Motion = ({ text, caret }) => {
  const [word] = words(text.slice(caret));
  return word ? caret + word.index + word.segment.length : text.length;
};

const byKey = (table: Readonly<Record<string, Motion>>): Map<string, Motion> =>
  new Map(Object.entries(table).flatMap(([keys, motion]) => keys.split(" ").map((key) => [key, motion] as const)));

const MOVES = byKey({
  "left ctrl+b": left,
  "right ctrl+f": right,
  "home ctrl+a": lineStart,
  "end ctrl+e": lineEnd,
  "ctrl+left meta+left meta+b": wordLeft,
  "ctrl+right meta+right meta+f": wordRight,
  "ctrl+home": () => 0,
  "ctrl+end": ({ text }) => text.length,
});
const DELETIONS = byKey({ "backspace shift+backspace ctrl+h": left, "delete ctrl+d": right });
/** Deletions that Ctrl+Y brings back. At the end of a line, they take its break. */
const KILLS = byKey({
  "ctrl+w meta+backspace ctrl+backspace": wordLeft,
  "meta+d meta+delete ctrl+delete": wordRight,
  "ctrl+u": (draft) => Math.min(lineStart(draft), left(draft)),
  "ctrl+k": (draft) => Math.max(lineEnd(draft), right(draft)),
});
const NEWLINES = new Set(["shift+return", "meta+return", "ctrl+return", "linefeed", "ctrl+j"]);
const UNDOS = new Set(["ctrl+_", "ctrl+-", "ctrl+/", "ctrl+shift+-", "ctrl+shift+_"]);
const NOTHING = typed("");
const MAX_UNDO = 100;

/** A draft, and the usual editing keys. */
export class Editor {
  draft = draftOf("");
  private killed = NOTHING;
  private earlier: Draft[] = [];
  private inWord = false;

  /** Replaces the draft in a way that can be undone. */
  set(draft: Draft): void {
    this.earlier = [...this.earlier.slice(1 - MAX_UNDO), this.draft];
    this.draft = draft;
    this.inWord = false;
  }

  moveTo(caret: number): void {
    this.draft = { ...this.draft, caret };
    this.inWord = false;
  }

  insert(fragment: Fragment): void {
    const next = replaced(this.draft, this.draft.caret, this.draft.caret, fragment);
    const isLetter = /^[\p{L}\p{N}]$/u.test(fragment.text);
    if (isLetter && this.inWord) this.draft = next;
    else this.set(next);
    this.inWord = isLetter;
  }

  press({ name, text }: Key): void {
    const { draft } = this;
    const move = MOVES.get(name);
    const removal = DELETIONS.get(name) ?? KILLS.get(name);
    if (text !== undefined) this.insert(typed(text));
    else if (move) this.moveTo(move(draft));
    else if (removal) {
      const to = removal(draft);
      const [start, end] = [Math.min(to, draft.caret), Math.max(to, draft.caret)];
      if (start === end) return;
      if (KILLS.has(name)) this.killed = slice(draft, start, end);
      this.set(replaced(draft, start, end, NOTHING));
    } else if (NEWLINES.has(name)) this.insert(typed("\n"));
    else if (name === "ctrl+y") this.insert(this.killed);
    else if (UNDOS.has(name)) [this.draft, this.inWord] = [this.earlier.pop() ?? draft, false];
  }
}
