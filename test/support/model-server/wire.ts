import type { ErrorReply, Json, Segment, ToolDefinition } from "./types";

/** The text of a `content` field, which is a string or a list of parts. */
export function textOf(content: Json): string {
  if (content == null) return "";
  if (typeof content === "string") return content;
  if (Array.isArray(content)) return content.map(textOf).join("\n");
  if (/image/.test(content.type)) return "[image]";
  return content.text ?? JSON.stringify({ ...content, cache_control: undefined });
}

/** A `content` field as a list of parts. */
export function partsOf(content: Json): Json[] {
  return typeof content === "string" ? [{ type: "text", text: content }] : (content ?? []);
}

export function segment(value: Json, fromModel = false): Segment {
  return { fromModel, json: JSON.stringify(value, (key, field) => (key === "cache_control" ? undefined : field)) };
}

export function digest(text: string): string {
  return Bun.hash(text).toString(36);
}

export function toolDefinition(name: string, description = "", schema?: object): ToolDefinition {
  return { name, text: description + (schema ? JSON.stringify(schema) : "") };
}

export function parseObject(text: string): object | undefined {
  try {
    const value = JSON.parse(text);
    return value?.constructor === Object ? value : undefined;
  } catch {
    return undefined;
  }
}

export function namedEvent(event: Json): string {
  return `event: ${event.type}\ndata: ${JSON.stringify(event)}\n\n`;
}

export function openAiError({ status, message, code }: ErrorReply): object {
  const type = status >= 500 ? "server_error" : status === 429 ? "rate_limit_error" : "invalid_request_error";
  return { error: { message, type, param: null, code: code ?? null } };
}

export function openAiOverflow(inputTokens: number, window: number): ErrorReply | undefined {
  if (inputTokens <= window) return undefined;
  return { status: 400, code: "context_length_exceeded", message: "Your input exceeds the context window." };
}
