import type { NoteEntry } from "../../domain/entries/messages";
import type { TaskEntry } from "../../domain/entries/tasks";
import type { Draft, Entry } from "../../domain/entry";

export const RESULT_NOTE = "subagent_result";

/** Each task as it stands, oldest first. */
export function tasksIn(entries: readonly Entry[]): Map<string, TaskEntry> {
  return new Map(entries.filter((entry) => entry.type === "task").map((task) => [task.agent.id, task]));
}

export function stateOf({ end }: Draft<TaskEntry>): "running" | "completed" | "stopped" | "failed" {
  if (!end) return "running";
  return end.reason === "completed" ? "completed" : end.reason === "interrupted" ? "stopped" : "failed";
}

const heading = (id: string): string => `${RESULT_NOTE} ${id} `;

export function resultNote(task: Draft<TaskEntry>): Draft<NoteEntry> {
  const text = `${heading(task.agent.id)}(${task.label}) ${stateOf(task)}:\n${task.end?.report}`;
  return { type: "note", kind: RESULT_NOTE, text };
}

/** Whether the task ended in the background, and its report has not yet been put to the model. */
export function isUndelivered(task: TaskEntry, entries: readonly Entry[]): boolean {
  const delivers = (entry: Entry): boolean =>
    entry.type === "note" && entry.kind === RESULT_NOTE && entry.text.startsWith(heading(task.agent.id));
  return task.background && task.end !== undefined && !entries.some(delivers);
}
