import { Effect } from "effect";
import type { Image } from "../domain/entries/messages";
import { messageOf, ToolError } from "../domain/errors";
import { readBytes } from "./text-file";

/** Within what every provider takes, also in a request with many images. */
const MAX_SIDE = 2000;
const MAX_BYTES = 3 * 1024 * 1024;
const SENDABLE = new Set(["png", "jpeg", "webp"]);

export function isImagePath(path: string): boolean {
  return /\.(png|jpe?g|gif|webp|bmp)$/i.test(path);
}

export const readImage = Effect.fnUntraced(function* (path: string, label = path) {
  return yield* fitImage(yield* readBytes(path, label), label);
});

/** An image that no provider will refuse, since one refused image in the history fails every later request. */
export const fitImage = Effect.fnUntraced(function* (bytes: Buffer, label: string) {
  return yield* Effect.tryPromise({
    async try(): Promise<{ readonly image: Image; readonly width: number; readonly height: number }> {
      const { width, height, format } = await new Bun.Image(bytes).metadata();
      // Decoding it is also what shows that it is whole.
      const fitted = new Bun.Image(bytes).resize(MAX_SIDE, MAX_SIDE, { fit: "inside", withoutEnlargement: true });
      const jpeg = await fitted.jpeg({ quality: 85 }).toBase64();
      const fits = SENDABLE.has(format) && Math.max(width, height) <= MAX_SIDE && bytes.length <= MAX_BYTES;
      const image = { mediaType: `image/${fits ? format : "jpeg"}`, base64: fits ? bytes.toString("base64") : jpeg };
      return { image, width, height };
    },
    catch: (cause) =>
      new ToolError({ code: "NOT_TEXT_FILE", message: `${label} is not a readable image: ${messageOf(cause)}` }),
  });
});
