import type { CommandInfo } from "../../../commands/command";
import type { Draft } from "./draft";

export interface Item {
  readonly label: string;
  readonly detail?: string;
  /** Replaces the word that is being completed. */
  readonly text: string;
  /** The word is this item already. */
  readonly exact: boolean;
}

export interface Menu {
  readonly items: readonly Item[];
  readonly selected: number;
}

/** The word before the caret, when it is one that can be completed. */
export interface Word {
  readonly kind: "command" | "file";
  readonly start: number;
  readonly query: string;
}

const MAX_FILES = 50;

export function wordAt({ text, caret }: Draft): Word | undefined {
  const before = text.slice(0, caret);
  if (/^\/[^\s/]*$/.test(before)) return { kind: "command", start: 0, query: before.slice(1) };
  const start = before.lastIndexOf("@");
  const mention = start < 0 ? null : /^@(?:"([^"\n]*)|([^\s"]*))$/.exec(before.slice(start));
  if (!mention || /[\w.]/.test(before.charAt(start - 1)) || text.startsWith("!")) return undefined;
  return { kind: "file", start, query: mention[1] ?? mention[2] ?? "" };
}

export function commandItems(commands: readonly CommandInfo[], query: string): Item[] {
  const wanted = query.toLowerCase();
  const rank = ({ name, aliases = [] }: CommandInfo): number =>
    [
      name === wanted || aliases.includes(wanted),
      name.startsWith(wanted),
      aliases.some((one) => one.startsWith(wanted)),
    ].indexOf(true);
  return commands
    .filter((command) => rank(command) >= 0)
    .sort((a, b) => rank(a) - rank(b))
    .map((command) => ({
      label: `/${command.name} ${command.usage ?? ""}`.trim(),
      detail: command.summary,
      text: `/${command.name} `,
      exact: rank(command) === 0,
    }));
}

/** A project's files and folders, ready to be searched at every key. */
export class FileIndex {
  private readonly paths: readonly string[];
  private readonly lowered: readonly string[];

  constructor(files: readonly string[]) {
    const folders = new Set<string>();
    for (const file of files) {
      for (let end = file.lastIndexOf("/"); end > 0; end = file.lastIndexOf("/", end - 1)) {
        const folder = file.slice(0, end + 1);
        if (folders.has(folder)) break;
        folders.add(folder);
      }
    }
    this.paths = [...files, ...folders];
    this.lowered = this.paths.map((path) => path.toLowerCase());
  }

  items(query: string): Item[] {
    const wanted = query.toLowerCase().replace(/^\.\//, "");
    const best: { readonly path: string; readonly cost: number }[] = [];
    // A plain loop is compiled while it runs, where a callback would stay slow for the first few keys.
    for (let at = 0, limit = Infinity; at < this.lowered.length; at++) {
      const cost = costOf(this.lowered[at] ?? "", wanted, limit);
      if (cost >= limit) continue;
      const path = this.paths[at] ?? "";
      const place = best.findLastIndex((one) => one.cost < cost || (one.cost === cost && one.path < path));
      best.splice(place + 1, 0, { path, cost });
      best.length = Math.min(best.length, MAX_FILES);
      limit = best[MAX_FILES - 1]?.cost ?? Infinity;
    }
    return best.map(({ path }) => {
      const isFolder = path.endsWith("/");
      // A folder's quote stays open, for the name that may follow.
      const text = /\s/.test(path) ? `@"${path}${isFolder ? "" : '" '}` : `@${path}${isFolder ? "" : " "}`;
      return { label: path, text, exact: path.toLowerCase() === wanted };
    });
  }
}

/**
 * Lower is better: the start of a name, then a part of one, of the path, and last the letters in order. The work stops
 * once the cost is sure to reach `limit`.
 */
function costOf(path: string, query: string, limit: number): number {
  if (path.includes(query)) {
    const name = path.lastIndexOf("/", path.length - 2) + 1;
    if (query === "") return (name > 0 ? 1000 : 0) + (path[0] === "." ? 500 : 0) + path.length;
    if (path === query) return 0;
    return (path.startsWith(query, name) ? 1000 : path.includes(query, name) ? 2000 : 3000) + path.length;
  }
  let cost = 4000 + path.length;
  for (let at = -1, letter = 0; letter < query.length && cost < limit; letter++) {
    const next = path.indexOf(query.charAt(letter), at + 1);
    if (next < 0) return Infinity;
    if (next > at + 1 && !"/._- ".includes(path.charAt(next - 1))) cost += 20;
    at = next;
  }
  return cost;
}
