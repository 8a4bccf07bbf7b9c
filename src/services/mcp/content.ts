import type { CallToolResult, ContentBlock } from "@modelcontextprotocol/client";
import { Effect } from "effect";
import type { Image } from "../../domain/entries/messages";
import { parseJson } from "../../domain/json";
import { fitImage } from "../../host/image";

export interface Content {
  readonly text: string;
  readonly images: readonly Image[];
}

/** Providers refuse a request with too many, and each costs up to 1,600 tokens. */
const MAX_IMAGES = 20;

/** Bytes never become text: an image is passed on as one, and anything else is only named. */
export const contentOf = Effect.fnUntraced(function* (blocks: readonly ContentBlock[]): Effect.fn.Return<Content> {
  const images: Image[] = [];
  const binary = Effect.fnUntraced(function* (mediaType: string | undefined, base64: string) {
    const bytes = Buffer.from(base64, "base64");
    if (mediaType?.startsWith("text/")) return bytes.toString();
    const fitted =
      images.length < MAX_IMAGES && (yield* Effect.orElseSucceed(fitImage(bytes, "It"), () => false as const));
    if (fitted) images.push(fitted.image);
    return `[${mediaType ?? "binary data"}, ${bytes.length} bytes${fitted ? "" : ", not shown"}]`;
  });

  const lines: string[] = [];
  for (const block of blocks) {
    if (block.type === "text") lines.push(block.text);
    else if (block.type === "resource_link") lines.push(`[resource ${block.uri}] ${block.description ?? block.name}`);
    else if (block.type !== "resource") lines.push(yield* binary(block.mimeType, block.data));
    else {
      const { resource } = block;
      lines.push(`[resource ${resource.uri}]`);
      lines.push("text" in resource ? resource.text : yield* binary(resource.mimeType, resource.blob));
    }
  }
  return { text: lines.join("\n"), images };
});

/** Structured content is added unless it only repeats the blocks, as most servers make it do. */
export const resultContent = Effect.fnUntraced(function* ({
  content,
  structuredContent,
}: CallToolResult): Effect.fn.Return<Content> {
  const { text, images } = yield* contentOf(content);
  if (structuredContent === undefined) return { text, images };
  const encoded = new Set<unknown>(content.flatMap(base64In));
  const json = JSON.stringify(structuredContent, (_, value: unknown) => (encoded.has(value) ? "(see above)" : value));
  const values = structuredContent instanceof Object ? Object.values(structuredContent) : [];
  const forms = [structuredContent, ...(values.length === 1 ? values : [])];
  const repeats = (form: unknown): boolean =>
    Bun.deepEquals(form, content) ||
    content.some(
      (block) => block.type === "text" && (block.text === form || Bun.deepEquals(parseJson(block.text), form)),
    );
  return { text: forms.some(repeats) ? text : [text, json].filter(Boolean).join("\n"), images };
});

function base64In(block: ContentBlock): string[] {
  if (block.type === "resource") return "blob" in block.resource ? [block.resource.blob] : [];
  return "data" in block ? [block.data] : [];
}
