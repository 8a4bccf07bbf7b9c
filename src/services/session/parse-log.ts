import { Schema } from "effect";
import { Entry } from "../../domain/entry";
import { UserError } from "../../domain/errors";
import type { ParsedLog } from "./log-file";

const isEntry = Schema.is(Entry);

/** Reads every whole entry. A damaged line costs only itself. */
export function parseLog(path: string, bytes: Uint8Array, newestVersion: number): ParsedLog {
  const lines = new TextDecoder().decode(bytes.subarray(0, wholeLength(bytes))).split("\n");
  const log: ParsedLog = { entries: [], damaged: [] };
  for (const [index, line] of lines.entries()) {
    if (!line.trim()) continue;
    const value = parseJson(line);
    if (index === 0 && value instanceof Object && "version" in value && Number(value.version) > newestVersion) {
      throw new UserError({ message: `${path} was written by a newer BetterCode. Upgrade to open it.` });
    }
    if (isEntry(value)) log.entries.push(value);
    else log.damaged.push(index + 1);
  }
  return log;
}

/** The length of the log without a last line that a crash cut short. */
export function wholeLength(bytes: Uint8Array): number {
  const lastLine = bytes.lastIndexOf(0x0a) + 1;
  return parseJson(new TextDecoder().decode(bytes.subarray(lastLine))) === undefined ? lastLine : bytes.length;
}

function parseJson(text: string): unknown {
  try {
    return JSON.parse(text);
  } catch {
    return undefined;
  }
}
