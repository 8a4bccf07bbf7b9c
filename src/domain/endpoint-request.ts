import type { Endpoint } from "./model";

/** Every relay knows this version, and the newer one adds nothing that we use. */
const ANTHROPIC_VERSION = "2023-06-01";

/** What every request to a provider carries. A server with no key gets no header for one. */
export function headersOf({
  protocol,
  apiKey,
  authMode,
}: Pick<Endpoint, "protocol" | "apiKey" | "authMode">): Record<string, string> {
  const native = protocol === "anthropic";
  const auth: Record<string, string> =
    native && authMode !== "bearer" ? { "x-api-key": apiKey } : { authorization: `Bearer ${apiKey}` };
  return { "user-agent": "bettercode", ...(apiKey && auth), ...(native && { "anthropic-version": ANTHROPIC_VERSION }) };
}

/** The configured address with the protocol's path, of which it may already hold the start. A query stays. */
export function addressOf({ baseUrl, fullUrl }: Pick<Endpoint, "baseUrl" | "fullUrl">, path: string): string {
  if (fullUrl) return baseUrl;
  const url = new URL(baseUrl);
  const base = url.pathname.replace(/\/+$/, "");
  if (!base.endsWith(path)) url.pathname = (path.startsWith("/v1/") ? base.replace(/\/v1$/, "") : base) + path;
  return url.href;
}
