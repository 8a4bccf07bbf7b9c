import { expect, test } from "bun:test";
import { Effect, Schema } from "effect";
import * as fc from "fast-check";
import { stringify } from "yaml";
import { expandVariables } from "../../../src/domain/variables";
import { decodeDocument, parseDocument } from "../../../src/services/config/document";
import { check } from "../../support/fuzz";

const Rules = Schema.Struct({
  note: Schema.optionalKey(Schema.String),
  rules: Schema.Array(
    Schema.Union([
      Schema.Struct({ type: Schema.Literal("run"), command: Schema.NonEmptyString }),
      Schema.Struct({ type: Schema.Literal("wait"), ms: Schema.Int.check(Schema.isGreaterThan(0)) }),
    ]),
  ),
});

const outcome = (effect) => Effect.runPromise(Effect.catch(effect, ({ message }) => Effect.succeed(message)));
const read = (text, path = "r.yaml") =>
  outcome(Effect.flatMap(parseDocument(path, text), (it) => decodeDocument(it, Rules)));

test.each([
  [
    "note:\u00a0a\nrules: []",
    "r.yaml:1: Not valid YAML. The line has a no-break or full-width space. Type a plain one.",
  ],
  ["note: a\nrules：[]", "r.yaml:2: Not valid YAML. The line has a full-width colon. Type : and a space."],
  ["rules:\n  - type: run\n    comand: x", "r.yaml:3: rules[0].comand: Unknown key. Accepted here: type, command."],
  ["rules:\n  - type: wait\n    ms: 1\n  - type: wait\n    ms: soon", "r.yaml:5: rules[1].ms: Expected a number."],
  ["rules:\n  - type: wait\n    ms: 0", "r.yaml:3: rules[0].ms: Expected a value greater than 0."],
  ["\nrules:\n  - type: fly", "r.yaml:3: rules[0]: Expected one of: {type: run}, {type: wait}."],
  ["rules:\n  - type: run\n    command:", "r.yaml:3: rules[0].command: Missing. Add text."],
  ["rules: []\nnote: 12", "r.yaml:2: note: Expected text. Put it in quotes."],
  ["rules: []\nnote: a\nrules: []", "r.yaml:3: This key appears twice. Merge the two."],
  ["rules:\n- type: run\n  command: a\n  command: b", "r.yaml:4: This key appears twice. Merge the two."],
  ["rules: []\n---\nrules: []", "r.yaml:2: A second YAML document starts here. Remove the --- line."],
  ["rules:\n\t- a", expect.stringMatching(/^r.yaml:2: Not valid YAML. Tabs/)],
  ["rules: &all [*all]", expect.stringContaining("Not valid YAML")],
  ["- a", "r.yaml:1: Expected a mapping of keys to values."],
])("%j", async (text, message) => {
  expect(await read(text)).toEqual(message);
});

test("JSON may hold comments, and its faults have lines", async () => {
  expect(await read('{ // none\n"rules": [], }', "r.json")).toEqual({ rules: [] });
  expect(await read('{\n"rules": [],\n"note": 1}', "r.json")).toStartWith("r.json:3: note:");
  expect(await read('{\n"rules": [],\n"note" "sk-secret"}', "r.json")).toBe('r.json:3: Not valid JSON. Expected ":".');
});

test("an empty key, an alias and a closing --- line are fine", async () => {
  const rule = { type: "wait", ms: 1 };
  expect(await read("---\nnote:\nrules:\n- &a {type: wait, ms: 1}\n- *a\n---\n")).toEqual({ rules: [rule, rule] });
});

test("a value in another case or in quotes is understood, and text stays as it is", async () => {
  expect(await read("note: 'YES'\nrules:\n- {type: Wait, ms: '5'}")).toEqual({
    note: "YES",
    rules: [{ type: "wait", ms: 5 }],
  });
});

test("a mapping of 30,000 keys is checked quickly", async () => {
  const text = `a: &a 1\n${Array.from({ length: 30_000 }, (_, index) => `k${index}: 1\n`).join("")}k7: 2\n`;
  expect(await read(text)).toContain(":30002: This key appears twice");
});

test("aliases that multiply are refused", async () => {
  const levels = Array.from({ length: 30 }, (_, at) => `a${at + 1}: &a${at + 1} [*a${at}, *a${at}, *a${at}]`);
  expect(await read(["a0: &a0 [x]", ...levels].join("\n"))).toContain("alias");
});

test("what a YAML writer wrote is read back, and any other text gives a value or a located error", async () => {
  const written = fc.asyncProperty(fc.array(fc.string({ minLength: 1, unit: "grapheme" })), async (commands) => {
    const data = { rules: commands.map((command) => ({ type: "run", command })) };
    expect(await read(stringify(data))).toEqual(data);
  });
  await check(written);
  const pieces = fc.constantFrom("rules", ": ", "\n", "  ", "- ", "[", "]", "{", '"', "&a ", "*a", "---", "好", "|");
  const arbitrary = fc.asyncProperty(fc.array(pieces), async (text) => {
    const result = await read(text.join(""));
    if (typeof result === "string") expect(result).toMatch(/^r\.yaml:[1-9]\d*: /);
  });
  await check(arbitrary, { numRuns: 300 });
});

test("variables are filled in once, and the missing ones are named", () => {
  expect(expandVariables("${A}/${B:-b}/${C}/$A/${toString}", { A: "${B}$&", C: "" })).toEqual({
    text: "${B}$&/b//$A/",
    missing: ["C", "toString"],
  });
});
