import { Database } from "bun:sqlite";
import { errnoOf } from "../domain/errors";

/** Takes a lock that the system drops when the process dies. Returns its release, or nothing when another holds it. */
export function tryLock(path: string): (() => void) | undefined {
  const database = new Database(path, { create: true });
  try {
    database.run("PRAGMA journal_mode = MEMORY; BEGIN EXCLUSIVE");
    return () => database.close();
  } catch (error) {
    database.close();
    if (errnoOf(error) === "SQLITE_BUSY") return undefined;
    throw error;
  }
}
