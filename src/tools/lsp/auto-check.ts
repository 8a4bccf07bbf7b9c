import { Effect, Fiber, Option, type Result, type Scope, Semaphore } from "effect";
import { mayChangeFiles } from "../../domain/access";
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
import { awaitServer, claimServer, startedServer, type Workspace, workspaceFinder } from "./pool";

/** The edits in one workspace whose effect the model has not been told. */
interface Batch {
  readonly workspace: Workspace;
  /** Each file's text before the first of them. */
  readonly edits: Map<string, string>;
  check?: { readonly fiber: Fiber.Fiber<Outcome>; readonly versions: string };
}

type Outcome = Result.Result<Checked, { readonly message: string }>;

const MAX_LISTED = 20;
/** More than the edits that can run at once. */
const ALL = 1024;
/** After this, a check that goes on in the background is given up. */
const LATE_MS = 180_000;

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
    const fiber = yield* Effect.forkIn(Effect.result(Effect.timeout(work, LATE_MS)), scope);
    batch.check = { fiber, versions: versionsOf(batch) };
    return startedServer(slot) && fiber;
  });

  /** Takes a check that has ended off the list, and gives the errors that it found. */
  function settle({ workspace: { key } }: Batch, outcome: Outcome): string | undefined {
    batches.delete(key);
    if (outcome._tag === "Failure") return undefined;
    const { added, known, isCompared } = outcome.success;
    told.set(key, known);
    const heading = isCompared ? "New errors" : "Errors, new or not";
    const more = added.length > MAX_LISTED ? `\n[${added.length - MAX_LISTED} more]` : "";
    return added.length > 0 ? `${heading}:\n${listDiagnostics(added.slice(0, MAX_LISTED))}${more}` : undefined;
  }

  const report = Effect.fnUntraced(function* (batch: Batch) {
    const fiber = yield* begin(batch);
    if (!batch.check) return undefined;
    const outcome = fiber && Option.getOrUndefined(yield* Effect.timeoutOption(Fiber.join(fiber), wait_ms));
    if (!outcome) return "Diagnostics: unknown yet.";
    const errors = settle(batch, outcome);
    if (outcome._tag === "Failure") return `Diagnostics: unknown (${outcome.failure.message}).`;
    return errors ?? "No new errors.";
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
      // What a command has changed makes a check that began before it stale.
      if (!isEdit(call.tool) && call.accesses.some(mayChangeFiles)) yield* Effect.forEach(batches.values(), abandon);
      if (!isEdit(call.tool) || !result.ok || call.followedBy.some(isEdit)) return result;
      // Edits of other files in the step run beside this one, and must have landed.
      yield* editing.withPermits(ALL)(Effect.void);
      const due = [...batches.values()].filter(({ check }) => !check);
      const reports = yield* Effect.forEach(due, report, { concurrency: "unbounded" });
      return { ...result, output: [result.output, ...new Set(reports)].filter(Boolean).join("\n") };
    }),

    beforeRequest: Effect.fnUntraced(function* () {
      for (const batch of Array.from(batches.values())) {
        const exit = batch.check?.fiber.pollUnsafe();
        if (exit && batch.check?.versions !== versionsOf(batch)) batch.check = undefined;
        if (!batch.check) yield* begin(batch);
        else if (exit?._tag === "Failure") batches.delete(batch.workspace.key);
        else if (exit) {
          const errors = settle(batch, exit.value);
          if (errors) session.post({ type: "note", kind: "diagnostics", text: `Your edits were checked. ${errors}` });
        }
      }
    }),
  };
});
