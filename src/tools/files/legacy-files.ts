import { join } from "node:path";
import { Effect } from "effect";
import { SMALL_FILE_BYTES } from "../../host/file-version";
import { decodeText, readBytes } from "../../host/text-file";
import { bytesFromLine } from "./large-file";

/** Short enough for a command line on every system. */
const BATCH = 100;

const encodingOf = Effect.fnUntraced(function* (path: string) {
  const bytes = yield* Bun.file(path).size > SMALL_FILE_BYTES ? bytesFromLine(path, path, 1) : readBytes(path, path);
  const { name } = (yield* decodeText(bytes, path)).encoding;
  return name.startsWith("UTF-8") ? "auto" : name;
});

/** These files in batches of one encoding, as `read_file` would read them. `auto` is ripgrep's own reading. */
export const byEncoding = Effect.fnUntraced(function* (root: string, files: readonly string[]) {
  const groups = new Map<string, string[][]>();
  for (const file of files) {
    const name = yield* Effect.orElseSucceed(encodingOf(join(root, file)), () => "auto");
    yield* Effect.yieldNow;
    const batches = groups.getOrInsert(name, []);
    if ((batches.at(-1)?.length ?? BATCH) === BATCH) batches.push([]);
    batches.at(-1)?.push(file);
  }
  return [...groups].flatMap(([encoding, batches]) => batches.map((batch) => ({ encoding, files: batch })));
});
