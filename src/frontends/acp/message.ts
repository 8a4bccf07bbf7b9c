import type { ContentBlock } from "@agentclientprotocol/sdk";
import { Effect } from "effect";
import type { App } from "../../app";
import { isCommandLine } from "../../commands/command";
import type { UserEntry } from "../../domain/entries/messages";
import type { Draft } from "../../domain/entry";

const pathOf = (uri: string): string | undefined => (uri.startsWith("file:///") ? Bun.fileURLToPath(uri) : undefined);

function nameOf(uri: string): string {
  const path = pathOf(uri);
  return path ? path + new URL(uri).hash : uri;
}

/** An editor's prompt as one message. A link to a file is what `@path` is in the terminal. */
export const messageFrom = Effect.fnUntraced(function* (
  blocks: readonly ContentBlock[],
  app: App,
): Effect.fn.Return<Draft<UserEntry>> {
  let [words, typed] = ["", ""];
  const embedded: string[] = [];
  const pictures: NonNullable<UserEntry["images"]>[number][] = [];
  for (const block of blocks) {
    if (block.type === "text") [words, typed] = [words + block.text, `${typed} ${block.text}`];
    else if (block.type === "image") pictures.push({ mediaType: block.mimeType, base64: block.data });
    else if (block.type === "resource_link") {
      words += ` ${nameOf(block.uri)} `;
      const path = pathOf(block.uri);
      if (path) typed += ` @"${path}"`;
    } else if (block.type === "resource") {
      const name = nameOf(block.resource.uri);
      words += ` ${name} `;
      if ("text" in block.resource) embedded.push(`${name}:\n${block.resource.text}`);
    }
  }
  const text = words.trim();
  const named = isCommandLine(text) ? {} : yield* app.attachments(typed);
  const images = [...pictures, ...(named.images ?? [])];
  const attached = [...embedded, named.attached].filter(Boolean).join("\n\n");
  return { type: "user", text, attached: attached || undefined, images: images[0] && images };
});
