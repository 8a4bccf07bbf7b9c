import { valueAt } from "../config/document";

const EVERY = ["event", "projectRoot", "timestamp", "session.id", "agent.id", "agent.kind", "agent.role"];
const TURN = [...EVERY, "turn.id", "turn.mode", "turn.task"];
const MESSAGE = [...TURN, "message.role", "message.content"];
const TOOL = [...TURN, "tool.id", "tool.name", "tool.server", "tool.arguments", "tool.arguments.*"];
const RESULT = ["", ".ok", ".output", ".error", ".error.code", ".error.message", ".metadata", ".metadata.*"];

/** The fields of each event. `*` stands for any path. */
export const FIELDS = {
  system_start: [...EVERY, "system.reason"],
  system_stop: [...EVERY, "system.reason"],
  session_start: [...EVERY, "session.reason"],
  session_end: [...EVERY, "session.reason"],
  turn_start: TURN,
  turn_end: [...TURN, "turn.stopReason"],
  user_message: MESSAGE,
  assistant_message: [...MESSAGE, "message.toolCalls"],
  pre_tool_use: TOOL,
  post_tool_use: [...TOOL, ...RESULT.map((path) => `tool.result${path}`)],
};

export type HookEventName = keyof typeof FIELDS;

/** What a hook is given, as JSON. */
export interface HookEvent {
  readonly event: HookEventName;
  readonly [group: string]: unknown;
}

/** Why a condition or a template of this event cannot name this field, or nothing. */
export function fieldProblem(event: HookEventName, field: string): string | undefined {
  const known = FIELDS[event].some((name) =>
    name.endsWith("*") ? field.startsWith(name.slice(0, -1)) && !field.endsWith(".") : name === field,
  );
  return known ? undefined : `${event} has no field "${field}". It has ${FIELDS[event].join(", ")}`;
}

export function fieldReader(field: string): (event: HookEvent) => unknown {
  const keys = field.split(".");
  return (event) => valueAt(event, keys);
}

/** A value as conditions compare it and templates show it. */
export function fieldText(value: unknown): string {
  return typeof value === "string" ? value : (JSON.stringify(value) ?? "");
}
