import { afterAll, expect, test } from "bun:test";
import { mkdtempSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { Effect } from "effect";
import * as fc from "fast-check";
import { compileTest } from "../../../src/services/hooks/condition";
import { loadHooks } from "../../../src/services/hooks/load-hooks";
import { renderBody, renderHeader, renderUrl } from "../../../src/services/hooks/template";
import { check } from "../../support/fuzz";

const folder = mkdtempSync(join(tmpdir(), "hooks-"));
afterAll(() => rmSync(folder, { recursive: true }));

const testOf = (given) => (event) => Effect.runSync(compileTest(given)(event));
const run = { type: "command", command: "true" };
const http = (more: object) => ({ type: "http", url: "http://127.0.0.1/", ...more });
const test1 = { field: "turn.task", match: "exact", value: "x" };

test.each([
  ["once", { event: "pre_tool_use", once: true }],
  ["background", { event: "pre_tool_use", background: true }],
  ["action.type", { event: "pre_tool_use", action: { type: "agent", prompt: "x" } }],
  ["background", { background: true, action: { type: "prompt", prompt: "x" } }],
  ["action.type", { event: "system_stop", action: { type: "prompt", prompt: "x" } }],
  ["timeout_ms", { timeout_ms: 5, action: { type: "agent", prompt: "x" } }],
  ["timeout_ms", { timeout_ms: 300_001 }],
  ["on_error", { on_error: "continue" }],
  ["event", { event: "PreToolUse" }],
  ["if", { if: { all: [test1], any: [test1] } }],
  ["if.all[0]", { if: { all: [] } }],
  ["if.any[0].field", { if: { any: [{ ...test1, field: "tool.name" }] } }],
  ["if.all[0].value", { if: { all: [{ ...test1, match: "regex", value: "(" }] } }],
  ["action.url", { action: http({ url: "file:///x" }) }],
  ["action.url", { action: http({ url: "http://{{turn.task}}.invalid/" }) }],
  ["action.headers.Host", { action: http({ headers: { Host: "x" } }) }],
  ["action.body", { action: http({ body: { a: ["${NEVER_SET_HERE}"] } }) }],
  ["action.body", { action: http({ method: "get", body: {} }) }],
])("%s is refused in %j", async (key, rule) => {
  const path = join(folder, "hooks.yaml");
  writeFileSync(path, Bun.YAML.stringify({ hooks: [{ event: "turn_end", action: run, ...rule }] }, null, 2));
  const { message } = await Effect.runPromise(Effect.flip(loadHooks({ path, shown: "", inProject: false })));
  expect(message).toContain(`: hooks[0].${key}: `);
});

test.each([
  ["command", "glob", "git *", "git push origin/main\nls", true],
  ["command", "glob", "*rm -rf /*", "sudo rm -rf /a/b", true],
  ["path", "glob", "src/*", "src/a/b.ts", false],
  ["path", "glob", "**/*.{ts,tsx}", ".config/说明.tsx", true],
  ["path", "glob", "!a", "b", false],
  ["command", "glob", "*(rm)*", "echo $(rm) x", true],
  ["command", "glob", "*(rm)*", "ls", false],
  ["limit", "exact", 10, 10, true],
  ["list", "regex", '^\\["a"', ["a", "b"], true],
  ["command", "regex", "\\p{Script=Han}", "echo 中", true],
  ["command", "regex", "rm \\-rf", "rm -rf x", true],
  ["command", "glob", "git\u00a0push*", "git push", true],
  ["command", "exact", "ls", "ls -l", false],
] as const)("%s %s %p on %p is %p", (key, match, value, actual, expected) => {
  const event = { event: "pre_tool_use", tool: { arguments: { [key]: actual } } } as const;
  const field = `tool.arguments.${key}`;
  expect(testOf({ field, match, value })(event)).toBe(expected);
  expect(testOf({ field, match, value, negate: true })(event)).toBe(!expected);
  expect(testOf({ field: "tool.arguments.constructor", match, value, negate: true })(event)).toBe(false);
});

test("any text survives a URL, a header and a body as itself", async () => {
  const tricky = fc.constantFrom("/", ".", "?", "#", "&", "%2e", "\r\n", "\\", '"', "{{event}}", "$&", "中", "🙂");
  const texts = fc.array(fc.oneof(tricky, fc.string()), { minLength: 1 }).map((parts) => parts.join(""));
  await check(
    fc.property(texts, (task) => {
      const event = { event: "turn_start", turn: { task } } as const;
      const url = () => new URL(renderUrl("http://h/a/{{turn.task}}/z?q={{turn.task}}", event));
      if (task === "." || task === "..") expect(url).toThrow("would change the path");
      else {
        expect(url().pathname.split("/").map(decodeURIComponent)).toEqual(["", "a", task, "z"]);
        expect([...url().searchParams]).toEqual([["q", task]]);
      }
      expect(renderHeader("{{turn.task}}", event)).toMatch(/^[ -~]*$/);
      expect(renderBody({ a: ["<{{turn.task}}>", "{{turn}}"] }, event)).toEqual({ a: [`<${task}>`, { task }] });
    }),
    { numRuns: 300, examples: [[".."], ["."]] },
  );
});

test("a condition agrees with a plain reading of it", async () => {
  const character = fc.constantFrom(..."ab/. \n-!*?[]{},\\中🙂");
  const escape = (it: string) => it.replace(/[*?[\]{},\\]/g, "\\$&");
  /** A piece of a glob, its meaning as a regular expression, and a text that it may match. */
  const piece = (any: string) =>
    fc.oneof(
      character.map((it) => [escape(it), RegExp.escape(it), it]),
      fc.array(character, { maxLength: 3 }).map((it) => ["*", `${any}*`, it.join("")]),
      character.map((it) => ["?", any, it]),
      character.map((it) => ["[a-b中]", "[a-b中]", it]),
      fc.constantFrom("a", "b.", "c").map((it) => ["{a,b.}", "(?:a|b\\.)", it]),
    );
  const cases = fc.constantFrom("path", "command").chain((key) =>
    fc.record({
      key: fc.constant(key),
      pieces: fc.array(piece(key === "path" ? "[^/]" : "[^]"), { minLength: 1, maxLength: 7 }),
      match: fc.constantFrom("glob", "regex", "exact"),
      negate: fc.boolean(),
      tail: fc.constantFrom("", "", "a", "/"),
    }),
  );
  await check(
    fc.property(cases, ({ key, pieces, match, negate, tail }) => {
      const [glob, meaning, text] = [0, 1, 2].map((at) => pieces.map((it) => it[at]).join(""));
      fc.pre(key !== "path" || !glob.includes("**"));
      const value = { glob, regex: `^${meaning}$`, exact: text }[match];
      const expected = match === "exact" ? tail === "" : new RegExp(`^${meaning}$`, "u").test(text + tail);
      const holds = testOf({ field: `tool.arguments.${key}`, match, value, negate });
      expect(holds({ event: "pre_tool_use", tool: { arguments: { [key]: text + tail } } })).toBe(expected !== negate);
      expect(holds({ event: "pre_tool_use", tool: { arguments: {} } })).toBe(false);
    }),
    { numRuns: 500 },
  );
});
