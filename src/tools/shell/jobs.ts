import { Effect, Exit, Fiber, Scope } from "effect";
import { condense } from "../../domain/condense";
import { headAndTail } from "../../domain/head-and-tail";
import { oneLine } from "../../domain/plain-text";
import { lines, type RunningCommand } from "../../services/launcher/shell-command";
import { Secrets } from "../../services/secrets/secrets";
import { type Posted, Session } from "../../services/session/session";

/** One agent's commands. Closing the scope ends them all. */
export interface Jobs {
  readonly scope: Scope.Scope;
  readonly byId: Map<number, Job>;
  started: number;
}

/** A command that has been started. It becomes a job if it outlives its call. */
export interface Work {
  readonly command: string;
  readonly running: RunningCommand;
  /** Takes out of its output what the model may not see. */
  readonly withhold: (output: string) => string;
  readonly exit: Fiber.Fiber<number>;
  readonly scope: Scope.Closeable;
}

export interface Job extends Work {
  readonly id: number;
  /** Ends once nothing of the job is left. */
  readonly ended: Effect.Effect<void>;
  /** `running`, `stopped`, or the exit code. */
  state: "running" | "stopped" | number;
  /** The note that tells the model of the end. */
  news?: Posted;
}

/** Each job can hold 512 KB of output. */
export const MAX_JOBS = 32;
const NOTE_CHARACTERS = 2000;

export function runningJobs(jobs: Jobs): Job[] {
  return [...jobs.byId.values()].filter(({ state }) => state === "running");
}

export const adopt = Effect.fnUntraced(function* (jobs: Jobs, work: Work): Effect.fn.Return<Job, never, Session> {
  const session = yield* Session;
  const secrets = yield* Secrets;
  const oldest = [...jobs.byId.values()].find(({ state }) => state !== "running");
  if (oldest && jobs.byId.size >= MAX_JOBS) jobs.byId.delete(oldest.id);

  const watch = Effect.gen(function* () {
    const code = yield* Fiber.join(work.exit);
    yield* work.running.gone;
    yield* Scope.close(work.scope, Exit.void);
    if (job.state === "stopped") return;
    job.state = code;
    yield* session.append({ type: "job_end", job: job.id, exitCode: code });
    const text = `Job ${job.id} (${oneLine(work.command, 60)}) ended: exit ${code}.`;
    session.post((job.news = { type: "note", kind: "job", text: lines(text, unread(job, secrets)) }));
    if (!session.child) session.signal({ type: "notice", level: "info", text });
  });
  const watcher = yield* Effect.forkIn(watch, jobs.scope);
  const job: Job = { ...work, id: ++jobs.started, state: "running", ended: Effect.asVoid(Fiber.await(watcher)) };
  jobs.byId.set(job.id, job);
  return job;
});

/** The end of what the model has not read, so that it seldom needs a step to ask. It stays there to be read. */
function unread({ id, running, withhold }: Job, secrets: { hide(text: string): string }): string {
  const text = secrets.hide(condense(withhold(running.output.text())).text).trimEnd();
  if (text.length <= NOTE_CHARACTERS) return text && `Its output:\n${text}`;
  return `The end of its output; job(${id}) has all:\n${headAndTail(text, { head: 0, tail: NOTE_CHARACTERS }).tail}`;
}

export function stop(job: Job): Effect.Effect<void> {
  if (job.state === "running") job.state = "stopped";
  return Effect.andThen(Scope.close(job.scope, Exit.void), job.ended);
}
