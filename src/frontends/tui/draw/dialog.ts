import type { Dialog, Form, Option } from "../state/dialog";
import { draftOf } from "../state/draft";
import { drawDisplay } from "./display";
import { aroundCaret, drawDraft, type Drawing, stacked } from "./input";
import { ACCENT, clipped, DIM, type Line, type Look, narrowed, PLAIN, prefixed, remembered, spaced } from "./line";
import { spaces, span } from "./line";
import { columnOf } from "./table";
import { aroundSelected, type Window, windowOf } from "./window";
import { paragraph, wrap } from "./wrap";

const MAX_OPTIONS = 10;
const FEW_OPTIONS = 4;
const MIN_ALIGNED_WIDTH = 60;
const MAX_TYPED_ROWS = 3;

const drawBody = remembered(({ title, blocks }: Form, look: Look): Line[] => {
  const inner = narrowed(look, 2);
  const heading = prefixed(
    paragraph(title, inner.width, { bold: true }),
    span(`${look.glyphs.waiting} `, { color: "warning" }),
  );
  return spaced([heading, ...blocks.map((block) => prefixed(drawDisplay(block, inner), spaces(2)))]);
});

/** What is asked, which scrolls when it is long, and under it the ways to answer. */
export function drawDialog(dialog: Dialog, height: number, scroll: number, look: Look): Drawing & Window {
  const answers = stacked([
    drawOptions(dialog, Math.max(1, Math.min(MAX_OPTIONS, Math.floor(height / 2))), look),
    drawTyped(dialog, look),
    { lines: [[], [spaces(2), ...clipped([span(hintOf(dialog, look), DIM)], narrowed(look, 2))]] },
  ]);
  const body = windowOf(drawBody(dialog.form, look), height - answers.lines.length - 1, scroll, look);
  return { ...body, ...stacked([body, { lines: [[]] }, answers]) };
}

function drawOptions(dialog: Dialog, height: number, look: Look): Drawing {
  const options = dialog.options();
  const inner = narrowed(look, 2);
  const described = options.filter(({ detail }) => detail).map(({ label }) => label);
  const column = look.width < MIN_ALIGNED_WIDTH ? 0 : columnOf(described, Math.floor(look.width / 2));
  const rows = options.map(({ label, detail, key }: Option, at): Line[] => {
    const isSelected = dialog.focused && at === dialog.selected;
    const line = [
      span(label, isSelected ? { ...ACCENT, bold: true } : PLAIN),
      ...(detail ? [spaces(column - Bun.stringWidth(label)), span(`  ${detail}`, DIM)] : []),
    ];
    const shortcut = span(key ? `${key}  ` : "", DIM);
    const room = narrowed(inner, shortcut.text.length);
    // What one key agrees to is shown whole.
    const lines = prefixed(
      isSelected || options.length <= FEW_OPTIONS ? wrap(line, room.width) : [clipped(line, room)],
      shortcut,
    );
    return prefixed(lines, isSelected ? span(`${look.glyphs.prompt} `, ACCENT) : spaces(2));
  });
  const hidden = rows.length - height;
  const rest = hidden > 0 ? [[span(`  ${look.glyphs.more} ${hidden} more`, DIM)]] : [];
  const shown = aroundSelected(rows, dialog.selected, height).map((lines) => ({
    lines,
    caret: lines === rows[dialog.selected] ? { x: 0, y: 0 } : undefined,
  }));
  return stacked([...shown, { lines: rest }]);
}

function drawTyped(dialog: Dialog, look: Look): Drawing {
  const { form, editor, focused } = dialog;
  const isActive = dialog.isTyping();
  if (!form.typed && !editor.draft.text) return { lines: [] };
  const marker = isActive && form.typed && focused ? span(`${look.glyphs.prompt} `, ACCENT) : spaces(2);
  const shortcut = span(form.typed ? (form.typed.key ?? "").padEnd(form.options[0]?.key ? 3 : 0) : "Filter: ", DIM);
  const margin = 2 + shortcut.text.length;
  const room = narrowed(look, margin + 1);
  const { text, caret } = editor.draft;
  const draft = form.typed?.secret ? { ...draftOf("*".repeat(text.length)), caret } : editor.draft;
  const typed = aroundCaret(drawDraft(draft, room.width), MAX_TYPED_ROWS);
  const lines = text ? typed.lines : [clipped([span(form.typed?.label ?? "", isActive ? DIM : PLAIN)], room)];
  return {
    lines: prefixed(prefixed(lines, shortcut), marker),
    caret: isActive && focused ? { x: margin + typed.caret.x, y: typed.caret.y } : undefined,
  };
}

function hintOf({ form, focused, armed }: Dialog, { glyphs }: Look): string {
  if (!focused) return "Tab to answer. Your draft is kept.";
  if (!armed) return "";
  const parts = [form.options.length > 0 && `${glyphs.arrows} move`, "Enter confirms", `Esc ${form.escape}`];
  return parts.filter(Boolean).join(` ${glyphs.dot} `);
}
