import { expect, test } from "bun:test";
import * as fc from "fast-check";
import { liveEntries, Transcript } from "../../../src/domain/transcript";
import { parseLog, wholeLength } from "../../../src/services/session/parse-log";
import { check } from "../../support/fuzz";

const text = fc.oneof(
  fc.string({ unit: "binary", maxLength: 8 }),
  fc.constantFrom("库存🙂", '"}\n{', "\ud800", "\u2028"),
);

/** A step whose calls end in any order, a message, or a rewind to one. */
const piece = fc.oneof(
  fc.record({ said: text, ends: fc.shuffledSubarray([0, 1, 2]) }),
  fc.record({ typed: text }),
  fc.record({ rewind: fc.nat() }),
);

const log = fc.array(piece, { maxLength: 12 }).map((pieces) => {
  const entries: any[] = [];
  const add = (entry: object) => entries.push({ ...entry, seq: entries.length, time: 1 });
  add({ type: "session", version: 1, id: "s", project: "/p" });
  for (const { said, ends, typed, rewind } of pieces as any[]) {
    const messages = entries.filter(({ type }) => type === "user");
    if (typed !== undefined) add({ type: "user", text: typed });
    else if (ends) {
      const [step, base] = [entries.length, { provider: "p", model: "m", stop: "end" }];
      const calls = ends.toSorted().map((n) => ({ type: "call", id: `${step}-${n}`, name: "t", arguments: "{}" }));
      add({ type: "assistant", ...base, parts: [{ type: "text", text: said }, ...calls] });
      for (const n of ends)
        add({ type: "tool_result", callId: `${step}-${n}`, tool: "t", summary: "", ok: true, output: said });
    } else if (messages.length > 0) add({ type: "rewind", to: messages[rewind % messages.length].seq });
  }
  return { entries, lines: entries.map((entry) => Buffer.from(`${JSON.stringify(entry)}\n`)) };
});

const junk = fc.oneof(
  fc.uint8Array({ maxLength: 20 }),
  fc
    .oneof(fc.json({ maxDepth: 2 }), fc.constantFrom("", "{", "[", '{"type":"user"}', "\0\0\0"))
    .map((json) => Buffer.from(json)),
);

/** What every provider demands: each call is followed by its one result, in the order of the calls. */
function expectSendable(entries: any[]): void {
  const transcript = Transcript.of([...liveEntries(entries), { type: "user", text: "Next", seq: 1e6, time: 1 }]);
  const sent = transcript.messages.map((it) => (it.type === "tool_result" ? it.callId : it.type));
  const due = transcript.messages.flatMap((it) => {
    if (it.type === "tool_result") return [];
    return [
      it.type,
      ...(it.type === "assistant" ? it.parts.flatMap((part) => (part.type === "call" ? part.id : [])) : []),
    ];
  });
  expect(sent).toEqual(due);
}

test("property: a log that is cut, spoiled and appended to gives every whole entry, and a history that can be sent", () =>
  check(
    fc.property(
      log,
      fc.array(fc.tuple(fc.nat(), junk), { maxLength: 3 }),
      fc.nat(),
      ({ entries, lines }, faults, cut) => {
        const spoiled = new Map(faults.map(([at, bytes]) => [at % lines.length, bytes]));
        const written = lines.map((line, at) => (spoiled.has(at) ? Buffer.from([...spoiled.get(at), 10]) : line));
        const whole = Buffer.concat(written);
        const bytes = whole.subarray(0, whole.length - (cut % 2) * (cut % whole.length));
        let end = 0;
        // An entry that lacks only its line end is whole.
        const intact = entries.filter((_, at) => (end += written[at].length) <= bytes.length + 1 && !spoiled.has(at));

        const read = parseLog("log", bytes, 1);
        expect(read.entries).toEqual(intact);
        if (spoiled.size === 0) expect(read.damaged).toEqual([]);
        expectSendable(read.entries);

        const next = { type: "user", text: "更多", seq: 99, time: 1 };
        const resumed = Buffer.concat([
          bytes.subarray(0, wholeLength(bytes)),
          Buffer.from(`\n${JSON.stringify(next)}\n`),
        ]);
        expect(parseLog("log", resumed, 1).entries).toEqual([...intact, next]);
      },
    ),
  ));
