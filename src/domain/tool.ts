import type { Effect, Schema } from "effect";
import type { Access } from "./access";
import type { Display } from "./display";
import type { Image, ResultEntry } from "./entries/messages";
import type { ToolError } from "./errors";

export interface ToolOutput {
  /** For the model. The pipeline bounds it. */
  readonly output: string;
  /** The tool worked, and what it ran did not: a non-zero exit code, a failed build. */
  readonly failed?: boolean;
  /** `waiting: true` marks an answer that may rightly repeat, such as "still running". */
  readonly metadata?: ResultEntry["metadata"];
  readonly images?: readonly Image[];
  readonly display?: Display;
  /** For work that outlives the call, such as a background job: ends when that work does. */
  readonly settled?: Effect.Effect<void>;
}

/** A running call, as its tool sees it. */
export interface CallHandle {
  readonly id: string;
  /** What it touches, as it was judged. */
  readonly accesses: readonly Access[];
  /** Shows the user the latest lines of the work. */
  progress(tail: string): void;
  /** Says where the output so far is, for the result of a call that times out or is interrupted. */
  onStop(outputSoFar: () => string): void;
}

/** Something that the model can call. It checks no permission and truncates nothing: the pipeline does both. */
export interface Tool<R = never, Args = unknown> {
  readonly name: string;
  readonly description: string;
  readonly parameters: Schema.Decoder<Args>;
  /** Shown to the model in place of the schema of `parameters`, for a tool that brings its own. */
  readonly jsonSchema?: Readonly<Record<string, unknown>>;
  /** 30 seconds unless given. */
  timeoutMs?(args: Args): number;
  touches(args: Args): readonly Access[] | Effect.Effect<readonly Access[], ToolError, R>;
  /** What an approval shows. It runs only when the user is about to be asked, and its failure is the call's. */
  preview?(args: Args): Effect.Effect<Display, ToolError, R>;
  run(args: Args, call: CallHandle): Effect.Effect<ToolOutput, ToolError, R>;
}

export function defineTool<Args, R = never>(tool: Tool<R, Args>): Tool<R> {
  return tool;
}

/** Tools with different needs, as one list that needs all of them. */
export function toolList<Tools extends readonly Tool<unknown>[]>(
  ...tools: Tools
): readonly Tool<NeedsOf<Tools[number]>>[] {
  return tools as readonly Tool<NeedsOf<Tools[number]>>[];
}

type NeedsOf<T> = T extends Tool<infer R> ? R : never;

/** Tools that load together, on first use. */
export interface ToolSet<R = never> {
  /** The names that are known without loading. */
  names(): readonly string[];
  /** Declared to the model by default. The others are in the catalog. */
  readonly declared?: boolean;
  /** When this is false, a tool is active only if the configuration names it. */
  available?(): boolean;
  /** Stands for `names` in the catalog note, for a large set. Empty when the model hears of the set elsewhere. */
  listing?(): string;
  /** Whether `load` may bring a tool that `names` does not list yet. */
  mayHold?(name: string): boolean;
  /** Runs for every look-up, so it must be cheap from the second time on. */
  readonly load: Effect.Effect<readonly Tool<R>[], ToolError, R>;
}

/** A decoded call on its way through the pipeline, under the tool's real name. */
export interface Call {
  readonly id: string;
  readonly tool: string;
  readonly args: Readonly<Record<string, unknown>>;
  readonly summary: string;
  readonly accesses: readonly Access[];
  readonly preview: Effect.Effect<Display | undefined, ToolError>;
  /** The real names of the calls that follow it in the same step. */
  readonly followedBy: readonly string[];
}
