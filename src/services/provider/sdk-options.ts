import { headersOf } from "../../domain/endpoint-request";
import type { Model } from "../../domain/model";

interface SdkOptions {
  readonly baseURL: string;
  readonly apiKey: string;
  readonly maxRetries: number;
  readonly timeout: number;
  readonly logLevel: "off";
  fetch(url: string | URL | Request, init?: RequestInit): Promise<Response>;
}

/**
 * A request leaves with exactly these headers, whatever an SDK would add, and follows no redirect, which would carry the
 * key to another host. Retries and time-outs are ours.
 */
export function sdkOptions(model: Model): SdkOptions {
  const headers = { "content-type": "application/json", ...headersOf(model) };
  return {
    baseURL: model.baseUrl,
    apiKey: "unused",
    maxRetries: 0,
    timeout: 2 ** 31 - 1,
    logLevel: "off",
    fetch: (url, init) =>
      fetch(url, {
        method: "POST",
        body: init?.body,
        signal: init?.signal,
        headers,
        redirect: "manual",
        timeout: false,
      }),
  };
}

/** A client reads the environment as it is made, and fails on a malformed header there that was meant for another program. */
export function withoutEnvironment<Client>(make: () => Client): Client {
  const { env } = process;
  process.env = {};
  try {
    return make();
  } finally {
    process.env = env;
  }
}
