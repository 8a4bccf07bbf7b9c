import { existsSync } from "node:fs";
import { join } from "node:path";
import { isMapping } from "../config/document";
import type { Markdown } from "../config/front-matter";
import type { DefinitionFile } from "../definitions/discover";
import type { SkillOutline } from "./skill";

export type Source = Pick<DefinitionFile, "name" | "folder" | "foreign">;

export const NAME = /^[\p{L}\p{N}][\p{L}\p{N}_:-]{0,79}$/u;

export const isCommand = ({ foreign, folder }: Source): boolean => foreign && !folder;
export const codexPolicyFile = (folder: string): string => join(folder, "agents", "openai.yaml");

/** Other agents take a title such as "PDF Tools" for a name, and know a command by its file alone. */
export function nameOf(stated: string | undefined, file: Source): string {
  const counts = !file.foreign || (!isCommand(file) && NAME.test(stated ?? ""));
  return ((counts ? stated : undefined) ?? file.name.replace(/[ .]/g, "-")).toLowerCase();
}

export function descriptionOf(stated: string | undefined, whenToUse: string | undefined, body: string): string {
  const description = stated || (/[^\s#].*/.exec(body)?.[0] ?? "");
  return whenToUse ? `${description} ${whenToUse}` : description;
}

const isText = (value: unknown): value is string | undefined => value === undefined || typeof value === "string";

export function outlineSkill({ frontMatter: { data }, body }: Markdown, file: Source): SkillOutline | undefined {
  if (!isMapping(data) || !body || (file.folder && existsSync(codexPolicyFile(file.folder)))) return undefined;
  const { name: stated, description, when_to_use: whenToUse, "disable-model-invocation": hidden = false } = data;
  if (!isText(stated) || !isText(description) || !isText(whenToUse) || typeof hidden !== "boolean") return undefined;
  const name = nameOf(stated, file);
  if (!NAME.test(name)) return undefined;
  return { name, description: descriptionOf(description, whenToUse, body), forModel: !hidden };
}
