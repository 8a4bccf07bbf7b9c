import { existsSync } from "node:fs";
import { Effect, Schema } from "effect";
import type { UserError } from "../../domain/errors";
import { oneLine } from "../../domain/plain-text";
import { decodeDocument, readDocument, refuseAt, valueAt } from "../config/document";
import type { Markdown } from "../config/front-matter";
import { Text } from "../config/setting-types";
import { ToolList, toolNames, toolRules } from "../definitions/tool-names";
import { codexPolicyFile, descriptionOf, isCommand, NAME, nameOf, type Source } from "./outline";
import { readScripts } from "./read-scripts";
import type { Skill } from "./skill";

const optional = Schema.optionalKey;
const Anything = optional(Schema.Unknown);

/** The keys of Agent Skills and of Claude Code that we act on. */
const Standard = Schema.Struct({
  name: optional(Text),
  description: optional(Schema.String),
  when_to_use: optional(Schema.String),
  "allowed-tools": optional(ToolList),
  "argument-hint": Anything,
  arguments: Anything,
  "disable-model-invocation": optional(Schema.Boolean),
  "user-invocable": optional(Schema.Boolean),
  context: Anything,
  model: optional(Text),
});

/** A misspelt `tools` would lift a limit, so in our own folders every key must be known. */
const Ours = Schema.Struct({
  ...Standard.fields,
  description: Text,
  tools: optional(ToolList),
  mode: optional(Schema.Literals(["shared", "isolated"])),
  history: optional(Schema.Int.check(Schema.isGreaterThanOrEqualTo(0))),
  version: Anything,
  license: Anything,
  compatibility: Anything,
  metadata: Anything,
});

const TIERS = /haiku|sonnet|opus/;
const MAX_DESCRIPTION = 1024;

export const parseSkill = Effect.fnUntraced(function* (
  { frontMatter, body }: Markdown,
  file: Source & Pick<Skill, "origin" | "inProject">,
): Effect.fn.Return<Skill, UserError> {
  const { folder, foreign, origin, inProject } = file;
  const keys: Partial<typeof Ours.Type> = foreign
    ? yield* decodeDocument(frontMatter, Standard, { unknownKeys: "ignore" })
    : yield* decodeDocument(frontMatter, Ours);
  const isolated = keys.mode === "isolated" || keys.context === "fork";

  const name = nameOf(keys.name, file);
  if (!NAME.test(name)) return yield* refuseAt(frontMatter, ["name"], "Use up to 80 letters, digits and hyphens.");
  if (!body) return yield* refuseAt(frontMatter, [], "It has no instructions. Write them below the front matter.");
  const misplaced = (["history", "model"] as const).find((key) => keys[key] !== undefined);
  if (misplaced && !foreign && !isolated) {
    return yield* refuseAt(
      frontMatter,
      [misplaced],
      "Only an isolated skill takes this key. Remove it, or add mode: isolated.",
    );
  }

  const hint = keys["argument-hint"];
  return {
    name,
    description: oneLine(descriptionOf(keys.description, keys.when_to_use, body), MAX_DESCRIPTION),
    body,
    mode: isolated ? "isolated" : isCommand(file) ? "command" : "shared",
    origin,
    inProject,
    folder,
    tools: keys.tools === undefined ? undefined : toolNames(keys.tools),
    allowed: toolRules(keys["allowed-tools"] ?? []),
    scripts: folder && !foreign ? yield* readScripts(folder) : [],
    history: keys.history,
    model: foreign ? TIERS.exec(keys.model ?? "")?.[0] : keys.model,
    // YAML reads an unquoted `[file]` as a list.
    argumentHint: Array.isArray(hint) ? `[${hint.join(", ")}]` : typeof hint === "string" ? hint : undefined,
    argumentNames: [keys.arguments].flat().flatMap((it) => (typeof it === "string" ? (it.match(/\w+/g) ?? []) : [])),
    forModel: !keys["disable-model-invocation"] && (!folder || (yield* codexOffersIt(folder))),
    forUser: keys["user-invocable"] ?? true,
  };
});

function codexOffersIt(folder: string): Effect.Effect<boolean, UserError> {
  const path = codexPolicyFile(folder);
  if (!existsSync(path)) return Effect.succeed(true);
  return Effect.map(readDocument(path), (it) => valueAt(it?.data, ["policy", "allow_implicit_invocation"]) !== false);
}
