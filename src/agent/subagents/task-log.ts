import type { NoteEntry } from "../../domain/entries/messages";
import type { TaskEntry } from "../../domain/entries/tasks";
import type { Draft, Entry } from "../../domain/entry";
import { liveEntries } from "../../domain/transcript";

const RESULT_NOTE = "subagent_result";

/** Each task as it stands, oldest first. */
export function tasksIn(entries: readonly Entry[]): Map<string, TaskEntry> {
  return new Map(entries.filter((entry) => entry.type === "task").map((task) => [task.agent.id, task]));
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
  const ended = [...tasksIn(entries).values()].filter(({ background, end }) => background && end);
  if (ended.length === 0) return [];
  const live = liveEntries(entries);
  const known = tasksIn(live);
  for (const entry of live) if (isReport(entry)) known.delete(entry.text.split(" ", 2)[1] ?? "");
  return ended.filter(({ agent }) => known.has(agent.id));
}
