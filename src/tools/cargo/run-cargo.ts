import { dirname, resolve } from "node:path";
import { Effect } from "effect";
import { type Diagnostic, distinct, type Filter, isError } from "../../domain/diagnostics";
import { ToolError } from "../../domain/errors";
import type { CallHandle, ToolOutput } from "../../domain/tool";
import { Capture } from "../../host/capture";
import { findUpward } from "../../host/paths";
import { Launcher } from "../../services/launcher/launcher";
import { ending } from "../../services/launcher/shell-command";
import { Project } from "../../services/project/project";
import { showProgress } from "../shell/progress";
import { commandLine, type Subcommand } from "./arguments";
import { diagnosticOf, parseRecord, withoutPassed, withoutProgress } from "./messages";

export interface CargoRun {
  readonly cwd: string;
  readonly cmd: Subcommand;
  readonly args: readonly string[];
  readonly filter: Filter;
}

const COMPILES = new Set<Subcommand>(["check", "build", "test", "clippy", "doc", "bench", "run"]);
const MAX_RECORD_BYTES = 16 * 1024 * 1024;

export const runCargo = Effect.fnUntraced(function* (run: CargoRun, call: CallHandle) {
  const { cwd, cmd, args, filter } = run;
  const output = new CargoOutput(yield* Project, COMPILES.has(cmd));
  const text = (): string[] => {
    const { stdout, stderr } = output;
    return [cmd === "test" ? withoutPassed(stdout.text()) : stdout.text().trimEnd(), withoutProgress(stderr.text())];
  };
  call.onStop(() => [output.stdout.text(), output.stderr.tail()].join("\n").trim());

  const argv = ["cargo", cmd, ...(COMPILES.has(cmd) ? ["--message-format=json"] : []), ...args];
  const exitCode = yield* (yield* Launcher)
    .start({ argv, cwd, env: { CARGO_TERM_COLOR: "never" } }, (chunk, stream) => output.take(chunk, stream))
    .pipe(
      Effect.flatMap(({ exited }) => Effect.raceFirst(exited, showProgress(output.stderr, call))),
      Effect.mapError(({ message }) => new ToolError({ code: "EXECUTION_ERROR", message })),
    );

  const diagnostics = distinct(output.diagnostics);
  const errors = diagnostics.filter(isError).length;
  // A broken manifest or build script fails with no diagnostic, and "0 errors" would be a lie.
  const isCounted = errors > 0 || output.built;
  const isQuiet = diagnostics.length === 0 && cmd !== "check" && cmd !== "clippy";
  const lines = [isCounted && !isQuiet && filter(diagnostics), ...text()].filter(Boolean);
  if (exitCode === 0 ? lines.length === 0 : errors === 0) lines.push(`[${ending(exitCode)}]`);
  const result: ToolOutput = {
    output: lines.join("\n"),
    failed: exitCode !== 0,
    metadata: {
      command: commandLine(run),
      exitCode,
      ...(isCounted && { errors, warnings: diagnostics.length - errors }),
    },
  };
  return result;
}, Effect.scoped);

/** Parts cargo's JSON records from what the project's programs print, which starts when the build has finished. */
class CargoOutput {
  readonly stdout = new Capture((bytes) => Buffer.from(bytes).toString());
  readonly stderr = new Capture((bytes) => Buffer.from(bytes).toString());
  readonly diagnostics: Diagnostic[] = [];
  built = false;
  private rest = Buffer.alloc(0);

  constructor(
    private readonly project: Project["Service"],
    private building: boolean,
  ) {}

  take(chunk: Uint8Array, stream: "stdout" | "stderr"): void {
    if (stream === "stderr" || !this.building) return this[stream].push(chunk);
    this.rest = Buffer.concat([this.rest, chunk]);
    for (let end; this.building && (end = this.rest.indexOf("\n") + 1) > 0;) {
      this.takeLine(this.rest.subarray(0, end));
      this.rest = this.rest.subarray(end);
    }
    if (this.building && this.rest.length < MAX_RECORD_BYTES) return;
    this.stdout.push(this.rest);
    this.rest = Buffer.alloc(0);
  }

  private takeLine(line: Buffer): void {
    const record = parseRecord(line.toString());
    if (!record) return this.stdout.push(line);
    if (record.reason === "build-finished") [this.building, this.built] = [false, record.success];
    if (record.reason !== "compiler-message") return;
    // Names are relative to the workspace, which lies somewhere above the package.
    const folder = dirname(record.manifest_path);
    const locate = (name: string): string => this.project.show(resolve(findUpward(folder, name) ?? folder, name));
    const diagnostic = diagnosticOf(record.message, locate);
    if (diagnostic) this.diagnostics.push(diagnostic);
  }
}
