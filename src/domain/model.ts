export type Protocol = "openai" | "openai-responses" | "anthropic";

/** What the user, a role or a resumed session asks for. Whatever is left out comes from the configuration. */
export interface ModelChoice {
  readonly provider?: string;
  /** An id, or a tier such as `haiku` or `flash`. */
  readonly model?: string;
  readonly effort?: string;
}

/** USD for a million tokens. */
export interface Prices {
  readonly input: number;
  readonly output: number;
  readonly cacheRead?: number;
  readonly cacheWrite?: number;
}

/** Where requests go, as configured. The optional facts override the model data file. */
export interface Endpoint {
  readonly provider: string;
  readonly protocol: Protocol;
  readonly baseUrl: string;
  readonly apiKey: string;
  readonly authMode?: "api-key" | "bearer";
  readonly model: string;
  readonly effort?: string;
  readonly thinking?: boolean;
  readonly contextWindow?: number;
  readonly maxOutput?: number;
  readonly images?: boolean;
  readonly prices?: Prices;
}

/** An endpoint with what is known of its model filled in. */
export interface Model extends Endpoint {
  readonly contextWindow: number;
  readonly images: boolean;
}
