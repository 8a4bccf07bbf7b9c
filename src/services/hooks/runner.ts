import { appendFileSync } from "node:fs";
import { resolve } from "node:path";
import { Effect, FiberSet, Semaphore } from "effect";
import { messageOf } from "../../domain/errors";
import { REGEX_LIMIT_MS } from "../../host/bounded-regex";
import { Trust } from "../config/trust";
import { isMapping } from "../config/document";
import type { Delegation } from "../delegation/delegation";
import { Events } from "../frontend/events";
import { Project } from "../project/project";
import { denialIn, runCommand, sendRequest } from "./actions";
import type { Hook, HookRun } from "./hook";
import type { HookEvent, HookEventName } from "./hook-event";
import { type HooksFile, loadHooks } from "./load-hooks";
import { render } from "./template";

/** The agent that an event came from. */
export interface Source {
  /** Adds a note to its next request. */
  tell(text: string): void;
  /** Absent in a sub-agent. */
  readonly delegation: Delegation["Service"] | undefined;
  /** Brackets each command that the agent waits for. */
  readonly around?: (work: Effect.Effect<string, string>) => Effect.Effect<string, string>;
}

export interface Verdict {
  readonly denial?: string;
  /** Why each guard that asks on error failed. */
  readonly failures: readonly string[];
}

export interface Runner {
  readonly hooks: readonly Hook[];
  /** The oldest first. */
  readonly recent: readonly HookRun[];
  listens(event: HookEventName): boolean;
  /** Runs the matching hooks in order, until one denies. */
  fire(event: HookEvent, source: Source): Effect.Effect<Verdict>;
}

const KEPT_RUNS = 20;
const MAX_IN_BACKGROUND = 16;
const EXIT_WAIT_MS = 5000;
const UNDECIDED = `its regex is too costly for this text (the limit is ${REGEX_LIMIT_MS} ms). Simplify it, or split it into several tests`;

export const makeRunner = Effect.fnUntraced(function* (files: readonly HooksFile[]) {
  const [project, trust, events] = [yield* Project, yield* Trust, yield* Events];
  const hooks = (yield* Effect.forEach(files, loadHooks)).flat();
  const byEvent = Map.groupBy(hooks, ({ event }) => event);
  const recent: HookRun[] = [];
  /** The `once` hooks that have succeeded, or are running. */
  const spent = new Set<Hook>();
  const background = yield* FiberSet.make();
  const slots = Semaphore.makeUnsafe(MAX_IN_BACKGROUND);
  // A one-shot run ends with its turn, and would otherwise cut off every background `turn_end` hook.
  yield* Effect.addFinalizer(() => Effect.timeoutOption(FiberSet.awaitEmpty(background), EXIT_WAIT_MS));

  function record(run: HookRun): void {
    if (recent.push(run) > KEPT_RUNS) recent.shift();
    if (run.outcome !== "failed") return;
    let text = `Hook ${run.hook} (${run.event}) failed: ${run.detail}`;
    try {
      const line = { version: 1, ...run, time: new Date(run.time).toISOString() };
      appendFileSync(project.statePath("logs", "hooks.jsonl"), `${JSON.stringify(line)}\n`, { mode: 0o600 });
    } catch (error) {
      text += ` (not logged: ${messageOf(error)})`;
    }
    events.emit({ type: "notice", level: "warning", text });
  }

  /** Commands always run in the trusted root, so from a worktree a relative path would name the wrong file. */
  function forCommand(event: HookEvent): HookEvent {
    const { projectRoot, tool } = event;
    if (projectRoot === project.root || !isMapping(tool) || !isMapping(tool.arguments)) return event;
    const { path } = tool.arguments;
    if (typeof path !== "string") return event;
    return { ...event, tool: { ...tool, arguments: { ...tool.arguments, path: resolve(String(projectRoot), path) } } };
  }

  const act = Effect.fnUntraced(function* (
    hook: Hook,
    event: HookEvent,
    source: Source,
  ): Effect.fn.Return<string, string> {
    const { action, timeoutMs } = hook;
    if (action.type === "prompt") {
      source.tell(render(action.prompt, event));
      return "";
    }
    if (action.type === "agent") {
      if (!source.delegation)
        return yield* Effect.fail("NESTED_AGENT_FORBIDDEN: a sub-agent's hook cannot start an agent");
      const assignment = { task: render(action.prompt, event), role: action.role, background: hook.background };
      const report = yield* Effect.mapError(
        source.delegation.run(assignment),
        ({ code, message }) => `${code}: ${message}`,
      );
      if (!hook.background) source.tell(`A hook's sub-agent reports:\n${report}`);
      return "";
    }
    if (action.type === "command" && hook.inProject && !(yield* trust.confirm)) {
      return yield* Effect.fail("trust in this project has lapsed");
    }
    return yield* Effect.timeoutOrElse(
      action.type === "http" ? sendRequest(action, event) : runCommand(action.command, project.root, forCommand(event)),
      { duration: timeoutMs, orElse: () => Effect.fail(`no result within ${timeoutMs} ms`) },
    );
  });

  const execute = Effect.fnUntraced(function* (hook: Hook, work: Effect.Effect<string, string>) {
    const time = Date.now();
    const end = (outcome: HookRun["outcome"], detail?: string): HookRun => {
      if (outcome === "failed") spent.delete(hook);
      const run = { time, hook: hook.id, event: hook.event, outcome, ms: Date.now() - time, detail };
      record(run);
      return run;
    };
    return yield* work.pipe(
      Effect.flatMap((answer) => (hook.event === "pre_tool_use" ? denialIn(answer) : Effect.undefined)),
      Effect.match({
        onSuccess: (denial) => end(denial ? "denied" : "ok", denial),
        onFailure: (cause) => end("failed", cause),
      }),
      Effect.onInterrupt(() =>
        Effect.sync(() => (hook.background ? end("failed", "stopped at exit") : spent.delete(hook))),
      ),
    );
  });

  const runner: Runner = {
    hooks,
    recent,
    listens: (event) => byEvent.has(event),
    fire: Effect.fnUntraced(function* (event, source) {
      const failures: string[] = [];
      for (const hook of byEvent.get(event.event) ?? []) {
        const holds = !spent.has(hook) && (yield* hook.matches(event));
        // Another agent may have spent it meanwhile.
        if (holds === false || spent.has(hook)) continue;
        const work = holds ? act(hook, event, source) : Effect.fail(UNDECIDED);
        if (hook.once) spent.add(hook);
        // A background agent is a task of the session, and starting one takes no time.
        if (hook.background && hook.action.type !== "agent") {
          yield* FiberSet.run(background, slots.withPermit(execute(hook, work)));
          continue;
        }
        const around = hook.action.type === "command" ? source.around : undefined;
        const { outcome, detail } = yield* execute(hook, around?.(work) ?? work);
        if (outcome === "denied") return { denial: detail, failures };
        if (outcome === "failed" && hook.asksOnError) failures.push(`The guard ${hook.id} failed: ${detail}`);
      }
      return { failures };
    }),
  };
  return runner;
});
