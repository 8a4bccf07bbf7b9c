import { Schema } from "effect";
import { oneLine } from "../../domain/plain-text";

export type Scope = "user" | "project";

/** One memory. Its scope is the folder that it lies in, whatever its type says. */
export interface Memo {
  readonly name: string;
  readonly description: string;
  readonly type: "user" | "feedback" | "project" | "reference";
  readonly body: string;
  readonly scope: Scope;
}

export const MAX_INDEX_LINES = 200;
export const MAX_INDEX_BYTES = 25_000;
const MAX_BODY = 4000;
const MIN_QUOTE = 6;

/** What a model asks to have remembered. */
export const Proposal = Schema.Struct({
  type: Schema.Literals(["user", "feedback", "project", "reference"]),
  body: Schema.String,
  name: Schema.optionalKey(Schema.String),
  description: Schema.optionalKey(Schema.String),
});
export type Proposal = typeof Proposal.Type;

const KEY_SHAPED =
  /\b(sk|ghp|gho|github_pat|glpat|xox[a-z])[-_][\w-]{16,}|\bAKIA[A-Z0-9]{16}\b|PRIVATE KEY-----|:\/\/[^\s/:]+:[^\s/@]+@|(password|passwd|secret|token|api[_ -]?key|密码|密钥)\s*(is\s|[:=：是])\s*["']?(?=\S*\d)[!-~]{6,}/i;

export interface Checks {
  /** What the user typed in this session. */
  readonly typed: readonly string[];
  holdsKnownSecret(text: string): boolean;
}

export function holdsSecret(text: string, checks: Pick<Checks, "holdsKnownSecret">): boolean {
  return KEY_SHAPED.test(text) || checks.holdsKnownSecret(text);
}

/**
 * A memory about the user follows them into every project. So all of it, its name too, is made from words that they
 * typed, and nothing from a file, a web page or a tool can become their preference.
 */
export function memoOf(proposal: Proposal, checks: Checks): Memo | { readonly problem: string } {
  const { type } = proposal;
  const body = proposal.body.trim();
  if (!body || body.length > MAX_BODY) return { problem: `The body must have 1 to ${MAX_BODY} characters.` };
  if (holdsSecret(`${proposal.name} ${proposal.description} ${body}`, checks)) {
    return { problem: "Memory keeps no secrets. Say where the value is kept instead." };
  }
  if (type === "project" || type === "reference") {
    const description = oneLine(proposal.description ?? body, 150);
    return { name: slugOf(proposal.name ?? description), description, type, body, scope: "project" };
  }
  if (body.length < MIN_QUOTE || !checks.typed.some((text) => quotes(body, text))) {
    return { problem: `For type ${type}, the body must be an exact quote of the user's own sentence.` };
  }
  return { name: slugOf(body), description: oneLine(body, 150), type, body, scope: "user" };
}

const OPEN_NEGATION = /(\b(no|not|never|avoid|stop|without)\b|n['’]t\b|\bdont\b|[不别勿禁])[^.,;:!?。，；：！？]*$/;

/** A quote that leaves out the "never" before it says the opposite. */
function quotes(body: string, text: string): boolean {
  const fold = (words: string): string => words.replace(/\s+/g, " ").toLowerCase();
  const [whole, part] = [fold(text), fold(body)];
  const at = whole.indexOf(part);
  return at >= 0 && !OPEN_NEGATION.test(whole.slice(Math.max(0, at - 200), at));
}

/** A long text ends in a hash, so that two which start alike get two files. */
function slugOf(text: string): string {
  const slug = (text.toLowerCase().match(/[\p{L}\p{N}]+/gu) ?? []).join("-");
  const fits = slug.length > 0 && slug.length <= 48 && slug !== "memory";
  return fits
    ? slug
    : `${slug.slice(0, 40).toWellFormed()}-${Bun.hash.crc32(text).toString(16)}`.replace(/^-|(?<=-)-/g, "");
}

/** As many lines as fit an index. */
export function withinIndexLimits(lines: readonly string[]): string[] {
  let bytes = 0;
  return lines.slice(0, MAX_INDEX_LINES).filter((line) => (bytes += Buffer.byteLength(line) + 1) <= MAX_INDEX_BYTES);
}

/** The JSON in a model's answer, with or without a code fence. Nothing when it is not of that form. */
export function decodeAnswer<A>(schema: Schema.Decoder<A>, answer: string): A | undefined {
  const json = answer.trim().replace(/^```\w*\s*|\s*```$/g, "");
  const decoded = Schema.decodeUnknownResult(Schema.fromJsonString(schema))(json);
  return decoded._tag === "Success" ? decoded.success : undefined;
}
