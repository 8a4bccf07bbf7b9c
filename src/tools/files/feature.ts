import { Effect } from "effect";
import { lazy } from "../../domain/lazy";
import { Lifecycle } from "../../services/lifecycle/lifecycle";
import { ToolRegistry, toolSet } from "../../services/tool-registry/tool-registry";
import { FILE_TOOLS } from "./tools";

const afterCommand = lazy(async () => (await import("./knowledge")).afterCommand);
const afterWrite = lazy(async () => (await import("./knowledge")).afterWrite);

/** It joins after the hooks, so that it sees what a formatting hook made of a file. */
export const fileTools = Effect.gen(function* () {
  yield* (yield* ToolRegistry).add(toolSet(FILE_TOOLS, { declared: true }));
  yield* (yield* Lifecycle).join({
    afterCall(call, result) {
      if (!result.ok) return Effect.succeed(result);
      if (call.tool === "edit_file" || call.tool === "write_file") return afterWrite(call, result);
      const readsFiles = call.tool === "run_command" && call.accesses.some(({ kind }) => kind === "read");
      return readsFiles ? Effect.as(afterCommand(call), result) : Effect.succeed(result);
    },
  });
});
