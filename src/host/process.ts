import { statSync } from "node:fs";
import { Data, Effect, type Scope } from "effect";
import { errnoOf, messageOf } from "../domain/errors";
import { ownTree } from "./process-tree";
import { windowsLaunch } from "./windows-launch";

export type Environment = Readonly<Record<string, string | undefined>>;

export interface Launch {
  /** The program and its arguments. No shell reads them. */
  readonly argv: readonly string[];
  readonly cwd: string;
  /** The whole environment. Ours by default, provider keys included. */
  readonly env?: Environment;
  /** `"pipe"` to write to it later. With nothing, the process finds its input at an end. */
  readonly input?: "pipe" | { readonly data: string | Uint8Array };
  /** How long it has, once asked to stop, before it is killed. */
  readonly graceMs?: number;
}

export interface Child {
  readonly pid: number;
  /** Only with `input: "pipe"`. Flush after writing. */
  readonly stdin: Bun.FileSink;
  /** Read both: a process whose output nobody takes may stall. */
  readonly stdout: ReadableStream<Uint8Array>;
  readonly stderr: ReadableStream<Uint8Array>;
  /** The exit code, or 128 plus the number of the signal that ended it. */
  readonly exited: Effect.Effect<number>;
}

/** The process could not be started. */
export class SpawnError extends Data.TaggedError("SpawnError")<{
  readonly message: string;
  /** The program is not installed. */
  readonly missing: boolean;
}> {}

/** Short enough for Esc to feel immediate, and long enough for git to remove its lock files. */
const GRACE_MS = 30;

/** Starts a process with no terminal. When the scope closes, or we exit, it ends with all that it started. */
export function spawn(launch: Launch): Effect.Effect<Child, SpawnError, Scope.Scope> {
  const start = Effect.try({
    try() {
      const { argv, cwd, env = process.env, input } = launch;
      const child = Bun.spawn({
        ...(process.platform === "win32" ? windowsLaunch(argv, cwd, env) : { cmd: [...argv], detached: true }),
        cwd,
        env,
        stdin: typeof input === "object" ? new Blob([input.data]) : (input ?? "ignore"),
        stdout: "pipe",
        stderr: "pipe",
      });
      return { child, end: ownTree(child) };
    },
    catch: (cause) => explain(launch, cause),
  });
  return Effect.map(
    Effect.acquireRelease(start, ({ end }) => end(launch.graceMs ?? GRACE_MS)),
    ({ child }) => ({
      pid: child.pid,
      stdin: child.stdin as Bun.FileSink,
      stdout: child.stdout,
      stderr: child.stderr,
      exited: Effect.promise(() => child.exited),
    }),
  );
}

function explain({ argv: [program], cwd }: Launch, cause: unknown): SpawnError {
  if (!statSync(cwd, { throwIfNoEntry: false })) {
    return new SpawnError({
      message: `Cannot start ${program}: the folder ${cwd} does not exist.`,
      missing: false,
    });
  }
  const missing = errnoOf(cause) === "ENOENT";
  const why = missing ? "it was not found. Install it, or check PATH" : messageOf(cause);
  return new SpawnError({
    message: `Cannot start ${program}: ${why}.`,
    missing,
  });
}

/** How long output is still awaited after the exit, when something that the process left behind holds its pipes. */
const LINGER_MS = 100;

/**
 * Hands the child's output to `take`, and ends with its exit code. That is at its own exit, even if a process that it
 * left behind keeps the pipes open; `take` then goes on hearing of their output until `closed` or the scope's end.
 */
export const follow = Effect.fnUntraced(function* (
  child: Child,
  take: (chunk: Uint8Array, stream: "stdout" | "stderr") => void,
): Effect.fn.Return<
  {
    readonly exited: Effect.Effect<number>;
    readonly closed: Effect.Effect<void>;
  },
  never,
  Scope.Scope
> {
  const readers = {
    stdout: child.stdout.getReader(),
    stderr: child.stderr.getReader(),
  };
  yield* Effect.addFinalizer(() => Effect.sync(() => Object.values(readers).forEach((reader) => void reader.cancel())));
  async function pump(stream: "stdout" | "stderr"): Promise<void> {
    for (let next = await readers[stream].read(); !next.done; next = await readers[stream].read())
      take(next.value, stream);
  }
  const pumps = Promise.all([pump("stdout"), pump("stderr")]);
  const closed = Effect.asVoid(Effect.promise(() => pumps));
  return {
    exited: Effect.tap(child.exited, Effect.timeoutOption(closed, LINGER_MS)),
    closed,
  };
});

export interface Finished {
  readonly code: number;
  /** As UTF-8. */
  readonly stdout: string;
  readonly stderr: string;
  readonly stdoutBytes: Uint8Array;
  /** A stream was longer than `maxBytes`, and only its start is here. */
  readonly truncated: boolean;
}

export interface Run extends Omit<Launch, "input"> {
  readonly input?: string | Uint8Array;
  /** For each stream. 16 MB by default. */
  readonly maxBytes?: number;
}

/** Runs a process to its end. A non-zero exit code is no failure. For a time limit, use `Effect.timeout`. */
export const run = Effect.fnUntraced(function* ({ input, maxBytes = 16 * 1024 * 1024, ...launch }: Run) {
  const child = yield* spawn({
    ...launch,
    input: input === undefined ? undefined : { data: input },
  });
  const chunks = { stdout: [] as Uint8Array[], stderr: [] as Uint8Array[] };
  const sizes = { stdout: 0, stderr: 0 };
  const { exited } = yield* follow(child, (chunk, stream) => {
    if (sizes[stream] < maxBytes) chunks[stream].push(chunk.subarray(0, maxBytes - sizes[stream]));
    sizes[stream] += chunk.length;
  });
  const code = yield* exited;
  const stdoutBytes = Buffer.concat(chunks.stdout);
  const finished: Finished = {
    code,
    get stdout() {
      return stdoutBytes.toString();
    },
    stderr: Buffer.concat(chunks.stderr).toString(),
    stdoutBytes,
    truncated: Math.max(sizes.stdout, sizes.stderr) > maxBytes,
  };
  return finished;
}, Effect.scoped);
