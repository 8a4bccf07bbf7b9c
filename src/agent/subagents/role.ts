import { Effect, Schema } from "effect";
import type { UserError } from "../../domain/errors";
import type { PermissionMode } from "../../domain/flags";
import { decodeDocument, refuseAt } from "../../services/config/document";
import type { Markdown } from "../../services/config/front-matter";
import type { DefinitionFile } from "../../services/definitions/discover";
import { ToolList, toolNames } from "../../services/definitions/tool-names";

export interface Role {
  readonly name: string;
  readonly description: string;
  readonly instructions: string;
  /** All, when absent. */
  readonly tools?: readonly string[];
  readonly disallowedTools?: readonly string[];
  readonly backgroundTools?: readonly string[];
  /** A tier. The parent's model, when absent or not set up. */
  readonly model?: string;
  readonly maxSteps: number;
  /** It can only tighten the parent's. */
  readonly mode?: PermissionMode;
  readonly planning?: boolean;
  readonly background?: boolean;
  readonly worktree?: boolean;
}

const DEFAULT_STEPS = 50;

const Tools = Schema.optionalKey(ToolList);

const Common = {
  name: Schema.optionalKey(Schema.String.check(Schema.isPattern(/^[\p{L}\p{N}][\p{L}\p{N}_:.-]{0,63}$/u))),
  description: Schema.NonEmptyString,
  tools: Tools,
  isolation: Schema.optionalKey(Schema.Literals(["none", "worktree"])),
  background: Schema.optionalKey(Schema.Boolean),
};

const OurRole = Schema.Struct({
  ...Common,
  disallowed_tools: Tools,
  background_tools: Tools,
  model: Schema.optionalKey(Schema.Literals(["inherit", "haiku", "sonnet", "opus"])),
  max_iterations: Schema.optionalKey(Schema.Int.check(Schema.isBetween({ minimum: 1, maximum: 1000 }))),
  permission_mode: Schema.optionalKey(Schema.Literals(["strict", "default", "allow"])),
});

/** Claude Code's format. The keys that have no meaning here are passed over. */
const ForeignRole = Schema.Struct({
  ...Common,
  disallowedTools: Tools,
  model: Schema.optionalKey(Schema.String),
  maxTurns: Schema.optionalKey(Schema.Int.check(Schema.isGreaterThan(0))),
  permissionMode: Schema.optionalKey(Schema.String),
});

export const parseRole = Effect.fnUntraced(function* (
  { frontMatter, body }: Markdown,
  file: Pick<DefinitionFile, "name" | "foreign">,
): Effect.fn.Return<Role, UserError> {
  const common = (fields: typeof ForeignRole.Type | typeof OurRole.Type) => ({
    name: fields.name ?? file.name,
    description: fields.description,
    instructions: body.trim(),
    tools: namesIn(fields.tools),
    model: /haiku|sonnet|opus/i.exec(fields.model ?? "")?.[0].toLowerCase(),
    background: fields.background,
    worktree: fields.isolation === "worktree",
  });

  if (file.foreign) {
    const fields = yield* decodeDocument(frontMatter, ForeignRole, { unknownKeys: "ignore" });
    return {
      ...common(fields),
      disallowedTools: namesIn(fields.disallowedTools),
      maxSteps: fields.maxTurns ?? DEFAULT_STEPS,
      planning: fields.permissionMode === "plan",
    };
  }
  const fields = yield* decodeDocument(frontMatter, OurRole);
  if (!body.trim()) return yield* refuseAt(frontMatter, [], "the role's instructions must follow the front matter");
  return {
    ...common(fields),
    disallowedTools: namesIn(fields.disallowed_tools),
    backgroundTools: namesIn(fields.background_tools),
    maxSteps: fields.max_iterations ?? DEFAULT_STEPS,
    mode: fields.permission_mode,
  };
});

function namesIn(list: ToolList | undefined): string[] | undefined {
  return list === undefined ? undefined : toolNames(list);
}
