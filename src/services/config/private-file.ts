import { mkdirSync, renameSync, writeFileSync } from "node:fs";
import { dirname } from "node:path";
import { Effect } from "effect";
import { messageOf, UserError } from "../../domain/errors";
import { realPath } from "../../host/paths";

/** Replaces a file whole, with one that only the user can read. */
export function writePrivate(path: string, text: string): Effect.Effect<void, UserError> {
  return Effect.try({
    try() {
      const target = realPath(path);
      const draft = `${target}.${process.pid}.tmp`;
      mkdirSync(dirname(target), { recursive: true, mode: 0o700 });
      writeFileSync(draft, text, { mode: 0o600 });
      renameSync(draft, target);
    },
    catch: (error) => new UserError({ message: `Cannot save ${path}: ${messageOf(error)}` }),
  });
}
