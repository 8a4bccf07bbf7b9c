import { join } from "node:path";
import { Effect } from "effect";
import type { UserError } from "../../domain/errors";
import { realPath } from "../../host/paths";
import type { Project } from "../project/project";
import { type Document, isMapping, parseDocument, readDocument, readText, valueAt } from "./document";
import { SETTINGS } from "./settings";

export function userSettingsPath(project: Project["Service"]): string {
  return join(project.userFolder, "config.yaml");
}

const PROJECT_SETTINGS = ["config", "permissions", "permissions.local", "hooks", "hooks.local", "mcp"];

/** The configuration files `inUse`, and each place where the project can hold settings of ours. */
export function allSettingsPaths({ root, projectFolder }: Project["Service"], inUse: readonly string[]): string[] {
  const own = PROJECT_SETTINGS.map((name) => join(projectFolder, `${name}.yaml`));
  return [...new Set([...own, join(root, ".mcp.json"), ...inUse])];
}

/** The project's configuration files, lowest first, without those that the user's own hand names. */
export const projectSettingsFiles = Effect.fnUntraced(function* (
  project: Project["Service"],
  named: string | undefined,
): Effect.fn.Return<Document[], UserError> {
  const found = [
    yield* readIfOurs(join(project.root, "config.yaml")),
    yield* readDocument(join(project.projectFolder, "config.yaml")),
  ];
  const own = (path: string): boolean =>
    [userSettingsPath(project), named].some((it) => it && realPath(it) === realPath(path));
  return found.filter((document) => document !== undefined).filter(({ path }) => !own(path));
});

/** Many projects have a `config.yaml` of their own, which need not even be YAML. */
const readIfOurs = Effect.fnUntraced(function* (path: string): Effect.fn.Return<Document | undefined, UserError> {
  const text = yield* Effect.orElseSucceed(readText(path), () => "");
  if (!text || !/providers|cc_switch|agent_models|subagents|theme/.test(text)) return undefined;
  const surelyOurs = /^providers:/m.test(text) && /^[ -]*protocol: *["']?(openai|anthropic)/m.test(text);
  const parsing = parseDocument(path, text);
  const document = yield* surelyOurs ? parsing : Effect.orElseSucceed(parsing, () => undefined);
  return document && isOurs(document.data) ? document : undefined;
});

function isOurs(data: unknown): boolean {
  if (!isMapping(data)) return false;
  if (Array.isArray(data.providers) && data.providers.some((it) => valueAt(it, ["protocol"]))) return true;
  const marks = [["cc_switch"], ["agent_models"], ["subagents"], ["ui", "theme"]];
  return marks.some((keys) => valueAt(data, keys)) && Object.keys(data).every((key) => key in SETTINGS.fields);
}
