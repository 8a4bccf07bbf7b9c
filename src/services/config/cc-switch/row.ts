import type { Protocol } from "../../../domain/model";
import { valueAt } from "../document";
import type { ImportedProvider } from "../provider-list";
import type { Settings } from "../settings";
import { ANTHROPIC } from "../vendors";

export interface Row {
  readonly name: string;
  /** A Claude Code settings object. */
  readonly config: unknown;
  readonly meta?: unknown;
  readonly current: boolean;
}

/** `caveat` is for the user to read. A row that cannot be used gives only that. */
export interface Imported {
  readonly provider?: ImportedProvider;
  readonly caveat?: string;
}

const PROTOCOLS = new Map<string, Protocol>([
  ["anthropic", "anthropic"],
  ["openai_chat", "openai"],
  ["openai_responses", "openai-responses"],
]);
const LOGINS = new Set(["github_copilot", "codex_oauth", "xai_oauth"]);

export function textAt(data: unknown, ...keys: string[]): string | undefined {
  const value = valueAt(data, keys);
  return (typeof value === "string" || typeof value === "number" ? String(value).trim() : "") || undefined;
}

const isOn = (value: unknown): boolean => /^(true|1)$/i.test(String(value));

export function importRow({ name, config, meta, current }: Row, wishes: Settings["cc_switch"]["claude"]): Imported {
  const env = (variable: string): string | undefined => textAt(config, "env", variable);
  if (config === undefined) return { caveat: "its settings are not JSON" };
  if (LOGINS.has(textAt(meta, "providerType") ?? "")) return { caveat: "only cc-switch holds its login" };
  if (isOn(env("CLAUDE_CODE_USE_BEDROCK"))) return { caveat: "Bedrock is not supported" };

  const legacyFormat = isOn(valueAt(config, ["openrouter_compat_mode"])) ? "openai_chat" : "anthropic";
  const formatName = textAt(meta, "apiFormat") ?? textAt(config, "api_format") ?? legacyFormat;
  const protocol = PROTOCOLS.get(formatName);
  if (!protocol) return { caveat: `the ${formatName} protocol is not supported` };
  const native = protocol === "anthropic";

  const token = env("ANTHROPIC_AUTH_TOKEN");
  const plainKey = token ? undefined : env("ANTHROPIC_API_KEY");
  const key =
    token ??
    plainKey ??
    env("OPENROUTER_API_KEY") ??
    env("OPENAI_API_KEY") ??
    env("GEMINI_API_KEY") ??
    textAt(config, "apiKey");
  if (!key) return { caveat: "it has no key" };

  const ofAnthropic = native && (token ?? plainKey) ? ANTHROPIC.baseUrl : undefined;
  const address = (env("ANTHROPIC_BASE_URL") ?? textAt(config, "base_url") ?? ofAnthropic)?.replace(/\/+$/, "");
  if (!address || !/^https?:$/.test(URL.parse(address)?.protocol ?? "")) return { caveat: "it has no address" };
  const full_url = isOn(valueAt(meta, ["isFullUrl"])) || /\/(v1\/messages|chat\/completions|responses)$/.test(address);
  const bare = address.replace(/(\/v1)+$/, "");
  const base_url = full_url ? address : native || /\/v\d+\w*(\/openai)?$/.test(bare) ? bare : `${bare}/v1`;

  const models = modelsOf(config, wishes.model);
  if (models.modelAssumed && !native) return { caveat: "it names no model" };
  const window = Number(env("CLAUDE_CODE_MAX_CONTEXT_TOKENS"));

  return {
    caveat:
      current && models.modelAssumed
        ? "it names no model, so Claude's are assumed; cc_switch.claude.model names one"
        : undefined,
    provider: {
      name,
      protocol,
      base_url,
      full_url,
      api_key: key,
      authMode: plainKey ? "api-key" : "bearer",
      ...models,
      context_window: Number.isInteger(window) && window > 0 ? window : wishes.context_window,
      thinking: wishes.thinking,
      default: current,
    },
  };
}

function modelsOf(
  config: unknown,
  fallback: string | undefined,
): Pick<ImportedProvider, "model" | "model_tiers" | "modelAssumed"> {
  const env = (variable: string): string | undefined => textAt(config, "env", variable);
  const ofTier = (tier: string): string | undefined => env(`ANTHROPIC_DEFAULT_${tier.toUpperCase()}_MODEL`);
  // `model` is an id, or a tier such as `opus[1m]`.
  const chosen = textAt(config, "model")?.replace(/^default$/, "") || undefined;
  const [, active, mark = ""] =
    /^(sonnet|opus|haiku|fable)(?:plan)?\s*(\[.*\])?$/.exec(chosen?.toLowerCase() ?? "") ?? [];
  const general = env("ANTHROPIC_MODEL") ?? (active ? undefined : chosen);
  const stated = general ?? ["sonnet", "opus", "fable", "haiku"].map(ofTier).find(Boolean) ?? fallback;
  const tierModel = (tier: string): string => {
    const substitute = { haiku: env("ANTHROPIC_SMALL_FAST_MODEL"), fable: ofTier("opus") }[tier];
    return ofTier(tier) ?? substitute ?? stated ?? ANTHROPIC.tiers[tier] ?? ANTHROPIC.model;
  };
  const model = active ? tierModel(active) : (stated ?? ANTHROPIC.model);
  return {
    model: model.includes("[") ? model : model + mark,
    model_tiers: Object.fromEntries(Object.keys(ANTHROPIC.tiers).map((tier) => [tier, { model: tierModel(tier) }])),
    modelAssumed: !stated,
  };
}
