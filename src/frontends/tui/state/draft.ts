import { inert } from "../../../domain/plain-text";

/** Stands in the text for a folded paste, which so moves and is deleted as one character. Unicode sets it aside for such use. */
export const FOLD = "\ufdd0";

export interface Fragment {
  readonly text: string;
  /** One for each `FOLD` in the text, in order. */
  readonly pastes: readonly string[];
}

export interface Draft extends Fragment {
  /** An offset in `text`. */
  readonly caret: number;
}

const FOLD_LINES = 10;
const FOLD_CHARACTERS = 1000;
/** Past this size, even text that the user asked to edit is folded, since each key lays out the whole draft. */
const MAX_UNFOLDED = 20_000;

/** Some terminals and multiplexers send a paste's line breaks and tabs as key codes. */
const KEY_CODE = /\x1b\[(?:(\d+)(?:;(\d+))?u|27;(\d+);(\d+)~)/g;

function characterOf(_: string, code?: string, modifiers?: string, oldModifiers?: string, oldCode?: string): string {
  const point = Number(code ?? oldCode);
  const control = (modifiers ?? oldModifiers) === "5" ? point & 0x1f : point;
  return [9, 10, 13].includes(control) ? String.fromCharCode(control) : "";
}

function cleaned(text: string): string {
  return inert(text.replace(KEY_CODE, characterOf).replace(/\r\n?/g, "\n"));
}

export function typed(text: string): Fragment {
  const clean = cleaned(text);
  const folds = clean.length > MAX_UNFOLDED || clean.includes(FOLD);
  return folds ? { text: FOLD, pastes: [clean] } : { text: clean, pastes: [] };
}

export function pasted(text: string): Fragment {
  const clean = cleaned(text);
  const folds = clean.length > FOLD_CHARACTERS || clean.split("\n").length > FOLD_LINES;
  return folds ? { text: FOLD, pastes: [clean] } : typed(clean);
}

export function draftOf(text: string): Draft {
  const fragment = typed(text);
  return { ...fragment, caret: fragment.text.length };
}

/** The text with its pastes unfolded. */
export function fullText({ text, pastes }: Fragment): string {
  let at = 0;
  return text.replaceAll(FOLD, () => pastes[at++] ?? "");
}

const foldsBefore = (text: string, offset: number): number => text.slice(0, offset).split(FOLD).length - 1;

export function slice({ text, pastes }: Draft, start: number, end: number): Fragment {
  return { text: text.slice(start, end), pastes: pastes.slice(foldsBefore(text, start), foldsBefore(text, end)) };
}

/** Replaces a range, and leaves the caret after what was put there. */
export function replaced(draft: Draft, start: number, end: number, fragment: Fragment): Draft {
  const { text, pastes } = draft;
  const first = foldsBefore(text, start);
  const count = foldsBefore(text, end) - first;
  return {
    text: text.slice(0, start) + fragment.text + text.slice(end),
    pastes: count + fragment.pastes.length === 0 ? pastes : pastes.toSpliced(first, count, ...fragment.pastes),
    caret: start + fragment.text.length,
  };
}
