import { expect, test } from "bun:test";
import { Effect, Schema } from "effect";
import * as fc from "fast-check";
import { parse as parseYaml, stringify } from "yaml";
import { decodeDocument } from "../../../src/services/config/document";
import { parseMarkdown } from "../../../src/services/config/front-matter";
import { check } from "../../support/fuzz";

const outcome = (effect) => Effect.runPromise(Effect.catch(effect, ({ message }) => Effect.succeed(message)));
const parse = (text: string) => outcome(parseMarkdown("s.md", text));

test("front matter takes the prose that other agents accept, and keeps the file's line numbers", async () => {
  const { frontMatter, body } = await parse(
    `\n---\ndescription: Use when: 审查\n\nargument-hint: [pr] [level]\ntools: [a, b] # two\nwhen_to_use: 'It's "on"'\nall: *\nquoted: "a:\n  b"\n---\nBody\n---\nMore\n`,
  );
  expect(frontMatter.data).toEqual({
    description: "Use when: 审查",
    "argument-hint": "[pr] [level]",
    tools: ["a", "b"],
    when_to_use: `'It's "on"'`,
    all: "*",
    quoted: "a: b",
  });
  expect(body).toBe("Body\n---\nMore");
  const decoding = decodeDocument(frontMatter, Schema.Struct({ tools: Schema.Int }), { unknownKeys: "ignore" });
  expect(await outcome(decoding)).toBe("s.md:6: tools: Expected a number.");
});

test.each([
  ["---\nname: a\n", "s.md:1: The front matter never ends"],
  ["---\ndescription: a\ndisallowed_tools: [a, b\n---\n", "s.md:"],
  ["---\ndescription: a\n  tools: [a]\n---\n", "s.md:2"],
  ["---\ntools: [a]\ntools: [b]\n---\n", "s.md:3"],
])("a slip that could lift a limit is an error: %j", async (text, start) => {
  expect(await parse(text)).toStartWith(start);
});

const SYNTAX = [...":#-[]{}'\"*&!|>%@`,? \t\\", "---", ": ", " #", "中", "🙂", "\u2028", "a", "1"];
const piece = fc.oneof(fc.constantFrom(...SYNTAX), fc.string({ maxLength: 4 }));
const line = fc.array(piece, { maxLength: 8 }).map((parts) => parts.join(""));
const lines = fc.array(line, { maxLength: 4 }).map((parts) => parts.join("\n"));

test("front matter gives what a YAML writer wrote, also beside prose that is not YAML", async () => {
  const keys = fc.constantFrom("name", "tools", "when_to_use", "argument-hint", "metadata");
  const value = fc.oneof(lines, fc.boolean(), fc.array(line, { maxLength: 3 }), fc.record({ key: line }));
  const prose = fc.option(line.map((rest) => `Use when: ${rest}`.trim()));
  await check(
    fc.property(fc.dictionary(keys, value, { minKeys: 1 }), prose, lines, async (data, description, body) => {
      // The writer itself loses the spaces of a text that has only blank lines.
      fc.pre(Bun.deepEquals(parseYaml(stringify(data)), { ...data }));
      const yaml = `${description ? `description: ${description}\n\n` : ""}${stringify(data)}`;
      const parsed = await parse(`---\n${yaml}---\n${body}`);
      expect(parsed.frontMatter?.data ?? parsed).toEqual({ ...data, ...(description && { description }) });
      expect(parsed.body).toBe(body.trim());
    }),
    { numRuns: 300 },
  );
});

test("any front matter is read or refused with its line", async () => {
  const entry = fc.tuple(fc.constantFrom("", "  ", "- ", "name: ", "description: ", "tools: "), line);
  await check(
    fc.property(fc.array(entry, { maxLength: 5 }), async (entries) => {
      const parsed = await parse(`---\n${entries.map((it) => it.join("")).join("\n")}\n---\nBody`);
      if (typeof parsed === "string") expect(parsed).toMatch(/^s\.md:\d+: /);
      else expect(parsed.body).toEndWith("Body");
    }),
    { numRuns: 300 },
  );
});
