import { fstatSync } from "node:fs";
import { Effect } from "effect";
import { UserError } from "../../domain/errors";
import { print, STDERR } from "../../host/stdio";

const FIRST_BYTE_MS = 3000;
const MAX_BYTES = 10 * 1024 * 1024;

/** What was piped in. Unless it is `required`, a pipe that stays silent is given up on: its writer may never close it. */
export const pipedInput = Effect.fnUntraced(function* (required: boolean) {
  if (!required && fstatSync(0).isCharacterDevice()) return "";
  const reader = Bun.stdin.stream().getReader();
  const next = Effect.promise(() => reader.read());
  const first = required
    ? yield* next
    : yield* Effect.timeoutOrElse(next, { duration: FIRST_BYTE_MS, orElse: () => Effect.undefined });
  if (!first) {
    print(STDERR, "Ignored standard input, which was silent for 3 s. Add the argument - to wait for it.\n");
    return "";
  }

  const chunks: Uint8Array[] = [];
  let size = 0;
  for (let read = first; !read.done; read = yield* next) {
    chunks.push(read.value);
    size += read.value.length;
    if (size > MAX_BYTES) {
      return yield* new UserError({
        message: "The piped input is over 10 MB. Save it to a file, and name that in the task.",
      });
    }
  }
  return new TextDecoder().decode(Buffer.concat(chunks));
});
