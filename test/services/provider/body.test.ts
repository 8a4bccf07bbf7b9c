import { expect, test } from "bun:test";
import * as fc from "fast-check";
import { Body } from "../../../src/services/provider/body";
import { describeModel } from "../../../src/services/provider/model-data";
import { loadWire } from "../../../src/services/provider/wire";
import { check } from "../../support/fuzz";
import { PROTOCOLS } from "../../support/model-server";

const text = fc.string({ unit: "binary", maxLength: 6 });
const images = fc.constantFrom(undefined, [{ mediaType: "image/png", base64: "AA==" }]);
const call = { type: "call", id: "c", name: "f", arguments: "{}" };
const message = fc.oneof(
  fc.record({ type: fc.constant("user"), text, images }),
  fc.record({ type: fc.constant("tool_result"), callId: fc.constant("c"), output: text, images }),
  fc.record({
    type: fc.constant("assistant"),
    parts: fc.array(fc.oneof(fc.constant(call), fc.record({ type: fc.constant("text"), text })), { maxLength: 2 }),
  }),
);
/** What is added before a request, and how much a compaction keeps of what came before. */
const steps = fc.array(fc.tuple(fc.array(message, { maxLength: 4 }), fc.option(fc.nat(6), { freq: 2 }), fc.nat(4)));

test.each([...PROTOCOLS])("%s: a reused body equals a fresh one, whatever is added and cut", async (protocol) => {
  const endpoint = { provider: "p", protocol, baseUrl: "http://127.0.0.1", apiKey: "", model: "m", images: true };
  const wire = await loadWire(describeModel(endpoint));
  await check(
    fc.property(steps, fc.boolean(), (all, alternate) => {
      const body = new Body();
      let messages: any[] = [];
      for (const [added, keep, system] of all) {
        if (keep !== null) messages = messages.slice(keep);
        messages.push(...added);
        const layout = wire.encode({
          system: system ? "Be brief." : "",
          tools: [],
          messages,
          room: 99,
          cacheKey: "k",
          alternate,
        });
        const sent = (one: Body) => JSON.parse(Buffer.from(one.render(layout, messages)).toString());
        expect(sent(body)).toEqual(sent(new Body()));
      }
    }),
  );
});
