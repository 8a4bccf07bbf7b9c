import { Effect, Schema } from "effect";
import type { TaskEntry } from "../../domain/entries/tasks";
import { ToolError } from "../../domain/errors";
import { defineTool } from "../../domain/tool";
import { Backgrounding } from "../../services/frontend/backgrounding";
import { Session } from "../../services/session/session";
import { stateOf, tasksIn, undelivered } from "./task-log";
import { Tasks } from "./tasks";

const DEFAULT_WAIT_S = 600;
const MAX_LISTED = 30;

export const tasksTool = defineTool({
  name: "tasks",
  description: "List, wait for or stop sub-agent tasks (all, unless id is given), or read one's report again.",
  parameters: Schema.Struct({
    action: Schema.Literals(["list", "wait", "stop", "read"]),
    id: Schema.optionalKey(Schema.String),
    timeout_s: Schema.optionalKey(Schema.Finite),
  }),
  timeoutMs: () => Infinity,
  touches: () => [],
  run: Effect.fnUntraced(function* ({ action, id, timeout_s = DEFAULT_WAIT_S }) {
    const session = yield* Session;
    const tasks = yield* Tasks;
    if (id !== undefined && !tasksIn(session.entries()).has(id)) {
      return yield* new ToolError({ code: "INVALID_ARGUMENTS", message: `No task ${id}. Use action list.` });
    }
    const wereRunning = tasks.running();
    if (action === "stop") yield* tasks.stop(id ? [id] : tasks.running());
    if (action === "wait") {
      const giveUp = Effect.raceFirst((yield* Backgrounding).requested, Effect.sleep(timeout_s * 1000));
      yield* Effect.raceFirst(id ? tasks.wait([id]) : tasks.idle, giveUp);
    }

    const coming = undelivered(session.entries());
    // A wait or a stop is not about the tasks that were reported long ago.
    const matters = (task: TaskEntry): boolean =>
      action === "list" ||
      action === "read" ||
      !task.end ||
      coming.includes(task) ||
      wereRunning.includes(task.agent.id);
    const known = [...tasksIn(session.entries()).values()];
    const shown = known.filter((task) => (id ? task.agent.id === id : matters(task))).slice(-MAX_LISTED);
    const lines = shown.map((task) => {
      const line = `${task.agent.id} ${stateOf(task)} (${task.label})`;
      if (coming.includes(task)) return `${line}: the report follows`;
      return action === "read" && task.end ? `${line}\n${task.end.report}` : line;
    });
    const waiting = action === "wait" && shown.some(({ end }) => !end);
    return { output: lines.join("\n") || "No task is running.", metadata: { waiting } };
  }),
});
