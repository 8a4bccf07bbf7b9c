import type { Database } from "bun:sqlite";
import { join } from "node:path";
import { openDatabase } from "../../host/sqlite";
import { contentId } from "./file-state";

const FORMAT = {
  version: 1,
  tables: `
    CREATE TABLE contents (id TEXT PRIMARY KEY, bytes BLOB NOT NULL);
    CREATE TABLE changes (
      id INTEGER PRIMARY KEY, turn INTEGER NOT NULL, session TEXT NOT NULL, kind TEXT NOT NULL, time INTEGER NOT NULL,
      step TEXT NOT NULL, change TEXT NOT NULL, settled INTEGER NOT NULL DEFAULT 0);
    CREATE TABLE facts (key TEXT PRIMARY KEY, value TEXT NOT NULL) WITHOUT ROWID`,
};

const MAX_WAITING_BYTES = 4 * 1024 * 1024;

/** One project's saved contents, each kept once. Several processes may use it at a time. Every method may throw. */
export class Store {
  readonly database: Database;
  private readonly waiting = new Map<string, Uint8Array>();
  private waitingBytes = 0;

  constructor(readonly folder: string) {
    this.database = openDatabase(join(folder, "store.sqlite"), FORMAT);
  }

  /** Takes the bytes and names them. They are stored by the next `flush` or `atomically`. */
  readonly keep = (bytes: Uint8Array): string => {
    const id = contentId(bytes);
    this.waiting.set(id, bytes);
    if ((this.waitingBytes += bytes.length) > MAX_WAITING_BYTES) this.flush();
    return id;
  };

  flush(): void {
    if (this.waiting.size > 0) this.atomically(() => {});
  }

  atomically<A>(work: () => A): A {
    const result = this.database
      .transaction(() => {
        for (const entry of this.waiting)
          this.database.query("INSERT OR IGNORE INTO contents VALUES (?, ?)").run(...entry);
        return work();
      })
      .immediate();
    this.waiting.clear();
    this.waitingBytes = 0;
    return result;
  }

  has(id: string): boolean {
    return this.waiting.has(id) || this.database.query("SELECT 1 FROM contents WHERE id = ?").get(id) !== null;
  }

  /** Nothing when the content is missing or damaged. */
  read(id: string): Uint8Array | undefined {
    const query = this.database.query<{ bytes: Uint8Array }, [string]>("SELECT bytes FROM contents WHERE id = ?");
    const bytes = this.waiting.get(id) ?? query.get(id)?.bytes;
    return bytes instanceof Uint8Array && contentId(bytes) === id ? bytes : undefined;
  }

  /** The facts whose keys start with `prefix`. */
  facts<A>(prefix: string): [key: string, value: A][] {
    return this.database
      .query<{ key: string; value: string }, [string]>("SELECT * FROM facts WHERE instr(key, ?) = 1")
      .all(prefix)
      .map(({ key, value }) => [key, JSON.parse(value) as A]);
  }

  /** `undefined` removes the fact. */
  setFact(key: string, value: unknown): void {
    if (value === undefined) this.database.query("DELETE FROM facts WHERE key = ?").run(key);
    else this.database.query("INSERT OR REPLACE INTO facts VALUES (?, ?)").run(key, JSON.stringify(value));
  }

  usedBytes(): number {
    return (this.number("PRAGMA page_count") - this.number("PRAGMA freelist_count")) * this.number("PRAGMA page_size");
  }

  private number(sql: string): number {
    return Number(this.database.query(sql).values()[0]?.[0]);
  }
}
