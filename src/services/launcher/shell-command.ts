import { Effect, type Scope } from "effect";
import { condense } from "../../domain/condense";
import { Capture } from "../../host/capture";
import { consoleDecoder } from "../../host/console-text";
import type { SpawnError } from "../../host/process";
import type { Confined } from "../../host/sandbox/sandbox";
import { systemShell } from "../../host/shell";
import { OUTPUT_LIMIT, type Outputs } from "../tool-registry/outputs";
import { Launcher, type Order } from "./launcher";

export type CommandOptions = Pick<Order, "cwd" | "copy" | "env" | "unsandboxed">;

export interface RunningCommand extends Confined {
  readonly output: Capture;
}

/** Starts a line of shell through the launcher. It ends with the scope. */
export const startCommand = Effect.fnUntraced(function* (
  command: string,
  order: CommandOptions = {},
): Effect.fn.Return<RunningCommand, SpawnError, Launcher | Scope.Scope> {
  const output = new Capture(yield* consoleDecoder);
  const running = yield* (yield* Launcher).start(
    { ...order, argv: systemShell().argv(command), merged: true },
    (chunk) => output.push(chunk),
  );
  return { ...running, output };
});

export interface Outcome {
  /** Absent when the time ran out. */
  readonly exitCode?: number;
  readonly output: string;
}

/** Runs a line of shell to its end, and then ends whatever it left running. */
export const runCommand = Effect.fnUntraced(function* (command: string, timeoutS: number, options?: CommandOptions) {
  const running = yield* startCommand(command, options);
  const exitCode = yield* Effect.timeoutOrElse(running.exited, {
    duration: timeoutS * 1000,
    orElse: () => Effect.undefined,
  });
  const outcome: Outcome = { exitCode, output: running.output.text() };
  return outcome;
}, Effect.scoped);

/** Leaves room under the limit for the lines that follow the output. */
const ROOM = 1000;

/** A command's output for the model: condensed and bounded, with the original saved if anything was left out. */
export function presentOutput(outputs: Outputs["Service"], original: string): string {
  const { text, collapsed } = condense(original);
  if (text.length > OUTPUT_LIMIT - ROOM) return outputs.cut(text, original).trimEnd();
  const path = collapsed && outputs.save(original);
  return lines(text.trimEnd(), path && `[condensed; full output: ${path}]`);
}

export function lines(...parts: readonly (string | false | undefined)[]): string {
  return parts.filter(Boolean).join("\n");
}

export function ending(exitCode: number | undefined): string {
  return exitCode === undefined ? "timed out" : `exit ${exitCode}`;
}
