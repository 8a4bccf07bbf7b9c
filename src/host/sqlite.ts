import { Database } from "bun:sqlite";
import { closeSync, mkdirSync, openSync } from "node:fs";
import { dirname } from "node:path";
import { errnoOf, newerFormat } from "../domain/errors";

const PATIENCE_MS = 5000;

export interface Format {
  readonly version: number;
  /** The SQL that makes them, in a database that is new. */
  readonly tables: string;
}

/** Opens or makes a database that only the user can read, and that several processes may use at a time. It may throw. */
export function openDatabase(path: string, { version, tables }: Format): Database {
  mkdirSync(dirname(path), { recursive: true, mode: 0o700 });
  closeSync(openSync(path, "a", 0o600));
  const database = new Database(path);
  const stored = (): number => Number(database.query("PRAGMA user_version").values()[0]?.[0]);
  try {
    database.run(`PRAGMA busy_timeout = ${PATIENCE_MS}; PRAGMA synchronous = OFF`);
    if (stored() > version) throw newerFormat(path);
    if (stored() === version) return database;
    switchToWal(database);
    database
      .transaction(() => stored() === 0 && database.run(`${tables}; PRAGMA user_version = ${version}`))
      .immediate();
    return database;
  } catch (error) {
    database.close();
    throw error;
  }
}

/** When two processes do this at once, SQLite fails one of them without waiting. */
function switchToWal(database: Database): void {
  for (const deadline = Date.now() + PATIENCE_MS; ; Bun.sleepSync(1)) {
    try {
      return void database.run("PRAGMA journal_mode = WAL");
    } catch (error) {
      if (errnoOf(error) !== "SQLITE_BUSY" || Date.now() > deadline) throw error;
    }
  }
}
