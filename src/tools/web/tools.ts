import { Effect, Schema } from "effect";
import { Access } from "../../domain/access";
import { lazy } from "../../domain/lazy";
import { defineTool, type Tool } from "../../domain/tool";
import type { Settings } from "../../services/config/settings";
import { webUrl } from "./download";

const reaching = (address: string) => Effect.map(webUrl(address), ({ host }) => [Access.network(host)]);
const searchWeb = lazy(async () => (await import("./duckduckgo")).searchWeb);
const fetchPage = lazy(async () => (await import("./fetch")).fetchPage);

export function webTools({ url: engine, proxy, timeout_secs }: Settings["tools"]["web_search"]): readonly Tool[] {
  const timeoutMs = (): number => timeout_secs * 1000;
  return [
    defineTool({
      name: "web_search",
      description: "Search the web.",
      parameters: Schema.Struct({ query: Schema.NonEmptyString.check(Schema.isMaxLength(499)) }),
      timeoutMs,
      touches: () => reaching(engine),
      run: ({ query }) => searchWeb(engine, query, proxy),
    }),
    defineTool({
      name: "web_fetch",
      description: "Get a web page as Markdown.",
      parameters: Schema.Struct({ url: Schema.String }),
      timeoutMs,
      touches: ({ url }) => reaching(url),
      run: ({ url }) => fetchPage(url, proxy),
    }),
  ];
}
