import { Effect, Result } from "effect";
import { ToolError } from "../../domain/errors";
import { oneLine } from "../../domain/plain-text";
import { download, type Download, webUrl } from "./download";
import { type Element, inspectHtml } from "./markdown";

const MAX_HITS = 10;
/** The page that asks for a captcha comes with 202. */
const BLOCKING = new Set([202, 403, 418, 429]);

export const searchWeb = Effect.fnUntraced(function* (engine: string, query: string, proxy: string | undefined) {
  const page = yield* download(yield* webUrl(engine), { proxy, form: new URLSearchParams({ q: query, b: "" }) });
  return { output: yield* Effect.fromResult(readResults(page)) };
});

/** The hits on a page of results. "No results" is said only when the page itself says so. */
function readResults({ status, text, url }: Download): Result.Result<string, ToolError> {
  const page = inspectHtml(text, (root) => ({
    hits: Array.from(root.querySelectorAll(".web-result:not(.result--ad)")).flatMap((hit) => hitOf(hit, url)),
    isEmpty: !!root.querySelector(".no-results"),
    isChallenge: !!root.querySelector("#challenge-form, .anomaly-modal__title"),
  }));
  if (BLOCKING.has(status) || page?.isChallenge) {
    const message = `${url.host} has blocked searches from this address, which can last an hour. Do not retry; use web_fetch on a page that you know.`;
    return Result.fail(new ToolError({ code: "SEARCH_BLOCKED", message }));
  }
  if (status === 200 && page?.hits.length) return Result.succeed(page.hits.slice(0, MAX_HITS).join("\n\n"));
  if (status === 200 && page?.isEmpty) return Result.succeed("No results.");
  const message = `${url.host} answered ${status} with no list of results. Check tools.web_search.url and the proxy.`;
  return Result.fail(new ToolError({ code: "NETWORK_ERROR", message }));
}

function hitOf(hit: Element, base: URL): string[] {
  const link = hit.querySelector("a.result__a");
  const href = URL.parse(link?.getAttribute("href") ?? "", base.href);
  const target = URL.parse((href?.pathname === "/l/" && href.searchParams.get("uddg")) || (href?.href ?? ""));
  const isAdvert = target?.pathname === "/y.js" && target.hostname.endsWith("duckduckgo.com");
  if (!link || !target || isAdvert) return [];
  const snippet = oneLine(hit.querySelector(".result__snippet")?.textContent ?? "", 300);
  return [[oneLine(link.textContent, 200), target.href, snippet].filter(Boolean).join("\n")];
}
