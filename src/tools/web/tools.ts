import { setImmediate } from "node:timers/promises";
import { Effect, Schema } from "effect";
import { Access } from "../../domain/access";
import { messageOf, ToolError } from "../../domain/errors";
import { lazy } from "../../domain/lazy";
import { defineTool, type Tool } from "../../domain/tool";
import type { Settings } from "../../services/config/settings";
import { download, type Download, webUrl } from "./download";

const MAX_ERROR_PAGE = 1000;
const reaching = (address: string) => Effect.map(webUrl(address), ({ host }) => [Access.network(host)]);

const hitsOf = lazy(async () => {
  const { readResults } = await import("./duckduckgo");
  return (page: Download) => Effect.fromResult(readResults(page));
});

function contentOf({ type, text, url }: Download): Effect.Effect<string, ToolError> {
  const isHtml = /html/.test(type) || (type === "" && /^\s*<(!doctype )?html/i.test(text));
  if (!isHtml) return Effect.succeed(text);
  return Effect.tryPromise({
    async try(signal) {
      const pieces: string[] = [];
      for (const piece of (await import("./markdown")).toMarkdown(text, url)) {
        pieces.push(piece);
        await setImmediate(undefined, { signal });
      }
      return pieces.join("\n\n");
    },
    catch: (cause) =>
      new ToolError({ code: "EXECUTION_ERROR", message: `Cannot read ${url.href}: ${messageOf(cause)}` }),
  });
}

export function webTools({ url: engine, proxy, timeout_secs }: Settings["tools"]["web_search"]): readonly Tool[] {
  const timeoutMs = (): number => timeout_secs * 1000;
  return [
    defineTool({
      name: "web_search",
      description: "Search the web.",
      parameters: Schema.Struct({ query: Schema.NonEmptyString.check(Schema.isMaxLength(499)) }),
      timeoutMs,
      touches: () => reaching(engine),
      run: Effect.fnUntraced(function* ({ query }) {
        const form = new URLSearchParams({ q: query, b: "" });
        return { output: yield* hitsOf(yield* download(yield* webUrl(engine), { proxy, form })) };
      }),
    }),
    defineTool({
      name: "web_fetch",
      description: "Get a web page as Markdown.",
      parameters: Schema.Struct({ url: Schema.String }),
      timeoutMs,
      touches: ({ url }) => reaching(url),
      run: Effect.fnUntraced(function* ({ url }) {
        const page = yield* download(yield* webUrl(url), { proxy });
        const content = yield* contentOf(page);
        if (page.status >= 400) {
          const output = content.slice(0, MAX_ERROR_PAGE).toWellFormed();
          return yield* new ToolError({
            code: "NETWORK_ERROR",
            message: `${page.url.href} answered ${page.status}.`,
            output,
          });
        }
        return {
          output: page.truncated ? `${content}\n[the page goes on]` : content,
          metadata: { url: page.url.href },
        };
      }),
    }),
  ];
}
