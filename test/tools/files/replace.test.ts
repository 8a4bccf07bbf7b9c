import { describe, expect, test } from "bun:test";
import * as fc from "fast-check";
import { replaceText } from "../../../src/tools/files/replace";
import { check } from "../../support/fuzz";

function edit(text: string, old_text: string, new_text: string, replace_all = false) {
  const result = replaceText(text, { old_text, new_text, replace_all });
  return result._tag === "Success" ? result.success.text : result.failure;
}

describe("line ends", () => {
  test.each([
    ["one\n\ttwo\r\n10%\r99%\nend", "two", "2", "one\n\t2\r\n10%\r99%\nend"],
    ["a\r\nb\r\nc\r\n", "a\nb", "a\nx\nb", "a\r\nx\r\nb\r\nc\r\n"],
    ["a\r\nb", "b", "b\nc", "a\r\nb\r\nc"],
    ["a\r\nb\r\n", "a\n", "", "b\r\n"],
    ["a\r\nb\r\n", "\nb", "", "a\r\n"],
    ["a\nb\r\nc\nd\n", "a\nb\nc\nd", "a\nb\nC\nd", "a\nb\r\nC\nd\n"],
    ["a\nb\n", "a\r\nb", "a\r\nc", "a\nc\n"],
    ["a\r\nb\r\n", "a\r\n", "a\n", "a\nb\r\n"],
  ])("%j: %j to %j", (text, from, to, expected) => expect(edit(text, from, to)).toBe(expected));
});

describe("indentation", () => {
  test.each([
    [
      "\tif a {\n\t\tb\n\t}\n",
      "    if a {\n        b\n",
      "    if a {\n        if c {\n            b\n        }\n",
      "\tif a {\n\t\tif c {\n\t\t\tb\n\t\t}\n\t}\n",
    ],
    [
      "class A:\n    def f():\n        x\n",
      "def f():\n    x",
      "def f():\n    if y:\n        x",
      "class A:\n    def f():\n        if y:\n            x\n",
    ],
    ["{\n    a\n}\n", "\ta", "\ta\n\t\tb\nc", "{\n    a\n        b\nc\n}\n"],
    ["\ta\r\n\tb\r\n", "  a\n  b", "  /*\n   * c\n   */\n  b", "\t/*\r\n\t * c\r\n\t */\r\n\tb\r\n"],
    ["\tif a {\n\t\tb\n\t}\n", "if a {\n        b\n    }", "if z {\n        y\n    }", "\tif z {\n\t\ty\n\t}\n"],
    ["a\n  \nb\n", "a\n\nb", "a\nb", "a\nb\n"],
  ])("%j: %j to %j", (text, from, to, expected) => expect(edit(text, from, to)).toBe(expected));

  test("code that nests differently is not a match", () => {
    expect(edit("if a:\n    b\nc\n", "if a:\n  b\n  c", "x")).toMatchObject({ code: "MATCH_NOT_FOUND" });
    expect(edit("if a:\n    b\n    c\n", "if a:\n  b\nc", "x")).toMatchObject({ code: "MATCH_NOT_FOUND" });
  });

  test("other white space is not passed over", () => {
    expect(edit("f(a, b)\n", "f(a,b)", "x")).toMatchObject({ code: "MATCH_NOT_FOUND", output: "1\tf(a, b)" });
  });
});

test.each([false, true])("replacement patterns are plain text (replace_all %p)", (all) => {
  expect(edit("a X b", "X", "kill $$; echo $'x' $&", all)).toBe("a kill $$; echo $'x' $& b");
});

test("an ambiguous edit names the lines, and overlapping matches are ambiguous", () => {
  expect(edit("x\ny\nx\n", "x", "z")).toMatchObject({
    code: "MATCH_NOT_UNIQUE",
    message: expect.stringContaining("lines 1, 3"),
  });
  expect(edit("}\n}\n}\n", "}\n}", "z")).toMatchObject({ code: "MATCH_NOT_UNIQUE" });
});

test("a miss shows the nearest lines", () => {
  const filler = Array.from({ length: 50 }, (_, n) => `const item${n} = load(${n});\n`).join("");
  const text = `${filler}function total(prices) {\n  return prices.reduce(add, 0);\n}\n${filler}`;
  const miss = edit(text, "function total(items) {\n  return items.reduce(add, 0);", "x");
  expect((miss as any).output).toContain("51\tfunction total(prices) {\n52\t  return prices.reduce(add, 0);");
});

test("in a long file too, a miss shows the nearest lines", () => {
  const text = Array.from({ length: 40_000 }, (_, n) => `const item${n} = load(${n});\n`).join("");
  expect((edit(text, "const item31234 = fetch(31234);", "x") as any).output).toContain("31235\tconst item31234 =");
});

test("too many matches are refused without listing them all", () => {
  expect(edit("a".repeat(2e7), "a", "b")).toMatchObject({ message: expect.stringContaining("many times") });
  expect(edit("a".repeat(2e7), "a", "b", true)).toMatchObject({ message: expect.stringContaining("over 100000") });
});

test("a text that repeats itself does not make the search take for ever", () => {
  expect(edit("\ta\n".repeat(2e5), "  a\n    a\n".repeat(500), "x")).toMatchObject({ code: "MATCH_NOT_FOUND" });
});

