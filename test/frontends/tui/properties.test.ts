import { expect, test } from "bun:test";
import * as fc from "fast-check";
import { drawBlock } from "../../../src/frontends/tui/draw/block";
import { caretInRow, drawDraft } from "../../../src/frontends/tui/draw/input";
import { span, textOf, widthOf } from "../../../src/frontends/tui/draw/line";
import { drawMarkdown } from "../../../src/frontends/tui/draw/markdown";
import { wrap } from "../../../src/frontends/tui/draw/wrap";
import { FileIndex } from "../../../src/frontends/tui/state/completion";
import { draftOf, FOLD, fullText, pasted } from "../../../src/frontends/tui/state/draft";
import { Editor } from "../../../src/frontends/tui/state/editor";
import { Reply } from "../../../src/frontends/tui/state/reply";
import { appearanceOf } from "../../../src/frontends/tui/theme";
import { check } from "../../support/fuzz";

const RUNS = { numRuns: 300 };
const { glyphs } = appearanceOf({});
const textFrom = (parts, maxLength = 40) =>
  fc.array(fc.constantFrom(...parts), { maxLength, size: "max" }).map((all) => all.join(""));
const shown = (lines) =>
  lines
    .map((line) => textOf(line).trimEnd())
    .join("\n")
    .trim();

function piecesOf(text, size) {
  const reply = new Reply();
  const deltas = text.match(new RegExp(`[^]{1,${size}}`, "g")) ?? [];
  return [...deltas.flatMap((delta) => reply.push(delta)), ...reply.end()];
}

test("wrapping keeps every character but spaces, and every row within the width", async () => {
  const text = textFrom([
    "a",
    "word",
    "averyveryverylongword",
    " ",
    "  ",
    "\n",
    "中",
    "。",
    "（",
    "🙂",
    "👨‍👩‍👧",
    "e\u0301",
  ]);
  const property = fc.property(
    fc.array(text, { maxLength: 4 }),
    fc.integer({ min: 2, max: 30 }),
    fc.boolean(),
    (parts, width, anywhere) => {
      const rows = wrap(
        parts.map((part) => span(part)),
        width,
        anywhere,
      );
      expect(rows.map(textOf).join("").replace(/ /g, "")).toBe(parts.join("").replace(/[ \n]/g, ""));
      for (const row of rows) expect(widthOf(row)).toBeLessThanOrEqual(width);
    },
  );
  await check(property, RUNS);
});

test("a reply drawn piece by piece looks as it would drawn whole", async () => {
  const block = fc.constantFrom(
    "A paragraph\nof **two** lines.",
    "## Heading\nwith text under it",
    "Intro:\n- a\n  - nested\n- b\n\nAfter.",
    "1. one\n1. two\n1. three\n\nAfter.",
    "1. one\n\n   more\n\n2. two\n\nAfter.",
    "1. run\n\n   ```sh\n   # a\n\n   b\n   ```\n\n2. then\n\nAfter.",
    "Text:\n```py\n# no heading\n\n- no item\n```\nText.",
    "````md\n```\n\ninner\n```\n````",
    "~~~\n    ~~~\n\nx\n~~~",
    "> quote\n>\n> more",
    "| a | b |\n|---|---|\n| 1 | 2 |",
    "Title\n---",
    "***",
    "Code:\n\n    one\n\n    two",
  );
  const property = fc.property(
    fc.array(block, { minLength: 1, maxLength: 6 }),
    fc.integer({ min: 1, max: 50 }),
    fc.boolean(),
    (blocks, size, crlf) => {
      const text = blocks.join("\n\n");
      const pieces = piecesOf(crlf ? text.replaceAll("\n", "\r\n") : text, size);
      const drawn = pieces.flatMap((piece) =>
        drawBlock({ kind: "reply", ...piece, opens: false }, { width: 80, glyphs }),
      );
      expect(shown(drawn).replace(/^ {2}/gm, "")).toBe(shown(drawMarkdown(text, { width: 78, glyphs })));
    },
  );
  await check(property, RUNS);
});

test("any reply is drawn without a control character", async () => {
  const text = textFrom([
    "\x1b",
    "[2J",
    "]0;",
    "\x07",
    "\x9b",
    "&#27;",
    "&#x9b;",
    "\r",
    "\n",
    "`",
    "```js\n",
    "> ",
    "- ",
    "|",
    "**",
    "[a](",
    ")",
    "\t",
  ]);
  const property = fc.property(text, fc.integer({ min: 1, max: 60 }), (source, width) => {
    const lines = piecesOf(source, 7).flatMap((piece) => drawBlock({ kind: "reply", ...piece }, { width, glyphs }));
    expect(lines.map(textOf).join("")).not.toMatch(/\p{Cc}/u);
  });
  await check(property, RUNS);
  expect(shown(drawMarkdown(`${"> ".repeat(5000)}deep`, { width: 80, glyphs }))).toEndWith("deep");
});

test("editing never splits a character or parts a fold from its paste", async () => {
  const names =
    "left right home end backspace delete ctrl+w ctrl+u ctrl+k ctrl+y ctrl+_ meta+b meta+f linefeed up down paste";
  const key = fc.constantFrom(
    ...names.split(" ").map((name) => ({ name })),
    ...["a", " ", "中", "🙂", "\t", FOLD].map((text) => ({ text })),
  );
  const property = fc.property(fc.array(key, { maxLength: 40, size: "max" }), (keys) => {
    const editor = new Editor();
    for (const one of keys) {
      if (one.name === "paste") editor.insert(pasted("x\n".repeat(20)));
      else if (one.name === "up" || one.name === "down")
        editor.moveTo(caretInRow(editor.draft, 9, one.name === "up" ? -1 : 1) ?? 0);
      else editor.press(one);
      const { text, caret, pastes } = editor.draft;
      expect(text.split(FOLD)).toHaveLength(pastes.length + 1);
      expect(caret <= text.length && text.slice(0, caret).isWellFormed() && text.isWellFormed()).toBe(true);
      const drawn = drawDraft(editor.draft, 9);
      expect(drawn.caret.y).toBeWithin(0, drawn.lines.length);
    }
    expect(fullText(editor.draft).split("x").length % 20).toBe(1);
  });
  await check(property, { ...RUNS, numRuns: 100 });
});

test.each([
  ["one two", "ctrl+w", "one "],
  ["我们今天", "ctrl+w", "我们"],
  ["a👨‍👩‍👧", "backspace", "a"],
  ["one\ntwo", "ctrl+u", "one\n"],
  ["one\ntwo", "ctrl+u ctrl+u", "one"],
  ["one two", "meta+b ctrl+k home ctrl+y", "twoone "],
  ["one two", "ctrl+w ctrl+_", "one two"],
])("%j after %s is %j", (text, keys, expected) => {
  const editor = new Editor();
  editor.set(draftOf(text));
  for (const name of keys.split(" ")) editor.press({ name });
  expect(editor.draft.text).toBe(expected);
});

test("file completion prefers names to paths, and whole words to scattered letters", () => {
  const index = new FileIndex(["m/a/i/n.c", "main/other.ts", "src/domain.ts", "src/deep/Main.ts", "README.md"]);
  const labels = (query) => index.items(query).map(({ label }) => label);
  expect(labels("main")).toEqual(["main/", "src/deep/Main.ts", "src/domain.ts", "main/other.ts", "m/a/i/n.c"]);
  expect(labels("zzz")).toEqual([]);
});
