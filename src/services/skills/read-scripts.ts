import { existsSync } from "node:fs";
import { dirname, join, resolve } from "node:path";
import { Effect, Schema } from "effect";
import { isWithin } from "../../domain/access";
import type { UserError } from "../../domain/errors";
import { realPath } from "../../host/paths";
import { decodeDocument, isMapping, readDocument, refuseAt } from "../config/document";
import { Milliseconds, Text } from "../config/setting-types";
import { entriesOf } from "../../host/quiet-reads";
import type { SkillScript } from "./skill";

const optional = Schema.optionalKey;

const ToolFile = Schema.Struct({
  version: optional(Schema.Literal(1)),
  name: Text,
  description: Text,
  schema: Text,
  script: Text,
  effect: Schema.Literals(["read_only", "side_effect"]),
  timeout_ms: optional(Milliseconds),
  permission: Schema.Struct({
    risk: Schema.Literals(["read", "write", "execute"]),
    targetKind: Schema.Literals(["path", "command", "glob", "value", "arguments"]),
    targetArgument: optional(Text),
    defaultTarget: optional(Text),
    pathIntent: optional(Schema.Literals(["existing", "write", "glob"])),
  }),
});

/** The tools that a skill's folder declares. */
export function readScripts(folder: string): Effect.Effect<SkillScript[], UserError> {
  const tools = join(folder, "tools");
  const files = entriesOf(tools).filter(({ name }) => /\.tool\.ya?ml$/i.test(name));
  return Effect.forEach(files, ({ name }) => readScript(join(tools, name), realPath(folder)));
}

const readScript = Effect.fnUntraced(function* (
  path: string,
  folder: string,
): Effect.fn.Return<SkillScript, UserError> {
  const document = (yield* readDocument(path)) ?? { path, text: "", data: {} };
  const tool = yield* decodeDocument(document, ToolFile);
  if (!/^[a-z][a-z0-9_]{0,63}$/.test(tool.name)) {
    return yield* refuseAt(document, ["name"], "Use up to 64 small letters, digits and underscores.");
  }
  if (tool.permission.targetKind !== "arguments" && !tool.permission.targetArgument) {
    return yield* refuseAt(document, ["permission", "targetArgument"], "Missing. Name the argument that rules match.");
  }
  const locate = (key: "schema" | "script", ending: string): Effect.Effect<string, UserError> => {
    const real = realPath(resolve(dirname(path), tool[key]));
    return real.endsWith(ending) && isWithin(folder, real) && existsSync(real)
      ? Effect.succeed(real)
      : refuseAt(document, [key], `Expected the path of a ${ending} file in the skill's folder, from this file.`);
  };

  const schema = (yield* readDocument(yield* locate("schema", ".json")))?.data;
  if (!isMapping(schema) || schema.type !== "object") {
    return yield* refuseAt(document, ["schema"], 'Expected a JSON Schema with "type": "object".');
  }
  return { ...tool, schema, script: yield* locate("script", ".mjs") };
});
