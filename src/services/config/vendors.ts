import type { Protocol } from "../../domain/model";

/** A service that needs only a key. Its variable is sent to this address and to no other. */
export interface Vendor {
  readonly name: string;
  readonly label: string;
  readonly protocol: Protocol;
  readonly baseUrl: string;
  readonly variable: string;
  /** The variable alone is enough to start with. The others must be named with `--provider`. */
  readonly automatic?: boolean;
  /** When this names another host, the key in `variable` is meant for that one. */
  readonly addressVariable?: string;
  /** Left out where no one model is the natural start. */
  readonly model?: string;
  readonly tiers?: Readonly<Record<string, string>>;
  readonly modelPattern?: RegExp;
  readonly keyPattern?: RegExp;
  /** A path that needs a valid key, where the list of models does not. */
  readonly keyCheck?: string;
}

export const ANTHROPIC: Vendor & Required<Pick<Vendor, "model" | "tiers">> = {
  name: "anthropic",
  label: "Anthropic",
  protocol: "anthropic",
  baseUrl: "https://api.anthropic.com",
  variable: "ANTHROPIC_API_KEY",
  automatic: true,
  addressVariable: "ANTHROPIC_BASE_URL",
  model: "claude-sonnet-5-6",
  tiers: {
    sonnet: "claude-sonnet-5-6",
    opus: "claude-opus-5-6",
    haiku: "claude-haiku-5-5",
    fable: "claude-fable-5-2",
  },
  modelPattern: /^claude-/,
  keyPattern: /^sk-ant-/,
};

export const VENDORS: readonly Vendor[] = [
  {
    name: "deepseek",
    label: "DeepSeek",
    protocol: "openai",
    baseUrl: "https://api.deepseek.com",
    variable: "DEEPSEEK_API_KEY",
    automatic: true,
    model: "deepseek-v4-pro",
    tiers: { pro: "deepseek-v4-pro", flash: "deepseek-flash" },
    modelPattern: /^deepseek-/,
    keyPattern: /^sk-[0-9a-f]{32}$/,
  },
  ANTHROPIC,
  {
    name: "openai",
    label: "OpenAI",
    protocol: "openai-responses",
    baseUrl: "https://api.openai.com/v1",
    variable: "OPENAI_API_KEY",
    automatic: true,
    addressVariable: "OPENAI_BASE_URL",
    model: "gpt-6.2-sol",
    modelPattern: /^gpt-/,
    keyPattern: /^sk-(proj|svcacct)-/,
  },
  {
    name: "openrouter",
    label: "OpenRouter",
    protocol: "openai",
    baseUrl: "https://openrouter.ai/api/v1",
    variable: "OPENROUTER_API_KEY",
    keyPattern: /^sk-or-/,
    keyCheck: "key",
  },
  {
    name: "gemini",
    label: "Gemini",
    protocol: "openai",
    baseUrl: "https://generativelanguage.googleapis.com/v1beta/openai",
    variable: "GEMINI_API_KEY",
  },
  {
    name: "kimi",
    label: "Kimi",
    protocol: "openai",
    baseUrl: "https://api.moonshot.ai/v1",
    variable: "MOONSHOT_API_KEY",
    model: "kimi-k3",
  },
  {
    name: "glm",
    label: "GLM",
    protocol: "openai",
    baseUrl: "https://open.bigmodel.cn/api/paas/v4",
    variable: "ZHIPU_API_KEY",
    model: "glm-5.4",
  },
  {
    name: "qwen",
    label: "Qwen",
    protocol: "openai",
    baseUrl: "https://dashscope.aliyuncs.com/compatible-mode/v1",
    variable: "DASHSCOPE_API_KEY",
  },
];

export function vendorAt(address: string): Vendor | undefined {
  const host = URL.parse(address)?.host;
  return VENDORS.find(({ baseUrl }) => baseUrl.split("/")[2] === host);
}
