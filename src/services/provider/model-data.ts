import type { Endpoint, Model } from "../../domain/model";
import data from "./models.json";

interface Facts extends Pick<Model, "prices" | "reasoning" | "offPeak" | "surcharge"> {
  readonly window: number;
  readonly output?: number;
  readonly images?: boolean;
}

const FACTS = new Map(Object.entries(data.models as Record<string, Facts>));
const ASSUMED_WINDOW = 128_000;
const DEEPSEEK_HOST = "api.deepseek.com";

/** Fills in what the configuration leaves open. */
export function describeModel(endpoint: Endpoint): Model {
  const facts = factsOf(servedBy(endpoint));
  const window = endpoint.contextWindow ?? facts?.window;
  return {
    ...endpoint,
    // OpenAI's own Chat Completions refuses tools together with reasoning.
    protocol: endpoint.protocol === "openai" && isOpenAi(endpoint) ? "openai-responses" : endpoint.protocol,
    contextWindow: window ?? ASSUMED_WINDOW,
    windowAssumed: window === undefined,
    maxOutput: endpoint.maxOutput ?? facts?.output,
    images: endpoint.images ?? facts?.images ?? false,
    reasoning: facts?.reasoning,
    ...(!endpoint.prices && { prices: facts?.prices, offPeak: facts?.offPeak, surcharge: facts?.surcharge }),
  };
}

/** DeepSeek answers to Claude's names with its own models, at their prices. */
function servedBy(endpoint: Endpoint): string {
  if (hostOf(endpoint) !== DEEPSEEK_HOST || !endpoint.model.startsWith("claude")) return endpoint.model;
  return endpoint.model.startsWith("claude-opus") ? "deepseek-v4-pro" : "deepseek-flash";
}

/** Relays write `anthropic/claude-opus-4.5`, and vendors add a date. */
function factsOf(id: string): Facts | undefined {
  const name = id.toLowerCase().replace(/^.*\/|-\d{4}-?\d\d-?\d\d$|-latest$/g, "");
  return FACTS.get(name) ?? FACTS.get(name.replaceAll(".", "-"));
}

export function hostOf({ baseUrl }: Endpoint): string {
  return URL.parse(baseUrl)?.hostname ?? "";
}

function isOpenAi(endpoint: Endpoint): boolean {
  return hostOf(endpoint) === "api.openai.com" && !endpoint.fullUrl;
}

/** DeepSeek's rules follow its models through relays. */
export function isDeepSeek({ model, baseUrl }: Endpoint): boolean {
  return /deepseek/i.test(model) || baseUrl.startsWith(`https://${DEEPSEEK_HOST}`);
}

/** What the user asked of reasoning. Both are absent when it is left to the vendor. */
export function reasoningWish({ effort, thinking, reasoning }: Model): { on?: boolean; effort?: string } {
  if (effort !== "none" && effort !== "off") return { on: effort === undefined ? thinking : true, effort };
  return reasoning === "always" ? { on: true, effort: "low" } : { on: false };
}
