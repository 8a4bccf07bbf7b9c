import { messageOf } from "../../domain/errors";

/** How often each kind of failure is tried again. A broken or empty reply is paid for, so it gets few tries. */
export const RETRIES = {
  busy: 6,
  unreachable: 6,
  broken: 3,
  empty: 2,
  overflow: 0,
  signature: 0,
  roles: 0,
  fatal: 0,
} as const;
/** An address that has never answered is more likely wrong than down. */
const RETRIES_NEVER_REACHED = 2;
const FIRST_WAIT_MS = 500;
const LONGEST_WAIT_MS = 120_000;
const LONGEST_MESSAGE = 600;

/** Why one attempt gave no reply. */
export class Failure extends Error {
  constructor(
    readonly kind: keyof typeof RETRIES,
    message: string,
    readonly details: { readonly advice?: string; readonly retryAfterMs?: number } = {},
  ) {
    super(message);
  }
}

/** What both SDKs' errors have. An error inside a stream has no status. */
export interface ServerError {
  readonly status?: number;
  readonly headers?: Headers;
  readonly error?: unknown;
  readonly message?: string;
}

const RATE_LIMIT = /rate.?limit|too many requests|tokens per min/i;
const OVERFLOW =
  /maximum context length|context.length.exceeded|exceeds? (the )?(available |model's )?context|context.window.exceed|(greater|longer) than the context length|exceeded model token limit|prompt (is )?too long|prompt exceeds max length|range of input length should be|input token count.*exceeds the maximum|request_too_large/i;
const SPENT =
  /insufficient[_ ](quota|balance|credit|funds)|exceeded your current quota|billing_error|(spend|monthly|usage).{0,20}(limit|cap)|credit balance|余额不足|额度不足/i;
const BAD_SIGNATURE = /bound to a different conversation|invalid.{0,3}signature|encrypted.content/i;
const MUST_ALTERNATE = /roles must alternate|role .user. after role .tool/i;
const REJECTED = /invalid_request|authentication_error|permission_error|not_found_error|invalid_prompt/;

/** Decides what an error from an SDK, the network or a stream means. */
export function classify(cause: unknown, now: number, responded = true): Failure {
  if (cause instanceof Failure) return cause;
  const { headers, error, message, status = statusIn(error) } = cause as ServerError;
  if (status === undefined && error === undefined) {
    // The SDKs wrap the network's errors.
    const why = brief(messageOf((cause instanceof Error && cause.cause) || cause));
    if (/certificate/i.test(why)) {
      const advice = "If a private authority signed it, name that authority's PEM file in NODE_EXTRA_CA_CERTS.";
      return new Failure("fatal", why, { advice });
    }
    if (responded) return new Failure("broken", `The stream broke: ${why}`);
    return new Failure("unreachable", why, { advice: "Check base_url and the network." });
  }

  const whole = `${message ?? ""} ${JSON.stringify(error) ?? ""}`;
  const said = brief(explanation(error) ?? message?.replace(/^\d{3} /, "") ?? whole);
  const text = status ? `HTTP ${status}: ${said}` : said;
  const fatal = (advice?: string): Failure => new Failure("fatal", text, { advice });

  if (status === 413 || (OVERFLOW.test(whole) && !RATE_LIMIT.test(whole))) return new Failure("overflow", text);
  // Gemini words a limit per minute like a spent quota, and gives the wait only in its text.
  const seconds = /PerDay/.test(whole) ? undefined : /(?:retry|try again) in ([\d.]+) ?s/i.exec(whole)?.[1];
  if (status === 402 || (SPENT.test(whole) && !seconds)) return fatal("Add credit, or choose another provider.");
  if (status === 401 || status === 403) return fatal("Check the API key and what it may use.");
  if (BAD_SIGNATURE.test(whole)) return new Failure("signature", text);
  if (MUST_ALTERNATE.test(whole)) return new Failure("roles", text, { advice: "Use protocol: openai for this model." });
  if (/function tools with reasoning_effort/i.test(whole)) return fatal("Set protocol: openai-responses.");
  if (status === 404 || status === 405) return fatal("Check base_url, protocol and the model's name.");
  if (status && status < 400)
    return fatal(
      `It redirects to ${brief(headers?.get("location") ?? "another address")}. Set base_url if that is right.`,
    );

  const passing = status ? status >= 500 || [408, 409, 429].includes(status) : !REJECTED.test(whole);
  const told = headers?.get("x-should-retry");
  if (told ? told !== "true" : !passing) return fatal();
  const retryAfterMs = retryAfter(headers, seconds, now);
  if (retryAfterMs !== undefined && retryAfterMs > LONGEST_WAIT_MS) {
    return fatal(`It asks for a wait of ${Math.round(retryAfterMs / 60_000)} minutes. Try again then.`);
  }
  return new Failure("busy", text, { retryAfterMs });
}

/** How long to wait before retry number `attempt`, or nothing when it is time to give up. `random` is from 0 to 1. */
export function retryWait(failure: Failure, attempt: number, everReached: boolean, random: number): number | undefined {
  const allowed = failure.kind === "unreachable" && !everReached ? RETRIES_NEVER_REACHED : RETRIES[failure.kind];
  if (attempt > allowed) return undefined;
  return failure.details.retryAfterMs ?? Math.round(FIRST_WAIT_MS * 2 ** (attempt - 1) * (1 + random / 4));
}

/** Relays put the status of an error under HTTP 200 in its `code`. */
function statusIn(error: unknown): number | undefined {
  const code = error instanceof Object && "code" in error ? error.code : undefined;
  return typeof code === "number" && code >= 400 && code < 600 ? code : undefined;
}

function retryAfter(headers: Headers | undefined, secondsInText: string | undefined, now: number): number | undefined {
  const value = headers?.get("retry-after") ?? secondsInText ?? "";
  const readings = [
    Number.parseFloat(headers?.get("retry-after-ms") ?? ""),
    /^[\d.]+$/.test(value) ? Number(value) * 1000 : Date.parse(value) - now,
  ];
  const wait = readings.find(Number.isFinite);
  return wait === undefined ? undefined : Math.max(0, Math.round(wait));
}

/** The server's own words. Gemini wraps them in an array, and OpenRouter keeps the real cause in `metadata.raw`. */
function explanation(body: unknown): string | undefined {
  if (typeof body === "string") return body;
  if (Array.isArray(body)) return explanation(body[0]);
  if (!(body instanceof Object)) return undefined;
  const { error, message, detail, metadata } = body as Record<string, unknown> & { metadata?: { raw?: unknown } };
  const pieces = [explanation(error) ?? explanation(message) ?? explanation(detail), explanation(metadata?.raw)];
  return pieces.filter(Boolean).join(": ") || undefined;
}

/** One bounded line, also of a web page. */
export function brief(text: string): string {
  const line = Bun.stripANSI(text.slice(0, 8 * LONGEST_MESSAGE))
    .replace(/[\s\p{Cc}]+/gu, " ")
    .trim();
  return line.length > LONGEST_MESSAGE ? `${line.slice(0, LONGEST_MESSAGE)}…` : line;
}
