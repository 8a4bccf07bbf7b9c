import { Database } from "bun:sqlite";
import { mkdirSync } from "node:fs";
import { join } from "node:path";
import { Effect, type Scope } from "effect";
import { messageOf, UserError } from "../../domain/errors";
import type { Team } from "./team";

const VERSION = 1;

/** A project's teams. Each is one JSON document, changed in a transaction, so a crash leaves the old or the new. */
export interface TeamStore {
  all(): Team[];
  find(name: string): Team | undefined;
  active(): string | undefined;
  activate(name: string | undefined): void;
  add(name: string): void;
  change(name: string, change: (team: Team) => Team): Team;
}

export function openTeamStore(folder: string): Effect.Effect<TeamStore, UserError, Scope.Scope> {
  const path = join(folder, "teams.db");
  const opened = Effect.try({
    try: () => openDatabase(folder, path),
    catch: (error) => new UserError({ message: `Cannot open ${path}: ${messageOf(error)}` }),
  });
  return Effect.map(
    Effect.acquireRelease(opened, (database) => Effect.sync(() => database.close())),
    storeOn,
  );
}

function openDatabase(folder: string, path: string): Database {
  mkdirSync(folder, { recursive: true, mode: 0o700 });
  const database = new Database(path, { create: true });
  database.run("PRAGMA busy_timeout = 5000");
  const stored = database.query<{ user_version: number }, []>("PRAGMA user_version").get()?.user_version ?? 0;
  if (stored > VERSION) {
    database.close();
    throw new Error("a newer BetterCode wrote it. Upgrade to open it.");
  }
  if (stored === 0) {
    database.run(`CREATE TABLE IF NOT EXISTS teams (name TEXT PRIMARY KEY, active INTEGER NOT NULL, team TEXT NOT NULL);
      PRAGMA user_version = ${VERSION}`);
  }
  return database;
}

function storeOn(database: Database): TeamStore {
  const select = (where: string, ...values: string[]): Team[] =>
    database
      .query<{ team: string }, string[]>(`SELECT team FROM teams WHERE ${where} ORDER BY name`)
      .all(...values)
      .map(({ team }) => JSON.parse(team));
  const find = (name: string): Team | undefined => select("name = ?", name)[0];

  return {
    all: () => select("1"),
    find,
    active: () => select("active")[0]?.name,
    activate: (name) => void database.run("UPDATE teams SET active = name IS ?", [name ?? null]),
    add(name) {
      const team: Team = { name, archived: false, members: [], tasks: [], mail: [] };
      database.run("INSERT INTO teams VALUES (?, 0, ?)", [name, JSON.stringify(team)]);
    },
    change: database.transaction((name: string, change: (team: Team) => Team) => {
      const before = find(name);
      if (!before) throw new UserError({ message: `There is no team ${name}.` });
      const after = change(before);
      database.run("UPDATE teams SET team = ? WHERE name = ?", [JSON.stringify(after), name]);
      return after;
    }).immediate,
  };
}
