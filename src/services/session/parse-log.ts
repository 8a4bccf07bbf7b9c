import { Schema, SchemaAST } from "effect";
import * as SchemaJITCompiler from "effect/schema/SchemaJITCompiler";
import { Entry } from "../../domain/entry";
import { newerFormat } from "../../domain/errors";
import { parseJson } from "../../domain/json";
import type { ParsedLog } from "./log-file";

// @effect-diagnostics-next-line unstableApiUsage:off
SchemaJITCompiler.enable(SchemaAST.toType(Entry.ast));
const isEntry = Schema.is(Entry);

/** Reads every whole entry. A damaged line costs only itself. */
export function parseLog(path: string, bytes: Uint8Array, newestVersion: number): ParsedLog {
  // A sound log is parsed in one call, which is three times as fast.
  const { values, done, error } = Bun.JSONL.parseChunk(bytes);
  if (done && !error && !isNewer(values[0], newestVersion) && values.every(isEntry))
    return { entries: values, damaged: [] };

  const lines = new TextDecoder().decode(bytes.subarray(0, wholeLength(bytes))).split("\n");
  const log: ParsedLog = { entries: [], damaged: [] };
  for (const [index, line] of lines.entries()) {
    if (!line.trim()) continue;
    const value = parseJson(line);
    if (index === 0 && isNewer(value, newestVersion)) throw newerFormat(path);
    if (isEntry(value)) log.entries.push(value);
    else log.damaged.push(index + 1);
  }
  return log;
}

function isNewer(header: unknown, newestVersion: number): boolean {
  return header instanceof Object && "version" in header && Number(header.version) > newestVersion;
}

/** The length of the log without a last line that a crash cut short. */
export function wholeLength(bytes: Uint8Array): number {
  const lastLine = bytes.lastIndexOf(0x0a) + 1;
  return parseJson(new TextDecoder().decode(bytes.subarray(lastLine))) === undefined ? lastLine : bytes.length;
}
