import type { Database } from "bun:sqlite";
import { join } from "node:path";
import { Effect, type Scope } from "effect";
import { cannot, UserError } from "../../domain/errors";
import { openDatabase } from "../../host/sqlite";
import type { Team } from "./team";

const FORMAT = {
  version: 1,
  tables: "CREATE TABLE teams (name TEXT PRIMARY KEY, active INTEGER NOT NULL, team TEXT NOT NULL)",
};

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
  const opened = Effect.try({ try: () => openDatabase(path, FORMAT), catch: (error) => cannot(`open ${path}`, error) });
  return Effect.map(
    Effect.acquireRelease(opened, (database) => Effect.sync(() => database.close())),
    storeOn,
  );
}

function storeOn(database: Database): TeamStore {
  // Unlike a snapshot, a team cannot be made again after a power cut.
  database.run("PRAGMA synchronous = NORMAL");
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
