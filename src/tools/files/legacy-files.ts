import { join } from "node:path";
import { Effect } from "effect";
import { SMALL_FILE_BYTES } from "../../host/file-version";
import { decodeText, readBytes } from "../../host/text-file";
import { bytesFromLine } from "./large-file";

/** Bytes that UTF-8 never has side by side, for ripgrep to find the files in another encoding by. */
export const NOT_UTF8 = String.raw`--regexp=(?-u)[\xc0-\xff](?:[^\x80-\xbf]|$)|(?:^|[^\x80-\xff])[\x80-\xbf]|[\xc0-\xdf][\x80-\xbf]{2}`;

/** Short enough for a command line on every system. */
const BATCH = 100;

const encodingOf = Effect.fnUntraced(function* (path: string) {
  const bytes = yield* Bun.file(path).size > SMALL_FILE_BYTES ? bytesFromLine(path, path, 1) : readBytes(path, path);
  return (yield* decodeText(bytes, path)).encoding.name;
});

/** These files in batches of one encoding, as `read_file` would read them. Those that are UTF-8 are left out. */
export const byEncoding = Effect.fnUntraced(function* (root: string, files: readonly string[]) {
  const groups = new Map<string, string[][]>();
  for (const file of files) {
    const name = yield* Effect.orElseSucceed(encodingOf(join(root, file)), () => undefined);
    yield* Effect.yieldNow;
    if (!name || name.startsWith("UTF-")) continue;
    const batches = groups.getOrInsert(name, []);
    if ((batches.at(-1)?.length ?? BATCH) === BATCH) batches.push([]);
    batches.at(-1)?.push(file);
  }
  return [...groups].flatMap(([encoding, batches]) => batches.map((batch) => ({ encoding, files: batch })));
});
