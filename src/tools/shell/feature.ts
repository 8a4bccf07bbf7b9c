import { Effect, Scope } from "effect";
import { Config } from "../../services/config/config";
import { ToolRegistry, toolSet } from "../../services/tool-registry/tool-registry";
import type { Jobs } from "./jobs";
import { runCommandTool } from "./run-command";

/** `run_command`, and `job` in the catalog. */
export const shellTools = Effect.gen(function* () {
  if (!(yield* Config).settings.tools.shell) return;
  const registry = yield* ToolRegistry;
  const jobs: Jobs = { scope: yield* Scope.fork(yield* Effect.scope, "parallel"), byId: new Map(), started: 0 };
  yield* registry.add(toolSet([runCommandTool(jobs)], { declared: true }));
  yield* registry.add({
    names: () => ["job"],
    // The result that starts a job names this tool.
    listing: () => "",
    load: Effect.promise(async () => [(await import("./job-tool")).jobTool(jobs)]),
  });
});
