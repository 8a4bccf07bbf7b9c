import { Effect } from "effect";
import { Config } from "../../services/config/config";
import { Lifecycle } from "../../services/lifecycle/lifecycle";
import type { makeAutoCheck } from "./auto-check";

const isEdit = (tool: string): boolean => tool === "edit_file" || tool === "write_file";

/** Adds the errors that an edit caused to its result. Nothing is loaded before the first edit. */
export const autoCheck = Effect.gen(function* () {
  if (!(yield* Config).settings.agent.auto_check_after_write) return;
  const scope = yield* Effect.scope;
  let checks: Effect.Success<ReturnType<typeof makeAutoCheck>> | undefined;
  const services = yield* Effect.context<Effect.Services<ReturnType<typeof makeAutoCheck>>>();
  const load = Effect.gen(function* () {
    const made = checks ?? (yield* (yield* Effect.promise(() => import("./auto-check"))).makeAutoCheck(scope, isEdit));
    return (checks ??= made);
  }).pipe(Effect.provideContext(services));

  yield* (yield* Lifecycle).join({
    aroundCall: (call, run) =>
      isEdit(call.tool) ? Effect.flatMap(load, ({ aroundEdit }) => aroundEdit(call, run)) : run,
    afterCall: (call, result) => checks?.afterCall(call, result) ?? Effect.succeed(result),
    beforeRequest: () => checks?.beforeRequest() ?? Effect.void,
    turnEnd: ({ reason }) => (checks && reason !== "interrupted" ? checks.turnEnd() : Effect.void),
  });
});
