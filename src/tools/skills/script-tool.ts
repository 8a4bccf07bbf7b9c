import { CfWorkerJsonSchemaValidator } from "@modelcontextprotocol/client/validators/cf-worker";
import { Effect, Result, Schema } from "effect";
import { Access, argumentsTarget } from "../../domain/access";
import { messageOf, ToolError } from "../../domain/errors";
import { defineTool, type Tool, type ToolOutput } from "../../domain/tool";
import type { Finished } from "../../host/process";
import { SCRIPT_ARGUMENT, selfArgv } from "../../host/self";
import { Trust } from "../../services/config/trust";
import { Launcher } from "../../services/launcher/launcher";
import type { Skill, SkillScript } from "../../services/skills/skill";

type Arguments = Readonly<Record<string, unknown>>;

const DEFAULT_TIMEOUT_MS = 30_000;
const MAX_OUTPUT_BYTES = 1024 * 1024;
const STDERR_SHOWN = 16 * 1024;

const Answer = Schema.fromJsonString(
  Schema.Struct({
    ok: Schema.Boolean,
    output: Schema.optionalKey(Schema.String),
    error: Schema.optionalKey(Schema.NullOr(Schema.Struct({ message: Schema.String }))),
    metadata: Schema.optionalKey(Schema.Record(Schema.String, Schema.Unknown)),
  }),
);

export function scriptTools(skills: readonly Skill[]): Effect.Effect<Tool<Launcher | Trust>[]> {
  return Effect.succeed(skills.flatMap((skill) => skill.scripts.map((script) => toolOf(skill, script))));
}

function toolOf(skill: Skill, script: SkillScript): Tool<Launcher | Trust> {
  return defineTool({
    name: script.name,
    description: script.description,
    parameters: Schema.Record(Schema.String, Schema.Unknown).check(Schema.makeFilter((args) => mismatch(script, args))),
    jsonSchema: script.schema,
    timeoutMs: () => script.timeout_ms ?? DEFAULT_TIMEOUT_MS,
    touches: (args) => accessesOf(script, args),
    run: Effect.fnUntraced(function* (args) {
      if (skill.inProject && !(yield* (yield* Trust).confirm)) {
        return yield* new ToolError({ code: "TOOL_UNAVAILABLE", message: "Trust in this project has lapsed." });
      }
      const order = { argv: [...selfArgv(), SCRIPT_ARGUMENT, script.script], input: JSON.stringify(args) };
      const launcher = yield* Launcher;
      const finished = yield* Effect.mapError(launcher.run({ ...order, maxBytes: MAX_OUTPUT_BYTES }), ({ message }) =>
        failure(message),
      );
      return yield* outputOf(finished);
    }),
  });
}

function mismatch({ schema }: SkillScript, args: Arguments): string | undefined {
  try {
    return new CfWorkerJsonSchemaValidator({ draft: "2020-12" }).getValidator(schema)(args).errorMessage;
  } catch (error) {
    return `The tool's schema is not valid: ${messageOf(error)}`;
  }
}

/** Only a profile that names a path, and runs nothing else, is judged as a file tool is. */
function accessesOf({ effect, permission }: SkillScript, args: Arguments): Effect.Effect<Access[], ToolError> {
  const { risk, targetKind, targetArgument = "", defaultTarget, pathIntent } = permission;
  const readOnly = effect === "read_only" && risk === "read" && pathIntent !== "write";
  if (targetKind === "arguments") return Effect.succeed([Access.external(argumentsTarget(args), readOnly)]);
  const target = args[targetArgument] ?? defaultTarget;
  if (typeof target !== "string") {
    return Effect.fail(new ToolError({ code: "INVALID_ARGUMENTS", message: `Give ${targetArgument} as a string.` }));
  }
  if (targetKind !== "path" || pathIntent === "glob") return Effect.succeed([Access.external(target, readOnly)]);
  const writes = risk === "write" || pathIntent === "write";
  const file = writes ? Access.write(target) : Access.read(target);
  return Effect.succeed(readOnly || (writes && risk !== "execute") ? [file] : [file, Access.external(target)]);
}

function failure(message: string, output?: string): ToolError {
  return new ToolError({ code: "EXECUTION_ERROR", message, output });
}

function outputOf({ code, stdout, stderr, truncated }: Finished): Effect.Effect<ToolOutput, ToolError> {
  const answer = Result.getOrUndefined(Schema.decodeResult(Answer)(stdout));
  if (answer?.ok === false) return Effect.fail(failure(answer.error?.message ?? "The script failed.", answer.output));
  const printed = `${stdout.slice(0, 500)}\n${stderr.slice(-STDERR_SHOWN)}`.trim();
  if (code !== 0) return Effect.fail(failure(`The script exited with code ${code}.`, printed));
  if (!answer) {
    const problem = truncated ? "more than 1 MB" : 'something other than one JSON object {"ok", "output"}';
    return Effect.fail(failure(`The script printed ${problem}.`, printed));
  }
  const scalars = Object.entries(answer.metadata ?? {}).filter(([, value]) => typeof value !== "object");
  return Effect.succeed({
    output: answer.output ?? "",
    metadata: Object.fromEntries(scalars) as ToolOutput["metadata"],
  });
}
