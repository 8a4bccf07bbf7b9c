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
  /** `baseUrl` is the whole address, and no path is added to it. */
  readonly fullUrl?: boolean;
  readonly apiKey: string;
  readonly authMode?: "api-key" | "bearer";
  readonly model: string;
  readonly effort?: string;
  readonly thinking?: boolean;
  readonly contextWindow?: number;
  readonly maxOutput?: number;
  readonly images?: boolean;
  readonly prices?: Prices;
  /** What `provider_stall_ms` is multiplied by. */
  readonly patience?: number;
}

/** An endpoint with what is known of its model filled in. */
export interface Model extends Endpoint {
  readonly contextWindow: number;
  /** Neither the configuration nor the data file gave the window. */
  readonly windowAssumed?: boolean;
  readonly images: boolean;
  /** `always`: cannot be turned off. `default`: on unless turned off. The others are off until asked for in that form. */
  readonly reasoning?: "always" | "default" | "adaptive" | "budget";
  /** What prices are multiplied by outside DeepSeek's peak hours. */
  readonly offPeak?: number;
  /** What prices are multiplied by when the input has more than `above` tokens. */
  readonly surcharge?: { readonly above: number; readonly input: number; readonly output: number };
}
