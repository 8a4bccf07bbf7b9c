import { expect, test } from "bun:test";
import * as fc from "fast-check";
import { distinct, introduced, parseFilter } from "../../src/domain/diagnostics";
import { check } from "../support/fuzz";

const error = (line: number, message: string, source = "") =>
  ({ file: "a", line, column: 1, severity: "error", code: "", message, source }) as const;

test("moving lines introduces nothing, and one more error is found even among its like", async () => {
  const errors = fc.array(fc.tuple(fc.constantFrom("x", "y"), fc.constantFrom("a", "b")));
  const property = fc.property(errors, fc.nat(20), fc.constantFrom("x", "z"), (old, at, message) => {
    const before = old.map(([text, source], line) => error(line, text, source));
    const moved = before.map((one) => ({ ...one, line: one.line + 7 }));
    const added = error(99, message, "new line");
    expect(introduced(before, moved)).toEqual([]);
    expect(introduced(before, moved.toSpliced(at, 0, added))).toEqual([added]);
  });
  await check(property);
});

test("a message that two build targets word in their own way counts once", () => {
  expect(
    distinct([error(1, "no `f` in `Parser`"), error(1, "no `f` in `parse::Parser`"), error(1, "other")]),
  ).toHaveLength(2);
});

test.each(["fatal", ".name == 'x'", ".line > 3"])("the filter %s is refused, with what is accepted", (filter) => {
  expect(parseFilter(filter)).toMatchObject({
    failure: { message: expect.stringContaining("errors, warnings, length") },
  });
});
