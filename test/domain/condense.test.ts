import { expect, test } from "bun:test";
import { condense } from "../../src/domain/condense";

const times = (count: number, line: (index: number) => string) =>
  Array.from({ length: count }, (_, index) => line(index));

test("a progress bar that prints a line for each step leaves its last", () => {
  const bar = (step: number) => `Downloading [${"=".repeat(step)}>${" ".repeat(20 - step)}] ${step * 5}%`;
  expect(condense([...times(21, bar), "ok"].join("\n"))).toEqual({ text: `${bar(20)}\nok`, collapsed: true });
});

test.each([
  ["figures", times(99, (row) => `20${row},${row}%`)],
  ["test progress", times(99, (row) => `tests/test_${row}.py ..F. [ ${row}%]`)],
  ["a few equal lines", ["}", "}", "}", "}", "}"]],
])("%s stay as they are", (_, lines) => {
  expect(condense(lines.join("\n"))).toEqual({ text: lines.join("\n"), collapsed: false });
});

test("line ends, colours and terminal commands go without a loss of text", () => {
  expect(condense("a\r\n\r\n\x1b[1mb\x1b]0;title\x07\r\n10%\r99%\nx\0y").text).toBe("a\n\nb\n10%\n99%\nx␀y");
});
