import { Schema } from "effect";
import { Count, maybe, required, table, Text, type ValueOf } from "./setting-types";

const Price = Schema.Finite.check(Schema.isGreaterThanOrEqualTo(0));

const TIERS = table("byName", {
  model: required(Text, "The tier's model id."),
  context_window: maybe(Count, "Its window, in tokens."),
});

export const PROVIDERS = table("list", {
  name: required(Text, "For `--provider` and `/model`."),
  protocol: required(Schema.Literals(["openai", "openai-responses", "anthropic"]), "`openai` is Chat Completions."),
  base_url: required(Text, "The address of the API."),
  full_url: maybe(Schema.Boolean, "`base_url` is the whole address, and no path is added to it."),
  model: required(Text, "The model id."),
  api_key: maybe(Schema.String, "Best written as `${VARIABLE}`. A local server may need none."),
  authMode: maybe(Schema.Literals(["api-key", "bearer"]), "How `anthropic` sends the key."),
  default: maybe(Schema.Boolean, "Used when none is named."),
  effort: maybe(Text, "The reasoning effort, in the vendor's words."),
  thinking: maybe(Schema.Boolean, "Turns thinking on or off."),
  context_window: maybe(Count, "The model's window, in tokens."),
  max_output: maybe(Count, "The most tokens in one reply."),
  images: maybe(Schema.Boolean, "Whether the model sees images."),
  prices: maybe(
    table("one", {
      input: required(Price, "Uncached input."),
      output: required(Price, "Output."),
      cache_read: maybe(Price, "Input read from the cache."),
      cache_write: maybe(Price, "Input written to the cache."),
    }),
    "USD for a million tokens.",
  ),
  model_tiers: maybe(TIERS, "Other models by short name, such as `haiku` or `flash`."),
  active_tier: maybe(Text, "The tier to start with, in place of `model`."),
});
export type ProviderSettings = ValueOf<typeof PROVIDERS>[number];
