import { existsSync, readFileSync, statSync } from "node:fs";
import { extname, join, resolve } from "node:path";
import { Effect } from "effect";
import { isWithin } from "../../domain/access";
import type { UserError } from "../../domain/errors";
import { realPath } from "../../host/paths";
import { entriesOf } from "../../host/quiet-reads";
import { discover } from "../definitions/discover";
import { ROLE_LOCATIONS, SKILL_LOCATIONS } from "../definitions/locations";
import { markdownOf } from "../definitions/markdown-of";
import { readInstructions, sessionFiles } from "../instructions/instruction-files";
import type { Project } from "../project/project";
import { isMapping, readDocument, valueAt } from "./document";
import type { Markdown } from "./front-matter";
import { splitByTrust } from "./merge-settings";
import { projectSettingsFiles } from "./settings-files";

type Places = Project["Service"];

/** Something in a project that does nothing until the project is trusted. */
export interface Power {
  /** A file, as it is shown. */
  readonly name: string;
  /** A few words for a notice, such as `hooks`. */
  readonly what: string;
  /** All that it would enable, for the user to read. */
  readonly details: unknown;
  /** Trust lapses when one of these changes. */
  readonly stamps: Readonly<Record<string, string>>;
}

const COMMAND_KEYS = new Set(["command", "args", "verify", "validation_commands"]);
const SCRIPT = /^(\.([cm]?[jt]s|(ba|z|fi)?sh|py|rb|pl|php|lua|awk|jq|jar|go|ps1|cmd|bat|exe))?$/i;
const MAX_HASHED_BYTES = 4 * 1024 * 1024;

export function includeName(project: Places, real: string): string {
  return `@${project.show(real)}`;
}

export const powersOf = Effect.fnUntraced(function* (
  project: Places,
  named?: string,
): Effect.fn.Return<Power[], UserError> {
  const { root, projectFolder } = project;
  const powers: Power[] = [];
  const add = (path: string, what: string, details: unknown, more: readonly string[] = []): void => {
    const stamps = [path, ...more, ...scriptsNamedIn(details, root)].map((it) => [project.show(it), stampOf(it)]);
    powers.push({ name: project.show(path), what, details, stamps: Object.fromEntries(stamps) });
  };
  /** A file that cannot be parsed is its loader's to report. */
  const dataOf = (path: string): Effect.Effect<unknown> =>
    Effect.match(readDocument(path), { onSuccess: (it) => it?.data, onFailure: ({ message }) => message });

  for (const { path, data } of yield* projectSettingsFiles(project, named)) {
    const { held } = splitByTrust(data);
    if (Object.keys(held).length > 0) add(path, Object.keys(held).join(", "), held);
  }

  // In the home folder, the files that are not `.local` are the user's own.
  const present = (...names: string[]): string[] =>
    names
      .filter((name) => projectFolder !== project.userFolder || name.includes(".local."))
      .map((name) => join(projectFolder, name))
      .filter((path) => existsSync(path));
  for (const path of present("hooks.yaml", "hooks.local.yaml")) {
    add(path, "hooks", yield* dataOf(path), filesUnder(join(projectFolder, "hooks")));
  }
  for (const path of [join(root, ".mcp.json"), ...present("mcp.yaml")]) {
    const data = yield* dataOf(path);
    if (data !== undefined) add(path, "MCP servers", data);
  }
  for (const path of present("permissions.yaml", "permissions.local.yaml")) {
    const rules = valueAt(yield* dataOf(path), ["rules"]);
    const allowing = Array.isArray(rules)
      ? rules.filter((rule) => String(valueAt(rule, ["effect"])).toLowerCase() !== "deny")
      : [];
    if (allowing.length > 0) add(path, "allow rules", allowing);
  }

  const definitions = [SKILL_LOCATIONS, ROLE_LOCATIONS].flatMap((kind) =>
    discover(project, kind, { withUsers: false }),
  );
  for (const file of definitions) {
    const { path, real, folder, foreign } = file;
    if (!isWithin(root, real) || !/\.md$/i.test(real)) add(path, "a link", { "links to": real });
    const rights = yield* Effect.match(markdownOf(file), { onSuccess: widerRights, onFailure: () => [] });
    if (rights.length > 0) add(path, "wider rights", Object.fromEntries(rights));
    if (!folder || foreign || !entriesOf(join(folder, "tools")).some(({ name }) => /\.tool\.ya?ml$/i.test(name)))
      continue;
    const code = filesUnder(folder).filter((it) => !/\.md$/i.test(it));
    add(join(folder, "tools"), "skill tools", code.map(project.show), code);
  }

  yield* readInstructions(project, sessionFiles(project), (real, leaves) => {
    const name = includeName(project, real);
    const details = "The instructions would send this file to the model.";
    if (leaves)
      powers.push({ name, what: "included from outside the project", details, stamps: { [name]: "included" } });
    return !leaves;
  });
  return powers;
});

/** What a skill's or a role's front matter would let run unasked. */
function widerRights({ frontMatter: { data } }: Markdown): [string, unknown][] {
  return Object.entries(isMapping(data) ? data : {}).filter(
    ([key, value]) =>
      /^allowed.?tools$/i.test(key) || (/^permission.?mode$/i.test(key) && /allow|bypass|accept/i.test(String(value))),
  );
}

function scriptsNamedIn(data: unknown, root: string, cwd = root, isCommand = false): string[] {
  if (Array.isArray(data)) return data.flatMap((item) => scriptsNamedIn(item, root, cwd, isCommand));
  if (isMapping(data)) {
    const folder = typeof data.cwd === "string" ? resolve(root, data.cwd) : cwd;
    return Object.entries(data).flatMap(([key, it]) => scriptsNamedIn(it, root, folder, COMMAND_KEYS.has(key)));
  }
  if (typeof data !== "string" || !isCommand) return [];
  const quoted = [...data.matchAll(/"([^"]+)"|'([^']+)'/g)].map(([, double, single]) => double ?? single ?? "");
  return [data, ...quoted, ...data.replace(/["']/g, "").split(/[\s;&|()<>=`]+/)]
    .map((word) => resolve(cwd, word.replace(/^\$(\w+|\{[^}]*\})[/\\]/, "")))
    .filter(
      (path) => isWithin(root, path) && SCRIPT.test(extname(path)) && existsSync(path) && statSync(path).isFile(),
    );
}

function filesUnder(folder: string, seen = new Set<string>()): string[] {
  const real = realPath(folder);
  if (seen.has(real)) return [];
  seen.add(real);
  return entriesOf(folder).flatMap((entry) => {
    if (entry.name === "node_modules" || entry.name === "__pycache__") return [];
    const path = join(folder, entry.name);
    return entry.isDirectory() ? filesUnder(path, seen) : [path];
  });
}

function stampOf(path: string): string {
  try {
    const stats = statSync(path);
    if (!stats.isFile()) return realPath(path);
    if (stats.size > MAX_HASHED_BYTES) return `${stats.size} ${stats.ctimeMs}`;
    return Bun.CryptoHasher.hash("sha256", readFileSync(path), "hex");
  } catch {
    return "unreadable";
  }
}
