import { Schema } from "effect";
import type { ToolSpec } from "../../domain/entries/session";
import type { Tool } from "../../domain/tool";

/** A tool as the model sees it. */
export function specOf({ name, description, parameters, jsonSchema }: Tool): ToolSpec {
  if (jsonSchema) return { name, description, parameters: jsonSchema };
  const { schema } = Schema.toJsonSchemaDocument(parameters);
  const generated: ToolSpec["parameters"] = JSON.parse(JSON.stringify(schema, withoutNoise));
  return { name, description, parameters: "properties" in generated ? generated : { type: "object", properties: {} } };
}

/** Drops what costs tokens and tells the model nothing. */
function withoutNoise(key: string, value: unknown): unknown {
  const isNoise =
    (key === "additionalProperties" && typeof value === "boolean") ||
    (typeof value === "number" && Math.abs(value) === Number.MAX_SAFE_INTEGER);
  return isNoise ? undefined : value;
}

export function describeTool(tool: Tool): string {
  const { name, description, parameters } = specOf(tool);
  return `${name}: ${description}\n${JSON.stringify(parameters)}`;
}
