import { Effect, Schema } from "effect";
import type { ToolCall } from "../../domain/entries/messages";
import type { Display } from "../../domain/display";
import { ToolError } from "../../domain/errors";
import { parseJson } from "../../domain/json";
import { oneLine } from "../../domain/plain-text";
import type { Tool } from "../../domain/tool";
import { calledTool, ourArguments } from "../../domain/tool-aliases";
import { CATALOG_TOOL } from "./catalog";
import { describeTool } from "./tool-spec";
import { isMapping } from "../config/document";

type Arguments = Readonly<Record<string, unknown>>;

/** A call under its tool's real name, with arguments that are not yet checked. */
export interface Request {
  readonly id: string;
  readonly tool: string;
  readonly args: Arguments;
  readonly problem: ToolCall["problem"];
}

/** Sees through the catalog tool and through other agents' names. A tool that really has the name keeps it. */
export function requestOf({ id, name, arguments: text, problem }: ToolCall, known: readonly string[]): Request {
  const request = (called: string, args: Arguments): Request => {
    const tool = known.includes(called) ? called : calledTool(called, known);
    return { id, tool, args: ourArguments(tool, args), problem };
  };
  const args: Arguments = JSON.parse(text);
  if (name !== CATALOG_TOOL || typeof args.name !== "string") return request(name, args);
  if (args.arguments == null) return request(name, "arguments" in args ? { name: args.name } : args);
  const inner = objectOf(args.arguments);
  if (inner) return request(args.name, inner);
  return { ...request(args.name, {}), problem: { code: "INVALID_ARGUMENTS", message: "arguments must be an object." } };
}

/** Weaker models send a nested object as JSON text. */
function objectOf(value: unknown): Arguments | undefined {
  const parsed = typeof value === "string" ? parseJson(value) : value;
  return isMapping(parsed) ? parsed : undefined;
}

/** `explain` adds the tool's parameters to the error, for a tool that the model may never have seen described. */
export function decodeArguments(tool: Tool, args: Arguments, explain: boolean): Effect.Effect<Arguments, ToolError> {
  // Models write null for an optional parameter. To a tool with a schema of its own, null may mean something.
  const given = tool.jsonSchema ? args : Object.fromEntries(Object.entries(args).filter(([, value]) => value !== null));
  const decoded = Schema.decodeUnknownResult(tool.parameters)(given, { errors: "all", onExcessProperty: "error" });
  if (decoded._tag === "Success") return Effect.succeed(decoded.success as Arguments);
  const message = oneLine(decoded.failure.message, 600);
  return Effect.fail(new ToolError({ code: "INVALID_ARGUMENTS", message, output: explain ? describeTool(tool) : "" }));
}

const LEADING = ["command", "pattern", "path", "task", "name", "url", "query", "cmd"];
const BULKY = new Set(["content", "old_text", "new_text"]);

/** Such as `src/main.rs, offset=10`. */
export function summarize(args: Arguments): string {
  const lead = LEADING.find((key) => typeof args[key] === "string");
  const show = (value: unknown, length: number): string =>
    oneLine(typeof value === "string" ? value : JSON.stringify(value), length);
  const rest = Object.entries(args).filter(([key, value]) => key !== lead && !BULKY.has(key) && value !== null);
  const parts = rest.map(([key, value]) => `${key}=${show(value, 40)}`);
  return oneLine([...(lead ? [show(args[lead], 120)] : []), ...parts].join(", "), 200);
}

/** All of the arguments, for an approval whose summary leaves some of them out. */
export function unabridged(args: Arguments): Display | undefined {
  const summary = summarize(args);
  const isShown = (value: unknown): boolean =>
    summary.includes(typeof value === "string" ? value : JSON.stringify(value));
  return Object.values(args).every(isShown)
    ? undefined
    : { kind: "code", language: "json", text: JSON.stringify(args, null, 2) };
}
