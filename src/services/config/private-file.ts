import { chmodSync, existsSync, mkdirSync } from "node:fs";
import { dirname } from "node:path";
import { Effect } from "effect";
import { cannot, type UserError } from "../../domain/errors";
import { writeAtomically } from "../../host/atomic-write";

/** Replaces a file whole, with one that only the user can read. */
export function writePrivate(path: string, text: string): Effect.Effect<void, UserError> {
  return Effect.try({
    try() {
      mkdirSync(dirname(path), { recursive: true, mode: 0o700 });
      if (existsSync(path)) chmodSync(path, 0o600);
      writeAtomically(path, text, 0o600);
    },
    catch: (error) => cannot(`save ${path}`, error),
  });
}
