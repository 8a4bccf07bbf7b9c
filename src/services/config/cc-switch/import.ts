import { Database } from "bun:sqlite";
import { existsSync } from "node:fs";
import { join } from "node:path";
import { errnoOf, messageOf } from "../../../domain/errors";
import { parseJson } from "../../../domain/json";
import { smallText } from "../../../host/quiet-reads";
import type { Project } from "../../project/project";
import type { ImportedProvider } from "../provider-list";
import type { Settings } from "../settings";
import { importRow, type Row, textAt } from "./row";

type Places = Project["Service"];

/** cc-switch holds its lock only while it saves. */
const LOCK_WAIT_MS = 500;

/** Reads, and never writes, what cc-switch keeps for Claude Code. No notice holds a key. */
export function importCcSwitch(
  project: Places,
  { claude }: Settings["cc_switch"],
): { providers: ImportedProvider[]; notices: string[] } {
  const folder = join(project.home, ".cc-switch");
  const preferences = jsonAt(join(folder, "settings.json"));
  const database = join(movedFolder(project) ?? folder, "cc-switch.db");
  const notices: string[] = [];
  let rows: Row[];
  try {
    const live = jsonAt(join(folder, "live-state.json"));
    const route =
      textAt(live, "apps", "claude", "mode") === "proxy" ? textAt(live, "apps", "claude", "proxy_route") : undefined;
    rows = readRows(database, [route, textAt(preferences, "currentProviderClaude")]);
  } catch (error) {
    const cause = !existsSync(database)
      ? "is missing"
      : errnoOf(error) === "SQLITE_BUSY"
        ? "is locked"
        : `cannot be read (${messageOf(error)})`;
    const fallback = join(project.resolve(textAt(preferences, "claudeConfigDir") ?? "~/.claude"), "settings.json");
    const found = existsSync(fallback);
    notices.push(`${database} ${cause}. ${found ? `Reading ${fallback} instead.` : "Nothing was imported."}`);
    rows = found ? [{ name: claude.name, config: jsonAt(fallback), current: true }] : [];
  }
  const providers = rows.flatMap((row) => {
    const { provider, caveat } = importRow(row, claude);
    if (caveat) notices.push(`${row.name}${provider ? "" : " is skipped"}: ${caveat}.`);
    return provider ? [provider] : [];
  });
  return { providers, notices };
}

/** Columns are taken by name and the schema's version is never checked, so that a newer database still works. */
function readRows(path: string, currentIds: readonly (string | undefined)[]): Row[] {
  using database = new Database(path, { readonly: true });
  database.run(`PRAGMA busy_timeout = ${LOCK_WAIT_MS}`);
  const rank = (value: unknown): number => (typeof value === "number" ? value : Number.MAX_SAFE_INTEGER);
  const records = database
    .query<Record<string, unknown>, []>("SELECT * FROM providers WHERE app_type = 'claude' ORDER BY id")
    .all()
    .sort((a, b) => rank(a.sort_index) - rank(b.sort_index) || rank(a.created_at) - rank(b.created_at));
  const current =
    currentIds.map((id) => records.find((it) => it.id === id)).find(Boolean) ?? records.find((it) => it.is_current);
  // Every database has this row, which stands for a subscription's login.
  return records
    .filter((record) => record.id !== "claude-official" || record === current)
    .map((record) => ({
      name: textAt(record, "name") ?? String(record.id),
      config: parseJson(String(record.settings_config)),
      meta: parseJson(String(record.meta)),
      current: record === current,
    }));
}

function movedFolder({ home, resolve }: Places): string | undefined {
  const stores: Partial<Record<NodeJS.Platform, string>> = {
    darwin: join(home, "Library", "Application Support"),
    win32: process.env.APPDATA,
  };
  const store = stores[process.platform] ?? (process.env.XDG_DATA_HOME || join(home, ".local", "share"));
  const moved = textAt(jsonAt(join(store, "com.ccswitch.desktop", "app_paths.json")), "app_config_dir_override");
  return moved && existsSync(resolve(moved)) ? resolve(moved) : undefined;
}

function jsonAt(path: string): unknown {
  return parseJson(smallText(path).trim());
}
