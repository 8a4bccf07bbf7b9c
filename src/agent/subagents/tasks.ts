import { Context, Effect, Fiber, Layer, Semaphore } from "effect";
import type { TaskEntry } from "../../domain/entries/tasks";
import type { Draft } from "../../domain/entry";
import { ToolError } from "../../domain/errors";
import { Config } from "../../services/config/config";
import { Backgrounding } from "../../services/frontend/backgrounding";
import { Session } from "../../services/session/session";
import type { Job } from "./job";
import type { RunServices } from "./run-job";
import { tasksIn } from "./task-log";

export const MAX_RUNNING_TASKS = 16;

/** A task that runs. `entry` changes when it moves to the background, and when it ends. */
export interface LiveTask {
  entry: Draft<TaskEntry>;
}

/** The work that one agent has delegated. Every task is a fiber in that agent's scope, so none outlives its session. */
export class Tasks extends Context.Service<
  Tasks,
  {
    /**
     * Starts a job, and waits until it ends or moves to the background. Interrupting the wait stops the job; then
     * `onStop` can tell what it had done.
     */
    run(job: Job, onStop?: (report: () => string) => void): Effect.Effect<Draft<TaskEntry>, ToolError>;
    running(): readonly string[];
    /** Waits until those of these tasks that run have ended. */
    wait(ids: readonly string[]): Effect.Effect<void>;
    /** Waits until no task runs, those that start meanwhile included. */
    readonly idle: Effect.Effect<void>;
    stop(ids: readonly string[]): Effect.Effect<void>;
  }
>()("bettercode/agent/subagents/Tasks") {
  static readonly layer = Layer.effect(
    Tasks,
    Effect.gen(function* () {
      const session = yield* Session;
      const backgrounding = yield* Backgrounding;
      const { subagents } = (yield* Config).settings;
      const services = yield* Effect.context<RunServices>();
      const scope = yield* Effect.scope;
      const fibers = new Map<string, Fiber.Fiber<void>>();
      const fibersOf = (ids: readonly string[]): Fiber.Fiber<void>[] => ids.flatMap((id) => fibers.get(id) ?? []);

      const start = Effect.fnUntraced(function* (job: Job) {
        if (session.child) return yield* unavailable("A sub-agent cannot start another. Do the work yourself.");
        const { describeJob, runJob } = yield* Effect.promise(() => import("./run-job"));
        if (fibers.size >= MAX_RUNNING_TASKS) {
          return yield* unavailable(`${MAX_RUNNING_TASKS} tasks are running already. Wait for one to end.`);
        }
        const id = `sa-${tasksIn(session.entries()).size + 1}`;
        const task: LiveTask = { entry: describeJob(id, job, session) };
        yield* session.append(task.entry);
        const work = Effect.provideContext(runJob(job, task), services);
        const fiber = yield* Effect.forkIn(work, scope, { startImmediately: true });
        fibers.set(id, fiber);
        fiber.addObserver(() => fibers.delete(id));
        return { task, fiber };
      }, Semaphore.makeUnsafe(1).withPermit);

      // Only the wait can be interrupted, so that no task is left running with nobody to hear of its end.
      const run: Tasks["Service"]["run"] = (job, onStop) =>
        Effect.uninterruptibleMask(
          Effect.fnUntraced(function* (restore) {
            const { task, fiber } = yield* start(job);
            if (job.background) return task.entry;

            onStop?.(() => task.entry.end?.report ?? "");
            const moveOn = Effect.raceFirst(backgrounding.requested, Effect.sleep(subagents.foreground_timeout_ms));
            const waited = Effect.raceFirst(Fiber.await(fiber), job.kind === "skill" ? Effect.never : moveOn);
            yield* Effect.onInterrupt(restore(waited), () => Fiber.interrupt(fiber));
            if (task.entry.end) return task.entry;
            return yield* session.append((task.entry = { ...task.entry, background: true }));
          }),
        );

      return {
        run,
        running: () => [...fibers.keys()],
        wait: (ids) => Effect.asVoid(Effect.suspend(() => Fiber.awaitAll(fibersOf(ids)))),
        idle: Effect.gen(function* () {
          while (fibers.size > 0) yield* Fiber.awaitAll([...fibers.values()]);
        }),
        stop: (ids) => Effect.suspend(() => Fiber.interruptAll(fibersOf(ids))),
      };
    }),
  );
}

const unavailable = (message: string): ToolError => new ToolError({ code: "SUBAGENT_UNAVAILABLE", message });
