import type { Reply, ToolCall } from "./model-server";

export * from "./model-server";
export type { Outcome, PipedProcess } from "./process";
export type { TerminalProcess } from "./terminal";
export { BINARY, DUMMY_KEY, type Files, startWorld, type World, type WorldOptions } from "./world";

/** A reply that calls one tool. */
export function call(name: string, input: ToolCall["input"] = {}, rest: Reply = {}): Reply {
  return { toolCalls: [{ name, input }], ...rest };
}

/** One reply that makes the calls of all these. */
export function together(...replies: Reply[]): Reply {
  return { toolCalls: replies.flatMap(({ toolCalls = [] }) => toolCalls) };
}
