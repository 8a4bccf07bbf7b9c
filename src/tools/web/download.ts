import { Effect } from "effect";
import { messageOf, ToolError } from "../../domain/errors";
import { decodeText } from "../../host/text-file";

export interface Download {
  /** Where it came from in the end. */
  readonly url: URL;
  readonly status: number;
  /** Without parameters, such as `text/html`. */
  readonly type: string;
  readonly text: string;
  readonly truncated: boolean;
}

const MAX_BYTES = 4 * 1024 * 1024;
const MAX_REDIRECTS = 10;
const HEADERS = {
  "user-agent": "Mozilla/5.0 (compatible; BetterCode)",
  accept: "text/markdown, text/html;q=0.9, */*;q=0.8",
};

export function webUrl(text: string, base?: URL): Effect.Effect<URL, ToolError> {
  const url = URL.parse(text.trim(), base?.href);
  if (url?.protocol === "https:" || url?.protocol === "http:") return Effect.succeed(url);
  return Effect.fail(new ToolError({ code: "INVALID_ARGUMENTS", message: `${text} is not an http or https address.` }));
}

/** Follows redirects only on the host that was approved. One that leaves it takes a call, and an approval, of its own. */
export const download = Effect.fnUntraced(function* (start: URL, options: { proxy?: string; form?: URLSearchParams }) {
  const signal = yield* Effect.abortSignal;
  const reach = <A>(action: () => Promise<A>): Effect.Effect<A, ToolError> =>
    Effect.tryPromise({
      try: action,
      catch: (cause) => {
        const through = options.proxy ? " through the proxy" : "";
        return new ToolError({
          code: "NETWORK_ERROR",
          message: `Cannot reach ${start.host}${through}: ${messageOf(cause)}`,
        });
      },
    });

  for (let [url, body, hops] = [start, options.form, 0]; hops <= MAX_REDIRECTS; hops++) {
    const request = { method: body ? "POST" : "GET", body, headers: HEADERS, proxy: options.proxy, signal };
    const response = yield* reach(() => fetch(url, { ...request, redirect: "manual" }));
    const location = response.status >= 300 && response.status < 400 && response.headers.get("location");
    if (!location) {
      const bytes = yield* reach(() => firstBytes(response));
      const header = response.headers.get("content-type") ?? "";
      const type = header.replace(/;.*/, "").trim().toLowerCase();
      const text = yield* decodePage(bytes, header, `${url.href} (${type})`);
      const result: Download = { url, status: response.status, type, text, truncated: bytes.length >= MAX_BYTES };
      return result;
    }
    url = yield* webUrl(location, url);
    if (response.status < 307) body = undefined;
    if (url.host !== start.host) {
      const message = `It redirects to another host. To follow, call web_fetch with ${url.href}`;
      return yield* new ToolError({ code: "REDIRECTED", message });
    }
  }
  return yield* new ToolError({ code: "NETWORK_ERROR", message: `${start.href} redirects in a loop.` });
}, Effect.scoped);

async function firstBytes({ body }: Response): Promise<Buffer> {
  const chunks: Uint8Array[] = [];
  let size = 0;
  for await (const chunk of body ?? []) {
    chunks.push(chunk);
    if ((size += chunk.length) >= MAX_BYTES) break;
  }
  return Buffer.concat(chunks, Math.min(size, MAX_BYTES));
}

/** In the encoding that the page declares. One that declares none is read as a file would be. */
function decodePage(bytes: Buffer, contentType: string, label: string): Effect.Effect<string, ToolError> {
  const meta = /<meta[^>]*charset[^>]*>/i.exec(bytes.toString("latin1", 0, 2048))?.[0] ?? "";
  const declared = /charset\s*=\s*["']?([\w-]+)/i.exec(`${contentType} ${meta}`)?.[1];
  // A cut may have fallen inside a character.
  const whole =
    bytes.length < MAX_BYTES
      ? bytes
      : bytes.subarray(
          0,
          bytes.findLastIndex((byte) => byte < 0x40),
        );
  const undeclared = Effect.map(decodeText(whole, label), ({ text }) => text);
  if (!declared) return undeclared;
  return Effect.catch(
    Effect.try(() => new TextDecoder(declared as Bun.Encoding).decode(bytes)),
    () => undeclared,
  );
}
