import { expect, test } from "bun:test";
import { Effect } from "effect";
import { testKey } from "../../../src/services/config/key-test";

test.each([
  ["openai", "/v1?api-version=1", "/v1/models?api-version=1", { authorization: "Bearer dummy" }],
  ["anthropic", "/relay/v1/", "/relay/v1/models", { "x-api-key": "dummy", "anthropic-version": "2023-06-01" }],
] as const)("a key for %s at %s is tested at %s", async (protocol, base, path, headers) => {
  const seen: object[] = [];
  await using server = Bun.serve({
    hostname: "127.0.0.1",
    port: 0,
    fetch(request) {
      seen.push({ url: request.url, headers: request.headers.toJSON() });
      return Response.json({ data: [{ id: "m" }] });
    },
  });
  const { origin } = server.url;
  const found = await Effect.runPromise(testKey({ name: "x", protocol, base_url: origin + base }, "dummy"));
  expect({ found, seen }).toMatchObject({ found: { models: ["m"] }, seen: [{ url: origin + path, headers }] });
});
