import { appendFileSync, existsSync, readFileSync, statSync } from "node:fs";
import { join } from "node:path";
import { messageOf } from "../../domain/errors";
import { writeAtomically } from "../../host/atomic-write";
import type { Project } from "../../services/project/project";

const FILE = "prompt_history.jsonl";
const VERSION = 1;
const KEPT = 200;
/** A longer prompt is in the session's log only. */
const MAX_PROMPT = 100_000;
const TRIM_BYTES = 1024 * 1024;

const lineOf = (text: string): string => `${JSON.stringify({ version: VERSION, text })}\n`;

function promptIn(line: string): string[] {
  const [value] = Bun.JSONL.parseChunk(`${line}\n`).values;
  return value instanceof Object && "text" in value && typeof value.text === "string" ? [value.text] : [];
}

/** The project's latest prompts. If their file cannot be used, the user is told once and work goes on without. */
export class History {
  private project: Project["Service"] | undefined;
  /** What was sent before the project was known. */
  private early: string[] | undefined = [];
  /** The file is rewritten only when that halves it. */
  private trimAt = TRIM_BYTES;

  constructor(private readonly warn: (text: string) => void) {}

  open(project: Project["Service"]): void {
    const { early = [] } = this;
    [this.project, this.early] = [project, undefined];
    for (const text of early) this.add(text);
  }

  /** Oldest first. */
  read(): string[] {
    if (!this.project || !existsSync(join(this.project.projectFolder, FILE))) return [];
    const prompts = this.withFile((path) => readFileSync(path, "utf8").split("\n").flatMap(promptIn)) ?? [];
    return prompts.filter((text, at) => text !== prompts[at - 1]).slice(-KEPT);
  }

  add(text: string): void {
    if (text.length > MAX_PROMPT) return;
    this.early?.push(text);
    this.withFile((path) => {
      appendFileSync(path, lineOf(text), { mode: 0o600 });
      const { size } = statSync(path);
      if (size <= this.trimAt) return;
      const kept = this.read().map(lineOf).join("");
      this.trimAt = Math.max(TRIM_BYTES, 2 * Buffer.byteLength(kept));
      if (kept && size > this.trimAt) writeAtomically(path, kept);
    });
  }

  private withFile<A>(use: (path: string) => A): A | undefined {
    try {
      return this.project && use(this.project.statePath(FILE));
    } catch (error) {
      this.project = undefined;
      this.warn(`Prompt history is off: ${messageOf(error)}`);
      return undefined;
    }
  }
}
