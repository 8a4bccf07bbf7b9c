import { Effect } from "effect";
import { addressOf, headersOf } from "../../domain/endpoint-request";
import { messageOf } from "../../domain/errors";
import { valueAt } from "./document";
import type { ProviderSettings } from "./provider-settings";
import { vendorAt } from "./vendors";

export type Service = Pick<ProviderSettings, "name" | "protocol" | "base_url">;

const TEST_TIMEOUT_MS = 15_000;

/** Lists the models, which proves the key and costs nothing. */
export function testKey(
  { protocol, base_url }: Service,
  key: string,
): Effect.Effect<{ models: string[]; problem?: string }> {
  const { host } = new URL(base_url);
  const failed = (problem: string) => ({ models: [], problem });
  if (/[^\x20-\x7e]/.test(key)) return Effect.succeed(failed("That holds a character that no key has."));
  const path = `${protocol === "anthropic" ? "/v1" : ""}/${vendorAt(base_url)?.keyCheck ?? "models"}`;
  const url = addressOf({ baseUrl: base_url }, path);
  const headers = headersOf({ protocol, apiKey: key });
  return Effect.promise(async (signal) => {
    try {
      const response = await fetch(url, {
        headers,
        redirect: "manual",
        signal: AbortSignal.any([signal, AbortSignal.timeout(TEST_TIMEOUT_MS)]),
      });
      if ([400, 401, 403].includes(response.status))
        return failed(`${host} refused the key (HTTP ${response.status}).`);
      const listed = response.ok ? valueAt(await response.json().catch(() => undefined), ["data"]) : undefined;
      if (!listed) return failed(`The key could not be tested: ${url} lists no models (HTTP ${response.status}).`);
      return {
        models: [listed]
          .flat()
          .map((it) => valueAt(it, ["id"]))
          .filter((id) => typeof id === "string"),
      };
    } catch (error) {
      return failed(`${host} could not be reached: ${messageOf(error)}`);
    }
  });
}
