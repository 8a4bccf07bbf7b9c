import { appendFileSync, existsSync, readFileSync, statSync } from "node:fs";
import { join } from "node:path";
import { writeAtomically } from "../../host/atomic-write";
import type { Project } from "../../services/project/project";

const FILE = "prompt_history.jsonl";
const VERSION = 1;
const KEPT = 200;
/** A longer prompt is in the session's log only. */
const MAX_PROMPT = 100_000;
const TRIM_BYTES = 1024 * 1024;

const lineOf = (text: string): string => `${JSON.stringify({ version: VERSION, text })}\n`;

/** The project's latest prompts, oldest first. Throws when the file cannot be read. */
export function readHistory(project: Project["Service"]): string[] {
  if (!existsSync(join(project.projectFolder, FILE))) return [];
  const prompts = readFileSync(project.statePath(FILE), "utf8").split("\n").flatMap(promptIn);
  return prompts.filter((text, at) => text !== prompts[at - 1]).slice(-KEPT);
}

function promptIn(line: string): string[] {
  const [value] = Bun.JSONL.parseChunk(`${line}\n`).values;
  return value instanceof Object && "text" in value && typeof value.text === "string" ? [value.text] : [];
}

/** Throws when the file cannot be written. */
export function addToHistory(project: Project["Service"], text: string): void {
  if (text.length > MAX_PROMPT) return;
  const path = project.statePath(FILE);
  appendFileSync(path, lineOf(text), { mode: 0o600 });
  if (statSync(path).size > TRIM_BYTES) writeAtomically(path, readHistory(project).map(lineOf).join(""), 0o600);
}
