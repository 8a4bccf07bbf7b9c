import type { ToolCall } from "../../../test/support/model-server";

export type ToolStep =
  | { kind: "read"; path: string }
  | { kind: "search"; pattern: string }
  /** `oldText` and `newText` are whole lines, which every edit tool can express. */
  | { kind: "edit"; path: string; oldText: string; newText: string }
  | { kind: "run"; command: string };

export type Step = ToolStep | { kind: "say"; text: string; deltaChars?: number; eventIntervalMs?: number };

export interface Setting {
  home: string;
  project: string;
  serverUrl: string;
}

/** Configuration files (relative to the scratch home), environment and command lines. */
export interface Launch {
  files: Record<string, string>;
  env: Record<string, string>;
  oneShot(task: string): string[];
  interactive: string[];
}

export interface Contender {
  name: string;
  /** The program, to which the arguments in `Launch` are appended. */
  command: string[];
  /** Files and folders that make up its installed size. */
  installed: string[];
  launch(setting: Setting): Launch;
  toolCall(step: ToolStep, project: string): ToolCall;
}

export const DUMMY_KEY = "dummy-key-for-the-scripted-server";
export const CONTEXT_WINDOW = 800_000;
export const MODEL = "scripted-model";

/** For contenders that have no search tool by default and tell the model to use ripgrep. */
export function ripgrep(pattern: string): string {
  return `rg -n ${shellQuote(pattern)} .`;
}

export function shellQuote(word: string): string {
  return `'${word.replaceAll("'", `'\\''`)}'`;
}