describe("properties", () => {
  const options = { numRuns: 1500 };
  const from = (...units: string[]) => fc.string({ unit: fc.constantFrom(...units), maxLength: 14 });
  const anyText = from("a", "b", " ", "\t", "\n", "\r\n", "\r", "好", "🙂", "$&");
  const lfText = from("a", "b", " ", "\t", "\n", "好", "$1");

  test("everything outside the match stays", async () => {
    const property = fc.property(anyText, lfText, anyText, lfText, (before, middle, after, to) => {
      const edited = edit(`${before}<${middle}>${after}`, `<${middle}>`, `[${to}]`) as string;
      expect(edited.slice(0, before.length)).toBe(before);
      expect(edited.slice(edited.length - after.length)).toBe(after);
      expect(edited.slice(before.length, edited.length - after.length).replaceAll("\r\n", "\n")).toBe(`[${to}]`);
    });
    await check(property, options);
  });

  test("replace_all agrees with split and join", async () => {
    const property = fc.property(fc.array(lfText), lfText, lfText, (parts, old, to) => {
      fc.pre(parts.length > 1 && old !== "" && old !== to);
      const text = parts.join(old);
      expect(edit(text, old, to, true)).toBe(text.split(old).join(to));
    });
    await check(property, options);
  });

  test("a CRLF file gets the edit that its LF twin gets", async () => {
    const crlf = (text: string) => text.replaceAll("\n", "\r\n");
    const property = fc.property(lfText, lfText, lfText, lfText, fc.boolean(), (before, old, after, to, all) => {
      const text = `${before}${old}\n${after}`;
      const [plain, twin] = [edit(text, old, to, all), edit(crlf(text), old, to, all)];
      if (typeof plain === "string") expect(twin).toBe(crlf(plain));
      else expect(twin).toMatchObject({ code: plain.code, message: plain.message });
    });
    await check(property, options);
  });

  test("new lines take the file's indentation, whatever unit the edit is written in", async () => {
    const units = fc.constantFrom("\t", "  ", "    ");
    const depths = fc.array(fc.nat(4), { minLength: 1, maxLength: 5 });
    const block = (levels: number[], unit: string, shift: number, name: string) =>
      levels.map((depth, at) => `${unit.repeat(depth + shift)}${name}${at}`).join("\n");
    const property = fc.property(units, units, fc.nat(3), depths, depths, (own, quoted, shift, rest, next) => {
      const old = [0, 1, ...rest];
      const text = `top\n${block(old, own, shift, "old")}\nend\n`;
      const edited = edit(text, block(old, quoted, 0, "old"), block(next, quoted, 0, "new"));
      fc.pre(!text.includes(block(old, quoted, 0, "old")));
      expect(edited).toBe(`top\n${block(next, own, shift, "new")}\nend\n`);
    });
    await check(property, options);
  });

  test("any edit of any code changes only what it quotes, or is refused for a reason that holds", async () => {
    const indent = fc.constantFrom("", " ", "  ", "    ", "\t", "\t\t", "\t ");
    const line = fc.tuple(indent, fc.constantFrom("", "a", "b", "a b", "好", "}", "🙂"), fc.constantFrom("\n", "\r\n"));
    const lines = fc.array(line, { maxLength: 12 });
    const bare = (text: string) => text.replaceAll("\r\n", "\n").replace(/[ \t]/g, "");
    const quote = fc.record({ start: fc.nat(8), count: fc.nat(3), indents: fc.array(indent), trim: fc.boolean() });

    const property = fc.property(
      lines,
      quote,
      lines,
      fc.boolean(),
      (file, { start, count, indents, trim }, next, all) => {
        const text = file.flat().join("");
        const quoted = file.slice(start, start + count + 1).map(([own, body], at) => `${indents[at] ?? own}${body}\n`);
        const old = trim ? quoted.join("").slice(0, -1) : quoted.join("");
        const to = next.map(([own, body]) => `${own}${body}`).join("\n");
        const edited = edit(text, old, to, all);
        const plain = text.replaceAll("\r\n", "\n");
        const isExact = old !== "" && plain.includes(old);

        if (typeof edited !== "string") {
          if (edited.code === "INVALID_ARGUMENTS") return expect(old === "" || old === to).toBe(true);
          if (edited.code === "MATCH_NOT_FOUND") return expect(isExact).toBe(false);
          expect([edited.code, all]).toEqual(["MATCH_NOT_UNIQUE", false]);
          return expect(bare(old) === "" || bare(text).indexOf(bare(old)) < bare(text).lastIndexOf(bare(old))).toBe(
            true,
          );
        }
        if (isExact) {
          if (!all) expect(plain.indexOf(old)).toBe(plain.lastIndexOf(old));
          return expect(edited.replaceAll("\r\n", "\n")).toBe(plain.split(old).join(to));
        }
        if (all) return;
        // Some run of whole lines has gone, it differs from the quotation in blanks alone, and the rest is as it was.
        const length = old.replace(/\n$/, "").split("\n").length;
        const spans = file.map((_, at) => {
          const [head, tail] = [file.slice(0, at), file.slice(at + length)].map((part) => part.flat().join(""));
          const gone = [...file, ["", "", ""]].slice(at, at + length).flat();
          const end = old.endsWith("\n") ? "" : (gone.pop() ?? "");
          return { head: head!, gone: gone.join(""), tail: end + tail };
        });
        const fits = ({ head, gone, tail }: (typeof spans)[number]) =>
          bare(gone) === bare(old) && edited.startsWith(head) && bare(edited) === bare(head + to + tail);
        expect(spans.some(fits)).toBe(true);
      },
    );
    await check(property, options);
  });
});
