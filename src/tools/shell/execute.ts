import { Effect, Exit, Fiber, Scope } from "effect";
import { ToolError } from "../../domain/errors";
import { lazy } from "../../domain/lazy";
import type { CallHandle, ToolOutput } from "../../domain/tool";
import { Config } from "../../services/config/config";
import { Backgrounding } from "../../services/frontend/backgrounding";
import { ending, lines, presentOutput, startCommand } from "../../services/launcher/shell-command";
import { Outputs } from "../../services/tool-registry/outputs";
import { adopt, type Jobs, MAX_JOBS, runningJobs, type Work } from "./jobs";
import { showProgress } from "./progress";
import type { CommandArguments } from "./run-command";
import { sandboxHint } from "./sandbox-hint";
import type { Withholding } from "./secret-patches";

/** What bash answers for a command that it cannot run. */
const CANNOT_RUN = 126;

const secretPatches = lazy(async () => (await import("./secret-patches")).secretPatches);
const AS_IS: Withholding = { withhold: (output) => output };

/** Runs a command until it exits, or leaves it running as a job. */
export const execute = Effect.fnUntraced(function* (jobs: Jobs, args: CommandArguments, call: CallHandle) {
  const { command, background, unsandboxed } = args;
  if (background && runningJobs(jobs).length >= MAX_JOBS) {
    return yield* new ToolError({ code: "EXECUTION_ERROR", message: `${MAX_JOBS} jobs are running. Stop one first.` });
  }
  const outputs = yield* Outputs;
  const { requested } = yield* Backgrounding;
  const { network } = (yield* Config).settings.sandbox;
  const scope = yield* Scope.fork(jobs.scope);
  const close = Scope.close(scope, Exit.void);

  return yield* Effect.gen(function* () {
    const { env, withhold } = /\bgit\b/.test(command)
      ? yield* Scope.provide(secretPatches(call.accesses), scope)
      : AS_IS;
    const running = yield* Scope.provide(startCommand(command, { unsandboxed, env }), scope);
    const exited = Effect.catch(running.exited, ({ message }) =>
      Effect.as(
        Effect.sync(() => running.output.push(Buffer.from(message))),
        CANNOT_RUN,
      ),
    );
    const work: Work = { command, running, withhold, scope, exit: yield* Effect.forkIn(exited, jobs.scope) };
    call.onStop(() => presentOutput(outputs, withhold(running.output.text())));
    const exitCode = background
      ? undefined
      : yield* Effect.raceAllFirst([
          Fiber.join(work.exit),
          Effect.as(requested, undefined),
          showProgress(running.output, call),
        ]);

    const job = exitCode === undefined || running.lingers() ? yield* adopt(jobs, work) : undefined;
    if (!job) yield* close;
    const text = presentOutput(outputs, withhold(job ? running.output.drain() : running.output.text()));
    const what =
      exitCode !== undefined ? "Left running" : background ? "Running" : "The user moved it to the background";
    const result: ToolOutput = {
      output: lines(
        text,
        exitCode !== undefined && (exitCode !== 0 || !text || !!job) && `[${ending(exitCode)}]`,
        running.sandboxed() && sandboxHint(text, exitCode, network),
        job && `[${what} as job ${job.id}. Catalog tool: job(id, action: read|wait|stop)]`,
      ),
      failed: !!exitCode,
      metadata: { command, ...(exitCode !== undefined && { exitCode }), ...(job && { job: job.id }) },
      settled: job?.ended,
    };
    return result;
  }).pipe(
    Effect.mapError(({ message }) => new ToolError({ code: "EXECUTION_ERROR", message })),
    Effect.onError(() => close),
  );
});
