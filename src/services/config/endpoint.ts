import { Effect } from "effect";
import { UserError } from "../../domain/errors";
import type { Endpoint, ModelChoice } from "../../domain/model";
import { expandVariables } from "../../domain/variables";
import { refuseAt } from "./document";
import type { Known } from "./provider-list";
import { vendorAt } from "./vendors";

/** Never a model's id, so a provider that lacks such a tier is an error and not a request that fails. */
const TIER_NAMES = ["haiku", "sonnet", "opus", "fable", "pro", "flash"];

export type Tiers = ReadonlyMap<string, { readonly model: string; readonly context_window?: number }>;

export function tiersOf(provider: Known): Tiers {
  const ofVendor = Object.entries(vendorAt(provider.base_url)?.tiers ?? {}).map(
    ([name, model]) => [name, { model }] as const,
  );
  return new Map(
    [...ofVendor, ...Object.entries(provider.model_tiers ?? {})].map(([name, it]) => [name.toLowerCase(), it]),
  );
}

/** `[1M]` or `[200K]` after an id states its window, and is not sent. */
export function splitWindowMark(model: string): { id: string; window?: number } {
  const [, id, amount, unit] = /^(.*?)\s*\[\s*([1-9]\d{0,3})\s*([km])\s*\]\s*$/i.exec(model) ?? [];
  return id ? { id, window: Number(amount) * (unit?.toLowerCase() === "m" ? 1e6 : 1e3) } : { id: model };
}

export const endpointOf = Effect.fnUntraced(function* (
  provider: Known,
  choice: ModelChoice,
  flagKey?: string,
): Effect.fn.Return<Endpoint, UserError> {
  const { name, place, prices } = provider;
  const refuse = (key: string, problem: string): Effect.Effect<never, UserError> =>
    place
      ? refuseAt(place.document, ["providers", place.index, key], problem)
      : Effect.fail(new UserError({ message: `Provider ${name}: ${key}: ${problem}` }));
  const filled = (key: "base_url" | "api_key" | "model"): Effect.Effect<string, UserError> => {
    const written = provider[key] ?? "";
    const { text, missing } = place ? expandVariables(written) : { text: written, missing: [] };
    return missing[0]
      ? refuse(key, `${missing[0]} is not set. Export it, or use another provider.`)
      : Effect.succeed(text.trim());
  };

  const baseUrl = yield* filled("base_url");
  if (!/^https?:$/.test(URL.parse(baseUrl)?.protocol ?? "")) {
    return yield* refuse("base_url", "Expected an address that starts with http:// or https://.");
  }
  const apiKey = flagKey?.trim() ?? (yield* filled("api_key"));
  if (!apiKey && provider.origin === "vendor") {
    return yield* new UserError({
      message: `${name} has no key. Set ${vendorAt(baseUrl)?.variable}, or give --api-key.`,
    });
  }
  if (/[^\x20-\x7e]/.test(apiKey))
    return yield* refuse("api_key", "It holds a character that no key has. Copy it again.");

  const tiers = tiersOf({ ...provider, base_url: baseUrl });
  const own = yield* filled("model");
  const wanted = choice.model ?? provider.active_tier ?? own;
  if (!wanted) return yield* new UserError({ message: `${name} has no default model. Name one with --model.` });
  const tier = tiers.get(wanted.toLowerCase());
  if (!tier && wanted !== own && (!choice.model || TIER_NAMES.includes(wanted.toLowerCase()))) {
    const problem = `${name} has no tier ${wanted}. Use ${[...tiers.keys(), "a model id"].join(", ")}.`;
    return yield* choice.model ? new UserError({ message: problem }) : refuse("active_tier", problem);
  }
  const { id, window } = splitWindowMark(tier?.model ?? wanted);
  // A resumed session names the bare id, and must find the same window.
  const twins = [tier, { model: own }, ...tiers.values()].filter((it) => it && splitWindowMark(it.model).id === id);
  const stated = twins.map((it) => it && (it.context_window ?? splitWindowMark(it.model).window)).find(Boolean);
  const isOwn = id === splitWindowMark(own).id;

  return {
    provider: name,
    protocol: provider.protocol,
    baseUrl,
    fullUrl: provider.full_url,
    apiKey,
    authMode: provider.authMode,
    model: id,
    effort: choice.effort ?? provider.effort,
    thinking: provider.thinking,
    contextWindow: tier?.context_window ?? window ?? (tier ? undefined : stated) ?? provider.context_window,
    ...(isOwn && {
      maxOutput: provider.max_output,
      images: provider.images,
      prices: prices && {
        input: prices.input,
        output: prices.output,
        cacheRead: prices.cache_read,
        cacheWrite: prices.cache_write,
      },
    }),
  };
});
