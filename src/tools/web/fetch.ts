import { setImmediate } from "node:timers/promises";
import { Effect } from "effect";
import { messageOf, ToolError } from "../../domain/errors";
import { download, type Download, webUrl } from "./download";
import { toMarkdown } from "./markdown";

const MAX_ERROR_PAGE = 1000;

export const fetchPage = Effect.fnUntraced(function* (url: string, proxy: string | undefined) {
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
  return { output: page.truncated ? `${content}\n[the page goes on]` : content, metadata: { url: page.url.href } };
});

function contentOf({ type, text, url }: Download): Effect.Effect<string, ToolError> {
  const isHtml = /html/.test(type) || (type === "" && /^\s*<(!doctype )?html/i.test(text));
  if (!isHtml) return Effect.succeed(text);
  return Effect.tryPromise({
    async try(signal) {
      const pieces: string[] = [];
      for (const piece of toMarkdown(text, url)) {
        pieces.push(piece);
        await setImmediate(undefined, { signal });
      }
      return pieces.join("\n\n");
    },
    catch: (cause) =>
      new ToolError({ code: "EXECUTION_ERROR", message: `Cannot read ${url.href}: ${messageOf(cause)}` }),
  });
}
