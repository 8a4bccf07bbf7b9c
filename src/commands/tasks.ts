import { Effect } from "effect";
import { stateOf, tasksIn } from "../agent/subagents/task-log";
import { Tasks } from "../agent/subagents/tasks";
import { addToBill, cacheShare, EMPTY_BILL, formatCost, inputTokens } from "../domain/bill";
import type { Display } from "../domain/display";
import type { TaskEntry } from "../domain/entries/tasks";
import type { Entry } from "../domain/entry";
import { UserError } from "../domain/errors";
import { Config } from "../services/config/config";
import { Session } from "../services/session/session";
import { readLog } from "../services/session/stored";
import { defineCommand, says } from "./command";
import { asMarkdown } from "./conversation";

export const tasks = defineCommand({
  name: "tasks",
  usage: "[ID [stop|transcript]]",
  summary: "Show sub-agent tasks, stop one, or read its transcript",
  run: Effect.fnUntraced(function* (args) {
    const session = yield* Session;
    const words = args.toLowerCase().split(/\s+/).filter(Boolean);
    const action = words.find((word) => word === "stop" || word === "transcript");
    const id = words.find((word) => word !== action)?.replace(/^(?=\d)/, "sa-");
    const known = tasksIn(session.entries());

    if (id === undefined && action === undefined) {
      const kept = (yield* Config).settings.subagents.retained_tasks;
      const all = [...known.values()];
      const data = all
        .filter((task, at) => !task.end || at >= all.length - kept)
        .map((task) => facts(task, session.entries()));
      if (!data[0]) return { ...says("No task has been delegated in this session."), data };
      const table: Display = { kind: "table", columns: Object.keys(data[0]), rows: data.map(Object.values) };
      return { panel: { title: "Tasks", blocks: [table] }, data };
    }

    const task = known.get(id ?? "");
    if (!task) return yield* new UserError({ message: `There is no task ${id ?? "named"}. /tasks lists them.` });
    if (action === "stop") {
      yield* (yield* Tasks).stop([task.agent.id]);
      return says(task.end ? `${id} had ended already.` : `Stopped ${id}.`);
    }
    const data = facts(task, session.entries());
    const text =
      action === "transcript" ? (yield* readLog(task.log)).map(asMarkdown).join("") : (task.end?.report ?? "");
    const blocks: Display[] = [
      { kind: "fields", fields: Object.entries(data) },
      { kind: "markdown", text },
    ];
    return { panel: { title: `Task ${id}`, blocks }, data };
  }),
});

function facts(task: TaskEntry, entries: readonly Entry[]): Record<string, string> {
  const requests = entries.filter((entry) => entry.type === "usage").filter((entry) => entry.task === task.agent.id);
  const bill = requests.reduce(addToBill, EMPTY_BILL);
  const state = stateOf(task);
  return {
    id: task.agent.id,
    state: state === "failed" ? `failed: ${task.end?.reason}` : state,
    steps: `${task.end?.steps || bill.requests}`,
    tokens: `${inputTokens(bill.usage) + bill.usage.output}`,
    cached: `${Math.round(100 * cacheShare(bill.usage))}%`,
    cost: formatCost(bill),
    task: task.label,
  };
}
