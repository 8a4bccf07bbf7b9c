import type { NoteEntry } from "../../domain/entries/messages";
import type { TaskEntry } from "../../domain/entries/tasks";
import type { Draft, Entry } from "../../domain/entry";
import { logFold } from "../../domain/log-fold";

const RESULT_NOTE = "subagent_result";

/** By task: where its latest entry is, and the `seq` of its first entry and first report that no rewind took back. */
const indexOf = logFold(
  () => ({
    latest: new Map<string, number>(),
    started: new Map<string, number>(),
    reported: new Map<string, number>(),
  }),
  ({ latest, started, reported }, entry, at) => {
    if (entry.type === "task") {
      latest.set(entry.agent.id, at);
      started.getOrInsert(entry.agent.id, entry.seq);
    } else if (entry.type === "rewind") {
      for (const live of [started, reported]) for (const [id, seq] of live) if (seq >= entry.to) live.delete(id);
    } else if (isReport(entry)) reported.getOrInsert(entry.text.split(" ", 2)[1] ?? "", entry.seq);
  },
);

/** Each task as it stands, oldest first. */
export function tasksIn(entries: readonly Entry[]): Map<string, TaskEntry> {
  return new Map([...indexOf(entries).latest].map(([id, at]) => [id, entries[at] as TaskEntry]));
}

export function stateOf({ end }: Draft<TaskEntry>): "running" | "completed" | "stopped" | "failed" {
  if (!end) return "running";
  return end.reason === "completed" ? "completed" : end.reason === "interrupted" ? "stopped" : "failed";
}

export function resultNote(task: Draft<TaskEntry>): Draft<NoteEntry> {
  const text = `${RESULT_NOTE} ${task.agent.id} (${task.label}) ${stateOf(task)}:\n${task.end?.report}`;
  return { type: "note", kind: RESULT_NOTE, text };
}

export function isReport(entry: Draft): entry is Draft<NoteEntry> {
  return entry.type === "note" && entry.kind === RESULT_NOTE;
}

/** The tasks that ended in the background, whose start the model can see and whose report it cannot. */
export function undelivered(entries: readonly Entry[]): TaskEntry[] {
  const { started, reported } = indexOf(entries);
  return [...tasksIn(entries).values()].filter(
    ({ agent, background, end }) => background && end && started.has(agent.id) && !reported.has(agent.id),
  );
}
