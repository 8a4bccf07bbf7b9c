import { Effect, Fiber, Option, type Result, type Scope, Semaphore } from "effect";
import { type Diagnostic, listDiagnostics } from "../../domain/diagnostics";
import type { ResultEntry } from "../../domain/entries/messages";
import type { Draft } from "../../domain/entry";
import type { ToolError } from "../../domain/errors";
import type { Call, ToolOutput } from "../../domain/tool";
import { fileVersion } from "../../host/file-version";
import { readText } from "../../host/text-file";
import { Config } from "../../services/config/config";
import { Session } from "../../services/session/session";
import type { Checked } from "./diagnose";
import { awaitServer, claimServer, environmentOf, startedServer, type Workspace, workspaceFinder } from "./pool";

/** The edits in one workspace whose effect the model has not been told. */
interface Batch {
  readonly workspace: Workspace;
  /** Each file's text before the first of them. */
  readonly edits: Map<string, string>;
  check?: { readonly fiber: Fiber.Fiber<Outcome>; readonly versions: string; readonly environment: string };
}

type Outcome = Result.Result<Checked, { readonly message: string }>;

const MAX_LISTED = 20;
/** More than the edits that can run at once. */
const ALL = 1024;
/** After this, a check that goes on in the background is given up. */
const LATE_MS = 180_000;

function errorsIn({ added, isCompared }: Checked): string | undefined {
  const heading = isCompared ? "New errors" : "Errors, new or not";
  const more = added.length > MAX_LISTED ? `\n[${added.length - MAX_LISTED} more]` : "";
  return added.length > 0 ? `${heading}:\n${listDiagnostics(added.slice(0, MAX_LISTED))}${more}` : undefined;
}

/** One agent's checks of its edits. */
export const makeAutoCheck = Effect.fnUntraced(function* (scope: Scope.Scope, isEdit: (tool: string) => boolean) {
  const session = yield* Session;
  const { wait_ms } = (yield* Config).settings.tools.diagnostics;
  const workspaceOf = yield* workspaceFinder;
  const batches = new Map<string, Batch>();
  const told = new Map<string, readonly Diagnostic[]>();
  const editing = Semaphore.makeUnsafe(ALL);
  const versionsOf = ({ edits }: Batch): string => [...edits.keys()].map(fileVersion).join();

  const abandon = Effect.fnUntraced(function* (batch: Batch) {
    const fiber = batch.check?.fiber;
    batch.check = undefined;
    if (fiber) yield* Fiber.interrupt(fiber);
  });

  /** Gives the check if it is worth waiting for: a server that is still starting is not. */
  const begin = Effect.fnUntraced(function* (batch: Batch) {
    const { key } = batch.workspace;
    const slot = yield* Effect.orElseSucceed(claimServer(batch.workspace), () => undefined);
    const hasFailed = slot?.starting.pollUnsafe()?._tag === "Failure";
    if (!slot || hasFailed) return void batches.delete(key);
    const work = Effect.gen(function* () {
      const server = yield* awaitServer(slot);
      const { checkEdits } = yield* Effect.promise(() => import("./diagnose"));
      return yield* checkEdits(server, new Map(batch.edits), told.get(key));
    });
    const orElse = () => Effect.fail({ message: `the server did not answer in ${LATE_MS / 1000} s` });
    const fiber = yield* Effect.forkIn(Effect.result(Effect.timeoutOrElse(work, { duration: LATE_MS, orElse })), scope);
    batch.check = { fiber, versions: versionsOf(batch), environment: slot.environment };
    return startedServer(slot) && fiber;
  });

  /** Takes a check that has ended off the list, and gives the errors that it found or why they are unknown. */
  function settle({ workspace: { key } }: Batch, outcome: Outcome): string | undefined {
    batches.delete(key);
    if (outcome._tag === "Failure") return `Diagnostics: unknown (${outcome.failure.message}).`;
    told.set(key, outcome.success.known);
    return errorsIn(outcome.success);
  }

  const report = Effect.fnUntraced(function* (batch: Batch) {
    const fiber = yield* begin(batch);
    if (!batch.check) return undefined;
    const outcome = fiber && Option.getOrUndefined(yield* Effect.timeoutOption(Fiber.join(fiber), wait_ms));
    return outcome ? (settle(batch, outcome) ?? "No new errors.") : "Diagnostics: unknown yet.";
  });

  /** A command, or the user, may have changed the files while the check ran or since. */
  const isCurrent = Effect.fnUntraced(function* (batch: Batch, outcome: Outcome) {
    const { check, workspace } = batch;
    if (check?.versions !== versionsOf(batch) || check.environment !== environmentOf(workspace)) return false;
    return outcome._tag === "Failure" || (yield* outcome.success.isCurrent);
  });

  return {
    aroundEdit: Effect.fnUntraced(
      function* (call: Call, run: Effect.Effect<ToolOutput, ToolError>) {
        const path = call.accesses.find((access) => "path" in access)?.path ?? "";
        const workspace = workspaceOf(path);
        if (!workspace) return yield* run;
        const before = yield* Effect.orElseSucceed(readText(path), () => ({ text: "" }));
        const output = yield* run;
        const batch = batches.get(workspace.key) ?? { workspace, edits: new Map<string, string>() };
        batches.set(workspace.key, batch);
        if (!batch.edits.has(path)) batch.edits.set(path, before.text);
        yield* abandon(batch);
        return output;
      },
      (edit) => editing.withPermit(edit),
    ),

    afterCall: Effect.fnUntraced(function* (call: Call, result: Draft<ResultEntry>) {
      if (!isEdit(call.tool) || call.followedBy.some(isEdit)) return result;
      // Edits of other files in the step run beside this one, and must have landed.
      yield* editing.withPermits(ALL)(Effect.void);
      const due = [...batches.values()].filter(({ check }) => !check);
      const reports = yield* Effect.forEach(due, report, { concurrency: "unbounded" });
      return { ...result, output: [result.output, ...new Set(reports)].filter(Boolean).join("\n") };
    }),

    beforeRequest: Effect.fnUntraced(function* () {
      for (const batch of Array.from(batches.values())) {
        const exit = batch.check?.fiber.pollUnsafe();
        if (batch.check && !exit) continue;
        if (exit?._tag === "Failure") batches.delete(batch.workspace.key);
        else if (!exit || !(yield* isCurrent(batch, exit.value))) yield* begin(batch);
        else {
          const news = settle(batch, exit.value);
          if (news) session.post({ type: "note", kind: "diagnostics", text: `After your edits: ${news}` });
        }
      }
    }),

    /** Errors that came too late for the last request are the user's to see. They stay due for the model. */
    turnEnd: Effect.fnUntraced(function* () {
      for (const batch of batches.values()) {
        const exit = batch.check?.fiber.pollUnsafe();
        if (exit?._tag !== "Success" || exit.value._tag === "Failure") continue;
        const errors = errorsIn(exit.value.success);
        if (!errors || !(yield* isCurrent(batch, exit.value))) continue;
        session.signal({ type: "notice", level: "warning", text: `Found after the model's last step. ${errors}` });
      }
    }),
  };
});
