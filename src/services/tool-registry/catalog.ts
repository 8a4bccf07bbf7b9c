import { Effect, Schema } from "effect";
import type { ToolSpec } from "../../domain/entries/session";
import { ToolError } from "../../domain/errors";
import { rankByWords } from "../../domain/keyword-search";
import { oneLine } from "../../domain/plain-text";
import { defineTool, type Tool, type ToolSet } from "../../domain/tool";
import type { Settings } from "../config/settings";
import { describeTool, specOf } from "./tool-spec";

export const CATALOG_TOOL = "use_tool";
const MAX_MATCHES = 20;

/** Which tools are active, which of them are declared, and how the model finds the rest. */
export class Catalog {
  private readonly sets: ToolSet[] = [];

  /** A call that gives `arguments` never gets here: it is decoded as a call to the tool that it names. */
  private readonly tool = defineTool({
    name: CATALOG_TOOL,
    description: "Call a catalog tool. Without arguments: show its parameters, or search the catalog for those words.",
    parameters: Schema.Struct({ name: Schema.String }),
    jsonSchema: {
      type: "object",
      properties: { name: { type: "string" }, arguments: { type: "object" } },
      required: ["name"],
    },
    timeoutMs: () => 120_000,
    touches: () => [],
    run: ({ name }) =>
      this.find(name).pipe(
        Effect.map(describeTool),
        Effect.catch((error) => (error.code === "TOOL_NOT_FOUND" ? this.search(name) : Effect.fail(error))),
        Effect.map((output) => ({ output })),
      ),
  });

  constructor(private readonly settings: Settings["tools"]) {}

  add(set: ToolSet): void {
    this.sets.push(set);
  }

  names(): string[] {
    return this.sets.flatMap((set) => this.activeNames(set));
  }

  find(name: string): Effect.Effect<Tool, ToolError> {
    if (name === CATALOG_TOOL) return Effect.succeed(this.tool);
    const missing = (): Effect.Effect<never, ToolError> =>
      Effect.fail(
        new ToolError({ code: "TOOL_NOT_FOUND", message: `No tool "${name}". Search with ${CATALOG_TOOL}.` }),
      );
    const set = this.sets.find((one) => one.names().includes(name)) ?? this.sets.find((one) => one.mayHold?.(name));
    if (!set) return missing();
    if (!this.isActive(set, name)) {
      return Effect.fail(new ToolError({ code: "TOOL_UNAVAILABLE", message: `${name} is switched off here.` }));
    }
    return Effect.flatMap(set.load, (tools) => {
      const tool = tools.find((one) => one.name === name);
      return tool ? Effect.succeed(tool) : missing();
    });
  }

  /** The tools to declare, and a complaint for each that `tools.declare` names in vain. */
  declare(): Effect.Effect<readonly [problems: ToolError[], specs: ToolSpec[]]> {
    const { minimal, declare } = this.settings;
    const active = this.names();
    const usual = this.sets.filter((set) => set.declared).flatMap((set) => this.activeNames(set));
    const chosen = minimal && active.includes("run_command") ? ["run_command"] : usual;
    return Effect.map(
      Effect.forEach(new Set([...chosen, ...declare, CATALOG_TOOL]), (name) => Effect.result(this.find(name))),
      (found) => [
        found.flatMap((one) => (one._tag === "Failure" ? [one.failure] : [])),
        found.flatMap((one) => (one._tag === "Success" ? [specOf(one.success)] : [])),
      ],
    );
  }

  note(declared: readonly ToolSpec[]): string | undefined {
    const listed = this.sets.flatMap((set) =>
      set.listing
        ? [set.listing()].filter(Boolean)
        : this.activeNames(set).filter((name) => !declared.some((spec) => spec.name === name)),
    );
    return listed.length > 0 ? `Catalog: ${listed.join(", ")}` : undefined;
  }

  private activeNames(set: ToolSet): string[] {
    return set.names().filter((name) => this.isActive(set, name));
  }

  private isActive(set: ToolSet, name: string): boolean {
    const { enable, disable, enabled } = this.settings;
    if (enabled) return enabled.includes(name);
    return !disable.includes(name) && (enable.includes(name) || (set.available?.() ?? true));
  }

  private search(query: string): Effect.Effect<string> {
    const activeTools = (set: ToolSet): Effect.Effect<Tool[]> =>
      set.load.pipe(
        Effect.map((tools) => tools.filter(({ name }) => this.isActive(set, name))),
        Effect.orElseSucceed(() => []),
      );

    return Effect.map(Effect.forEach(this.sets, activeTools, { concurrency: "unbounded" }), (sets) => {
      const matches = rankByWords(sets.flat(), query);
      const lines = matches.slice(0, MAX_MATCHES).map((tool) => `${tool.name}: ${oneLine(tool.description, 120)}`);
      if (matches.length > MAX_MATCHES) lines.push(`(${matches.length - MAX_MATCHES} more; use narrower words)`);
      return lines.join("\n") || "No tool matches.";
    });
  }
}
