import { expect, test } from "bun:test";
import * as fc from "fast-check";
import { Body } from "../../../src/services/provider/body";
import { items } from "../../../src/services/provider/encoding";
import { check } from "../../support/fuzz";

test("a reused body equals a fresh one, whatever is kept, dropped and added", async () => {
  const edits = fc.array(fc.tuple(fc.nat(8), fc.array(fc.array(fc.string({ unit: "binary" }), { maxLength: 2 }))));
  await check(
    fc.property(edits, (steps) => {
      const body = new Body();
      let groups: string[][] = [];
      for (const [keep, added] of steps) {
        groups = [...groups.slice(0, keep), ...added];
        const bytes = body.render({ fields: { keep }, key: "input", pieces: groups.map(items) });
        expect(JSON.parse(Buffer.from(bytes).toString())).toEqual({ input: groups.flat(), keep });
      }
    }),
  );
});
