import { expect, test } from "bun:test";
import * as fc from "fast-check";
import { Capture } from "../../src/host/capture";
import { check } from "../support/fuzz";

const texts = fc.string({ unit: fc.constantFrom("a", "é", "好", "🙂", "\n"), maxLength: 300, size: "max" });
const sizes = fc.array(fc.integer({ min: 1, max: 90 }), { minLength: 1 });

function* chunks(text: string, lengths: number[]) {
  const bytes = Buffer.from(text);
  for (let at = 0, turn = 0; at < bytes.length;) yield bytes.subarray(at, (at += lengths[turn++ % lengths.length]));
}

test("however the bytes arrive, the text is the whole, or its two ends and the count of the rest", async () => {
  await check(
    fc.property(texts, sizes, (text, lengths) => {
      const capture = new Capture(String, 32);
      for (const chunk of chunks(text, lengths)) capture.push(chunk);
      if (Buffer.byteLength(text) <= 64) return expect(capture.text()).toBe(text);
      const [head, dropped, tail] = capture.text().split(/\n\[(\d+) bytes dropped]\n/);
      expect([text.startsWith(head), text.endsWith(tail), tail.length > 0]).toEqual([true, true, true]);
      expect(Buffer.byteLength(head + tail) + Number(dropped)).toBe(Buffer.byteLength(text));
    }),
    { numRuns: 500 },
  );
});

test("reading between any two chunks garbles no character", async () => {
  await check(
    fc.property(texts, sizes, (text, lengths) => {
      const capture = new Capture(String);
      const reads = [...chunks(text, lengths)].map((chunk) => (capture.push(chunk), capture.drain()));
      expect(reads.join("")).toBe(text);
    }),
  );
});
