import { Effect, Schema } from "effect";
import { lazy } from "../../domain/lazy";
import { defineTool, type Tool } from "../../domain/tool";
import { systemShell } from "../../host/shell";
import { Project } from "../../services/project/project";
import type { Jobs } from "./jobs";
import { timeoutMs, TimeoutSeconds } from "./timeout";

const Parameters = Schema.Struct({
  command: Schema.String,
  timeout_s: TimeoutSeconds,
  background: Schema.optionalKey(Schema.Boolean),
  unsandboxed: Schema.optionalKey(Schema.Boolean),
});
export type CommandArguments = typeof Parameters.Type;

const execute = lazy(async () => (await import("./execute")).execute);
type Needs = Project | Effect.Services<ReturnType<typeof execute>>;

export function runCommandTool(jobs: Jobs): Tool<Needs> {
  const shell = systemShell().name;
  return defineTool<CommandArguments, Needs>({
    name: "run_command",
    description: `Run ${shell}, each time from the project root, with no stdin. Long output is cut for you, so do not pipe to tail. timeout_s defaults to 300; use background for servers. Set unsandboxed only if blocked.`,
    parameters: Parameters,
    timeoutMs,
    touches: Effect.fnUntraced(function* ({ command, unsandboxed }) {
      const { accessesOf } = yield* Effect.promise(() => import("../../services/permission/shell/accesses-of"));
      return accessesOf(command, yield* Project, { unsandboxed, powershell: shell === "PowerShell" });
    }),
    preview: ({ command }) => Effect.succeed({ kind: "code", text: command, language: shell }),
    run: (args, call) => execute(jobs, args, call),
  });
}
