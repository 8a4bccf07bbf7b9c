import { Effect } from "effect";
import { mayChangeFiles } from "../../domain/access";
import type { ResultEntry } from "../../domain/entries/messages";
import type { Draft } from "../../domain/entry";
import type { Call } from "../../domain/tool";
import { fileVersion } from "../../host/file-version";
import { SeenFiles } from "../../services/project/seen-files";

/** Which agent of this process last wrote each file, and what it wrote. */
const lastWrites = new Map<string, { readonly by: SeenFiles["Service"]; readonly version: string | undefined }>();

/** `known` says that the agent knows the whole result: an edit of a file that it has not read tells it too little. */
export const recordWrite = Effect.fnUntraced(function* (path: string, known: boolean) {
  const seen = yield* SeenFiles;
  const version = fileVersion(path);
  lastWrites.set(path, { by: seen, version });
  if (known) yield* seen.record(path, version);
});

/** A change that hooks made to the file is part of the write. One that another agent made meanwhile is not. */
export const afterWrite = Effect.fnUntraced(function* (call: Call, result: Draft<ResultEntry>) {
  const seen = yield* SeenFiles;
  const path = call.accesses.find((access) => "path" in access)?.path ?? "";
  const written = lastWrites.get(path);
  if (written?.by !== seen) return result;
  lastWrites.delete(path);
  const version = fileVersion(path);
  if (version === written.version) return result;
  if (seen.version(path) === written.version) yield* seen.record(path, version);
  return { ...result, output: `${result.output}\nA hook then changed the file.` };
});

/** A read-only command, such as `cat`, has read the files that it names. */
export const afterCommand = Effect.fnUntraced(function* ({ accesses }: Call) {
  if (accesses.some(mayChangeFiles)) return;
  const seen = yield* SeenFiles;
  for (const access of accesses)
    if (access.kind === "read" && !access.names) yield* seen.record(access.path, fileVersion(access.path));
});
