import { afterAll, expect, test } from "bun:test";
import { symlinkSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { Effect } from "effect";
import * as fc from "fast-check";
import { readInstructions } from "../../../src/services/instructions/instruction-files";
import { placesAt } from "../../../src/services/project/project";
import { check } from "../../support/fuzz";
import { scratch } from "../permission/scratch";

const NAMES = ["0.md", "1.md", "2.md", "d/3.md", "d/4.md", "d/说明 5.md", "6.md", "7.md"];
const place = scratch({ "d/code.md": "«code»", ".git/config": "«outside»", "../outside/c.txt": "«outside»" });
symlinkSync("../outside/c.txt", join(place.root, "link.md"));
afterAll(place.remove);

const target = fc.nat(NAMES.length - 1);
const include = fc.record({ target, form: fc.constantFrom("@./%", "@%", "  @./d/../% ", "@.\\%", "@ROOT") });
/** Each holds no include that may be followed. */
const other = fc.oneof(
  fc.constantFrom("@./link.md", "@./assets/c.txt", "@../outside/c.txt", "@./.git/config", "@./gone.md", "@./d", "@a"),
  fc
    .constantFrom("```\n@%\n```", "~~~~\n~~~\n@%\n~~~~ ", "- ```js\n  @%\n  ```", "    @%", "See @%", "``` a ``` @%")
    .map((it) => it.replace("%", join(place.root, "d/code.md"))),
  fc.string({ unit: fc.constantFrom(..."a @./\\\t好`") }).map((text) => `x${text}`),
);
const file = fc.record({
  lines: fc.array(fc.oneof(include, other), { maxLength: 5 }),
  ending: fc.constantFrom("\n", "\r\n", "\r"),
  mark: fc.constantFrom("", "\ufeff"),
});

test("property: each file comes once, in order and within five levels, and none from a code block or outside", async () => {
  await check(
    fc.asyncProperty(fc.tuple(...NAMES.map(() => file)), async (files) => {
      for (const [index, { lines, ending, mark }] of files.entries()) {
        const up = NAMES[index].includes("/") ? "../" : "";
        const spelled = lines.map((line) =>
          typeof line === "string"
            ? line
            : line.form.replace(/%|ROOT/, (it) =>
                it === "%" ? up + NAMES[line.target] : join(place.root, NAMES[line.target]),
              ),
        );
        writeFileSync(
          join(place.root, NAMES[index]),
          mark + [`«${index}»`, ...spelled].join("\n").replaceAll("\n", ending),
        );
      }
      const expected: string[] = [];
      const walk = (index: number, depth: number) => {
        if (depth > 5 || expected.includes(`${index}`)) return;
        expected.push(`${index}`);
        for (const line of files[index].lines) if (typeof line !== "string") walk(line.target, depth + 1);
      };
      walk(0, 0);

      const first = { path: join(place.root, NAMES[0]), bound: place.root };
      const { text } = await Effect.runPromise(readInstructions(placesAt(place.root), [first], (_, leaves) => !leaves));
      expect(text.match(/(?<=«)[^»]+/g)).toEqual(expected);
    }),
  );
});
