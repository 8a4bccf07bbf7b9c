import { Effect, Layer, Schema } from "effect";
import { Access } from "../../domain/access";
import { ToolError } from "../../domain/errors";
import { oneLine } from "../../domain/plain-text";
import { defineTool } from "../../domain/tool";
import { Delegation } from "../../services/delegation/delegation";
import { Lifecycle } from "../../services/lifecycle/lifecycle";
import type { Project } from "../../services/project/project";
import { Session } from "../../services/session/session";
import { ToolRegistry, toolSet } from "../../services/tool-registry/tool-registry";
import { Roles } from "./roles";
import { isReport, resultNote, tasksIn, undelivered } from "./task-log";
import { Tasks } from "./tasks";

/** Past this many characters, the note on roles gives names alone. */
const ROLES_NOTE_LIMIT = 2000;

const loadJobs = Effect.promise(() => import("./jobs"));

const agentTool = defineTool({
  name: "agent",
  description: "Delegate a task; returns its report. defined: a role with no history. fork: a background copy of you.",
  parameters: Schema.Struct({
    type: Schema.optionalKey(Schema.Literals(["defined", "fork"])),
    task: Schema.String,
    role: Schema.optionalKey(Schema.String),
    background: Schema.optionalKey(Schema.Boolean),
  }),
  timeoutMs: () => Infinity,
  // So that it starts after the writes before it. The sub-agent's own calls are judged one by one.
  touches: () => [Access.list(".")],
  run: Effect.fnUntraced(function* ({ type, task, role, background }, call) {
    if (!task.trim() || (type === "fork" && role !== undefined)) {
      return yield* new ToolError({ code: "INVALID_ARGUMENTS", message: "Give a task, and no role for a fork." });
    }
    const { answerFor, assignedJob, forkJob } = yield* loadJobs;
    const job = type === "fork" ? yield* forkJob(task) : yield* assignedJob({ task, role, background });
    const entry = yield* (yield* Tasks).run(job, call.onStop);
    return { output: yield* answerFor(entry), metadata: { task: entry.agent.id, background: entry.background } };
  }),
});

export const delegationLayer = Layer.effect(
  Delegation,
  Effect.gen(function* () {
    const tasks = yield* Tasks;
    const services = yield* Effect.context<Roles | Project | Session>();
    return {
      run: Effect.fnUntraced(function* (assignment) {
        const { answerFor, assignedJob } = yield* loadJobs;
        return yield* answerFor(yield* tasks.run(yield* assignedJob(assignment)));
      }, Effect.provideContext(services)),
    };
  }),
);

/** With `oneShot`, a turn does not end while work that it delegated is unfinished or unreported. */
export const subagents = Effect.fnUntraced(function* (oneShot: boolean) {
  const session = yield* Session;
  const registry = yield* ToolRegistry;
  const lifecycle = yield* Lifecycle;
  yield* registry.add(toolSet([agentTool], { declared: true }));
  if (session.child) return;

  const tasks = yield* Tasks;
  const roles = yield* Roles;
  yield* registry.add({
    names: () => ["tasks"],
    listing: () => "",
    load: Effect.promise(() => import("./tasks-tool").then(({ tasksTool }) => [tasksTool])),
  });
  yield* endOrphans;
  // Together, where the scope would stop them one after the other.
  yield* Effect.addFinalizer(() => tasks.stop(tasks.running()));

  let rolesNote = "";
  yield* lifecycle.join({
    turnStart: Effect.fnUntraced(function* () {
      // The queue follows the log, which a resume or a rewind may have changed.
      session.takePosted(isReport);
      for (const task of undelivered(session.entries())) session.post(resultNote(task));
      if (!session.transcript().prefix?.tools.some(({ name }) => name === "agent")) return;
      const all = yield* roles.outlines;
      const described = all.map(({ name, description }) => `${name} (${oneLine(description, 160)})`).join(", ");
      rolesNote = `Roles: ${described.length <= ROLES_NOTE_LIMIT ? described : all.map(({ name }) => name).join(", ")}`;
    }),
    beforeRequest: () => (rolesNote ? session.state("roles", rolesNote) : Effect.void),
    beforeFinish: Effect.fnUntraced(function* () {
      if (!oneShot) return undefined;
      if (tasks.running().length > 0) session.signal({ type: "activity", what: "waiting_for_tasks" });
      yield* tasks.idle;
      return session.hasPosted(isReport) ? "continue" : undefined;
    }),
  });
});

/** After a resume: ends the tasks that died with their process. */
const endOrphans = Effect.gen(function* () {
  const session = yield* Session;
  for (const task of tasksIn(session.entries()).values()) {
    if (task.end) continue;
    const report = `It was cut short when BetterCode ended.${task.worktree ? ` Its work is in ${task.worktree}.` : ""}`;
    yield* session.append({ ...task, background: true, end: { reason: "interrupted", steps: 0, report } });
  }
});
