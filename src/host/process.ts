import { statSync } from "node:fs";
import { Data, Effect, type Scope } from "effect";
import { errnoOf, messageOf } from "../domain/errors";
import { descendantsOf, GRACE_MS, ownTree } from "./process-tree";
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
  /** It starts no other process, which saves looking for any at its end. */
  readonly childless?: boolean;
  readonly handOver?: () => HandOver;
}

/** What a process gets after its three standard descriptors. It is disposed of once the process has started. */
export interface HandOver extends Disposable {
  readonly descriptors: readonly number[];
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
}> {
  static missing(program: string | undefined): SpawnError {
    return new SpawnError({
      message: `Cannot start ${program}: it was not found. Install it, or check PATH.`,
      missing: true,
    });
  }
}

/** Starts a process with no terminal. When the scope closes, or we exit, it ends with all that it started. */
export function spawn(launch: Launch): Effect.Effect<Child, SpawnError, Scope.Scope> {
  return spawnOnto(launch, "pipe", "pipe");
}

function spawnOnto(
  launch: Launch,
  stdout: "pipe" | number,
  stderr: "pipe" | number,
): Effect.Effect<Child, SpawnError, Scope.Scope> {
  const begin = Effect.try({
    try() {
      const { argv, cwd, env = process.env, input } = launch;
      const stdin = typeof input === "object" ? new Blob([Buffer.from(input.data)]) : (input ?? "ignore");
      using extra = launch.handOver?.();
      const child = Bun.spawn({
        ...(process.platform === "win32" ? windowsLaunch(argv, cwd, env) : { cmd: [...argv], detached: true }),
        cwd,
        env,
        stdio: [stdin, stdout, stderr, ...(extra?.descriptors ?? [])],
      });
      return { child, end: ownTree(child, launch.childless) };
    },
    catch: (cause) => explain(launch, cause),
  });
  return Effect.map(
    Effect.acquireRelease(begin, ({ end }) => end(launch.graceMs ?? GRACE_MS)),
    ({ child }) => ({
      pid: child.pid,
      stdin: child.stdin as Bun.FileSink,
      stdout: child.stdout as ReadableStream<Uint8Array>,
      stderr: child.stderr as ReadableStream<Uint8Array>,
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
  if (errnoOf(cause) === "ENOENT") return SpawnError.missing(program);
  return new SpawnError({ message: `Cannot start ${program}: ${messageOf(cause)}.`, missing: false });
}

export type Take = (chunk: Uint8Array, stream: "stdout" | "stderr") => void;

export interface Start extends Omit<Launch, "input"> {
  readonly input?: string | Uint8Array;
  /** Both streams as `stdout`, in the order written. Only Linux does that for us; elsewhere a shell must. */
  readonly merged?: boolean;
}

export interface Started<E = SpawnError> {
  /** Run it once. Ends at the process's own exit, even if something that it left behind holds its output open. */
  readonly exited: Effect.Effect<number, E>;
  /** Whether something that it started is still there. */
  lingers(): boolean;
  /** Ends when nothing that it started is left. */
  readonly gone: Effect.Effect<void>;
}

/** How long output is still awaited after the exit, when something that the process left behind holds its pipes. */
const LINGER_MS = 100;
const POLL_MS = 500;
/** Left to itself, the collector lets some 40 MB of spent chunks pile up under a flood of output. */
const COLLECT_BYTES = 2 * 1024 * 1024;
/** A full collection frees what the quick ones miss, and takes longer the longer the session is. */
const ROUNDS_PER_FULL = 32;

/** `spawn` and `follow` in one, through real pipes. */
export const start = Effect.fnUntraced(function* (
  { input, merged, ...rest }: Start,
  take: Take,
): Effect.fn.Return<Started, SpawnError, Scope.Scope> {
  const openPipe = process.platform === "linux" ? (yield* Effect.promise(() => import("./pipe"))).openPipe : undefined;
  const out = openPipe && (yield* openPipe);
  const err = merged ? out : openPipe && (yield* openPipe);
  const launch = { ...rest, input: input === undefined ? undefined : { data: input } };
  const child = yield* spawnOnto(launch, out?.writeEnd ?? "pipe", err?.writeEnd ?? "pipe");
  for (const pipe of [out, err]) pipe?.closeWriteEnd();

  const stderr = merged && out ? undefined : (err?.stream ?? child.stderr);
  return yield* follow({ ...child, stdout: out?.stream ?? child.stdout, stderr }, take);
});

/** Hands a child's output to `take` until the scope closes. */
export const follow = Effect.fnUntraced(function* (
  { pid, stdout, stderr, exited }: Omit<Child, "stderr"> & { readonly stderr?: Child["stderr"] | undefined },
  take: Take,
): Effect.fn.Return<Started<never> & { readonly closed: Effect.Effect<void> }, never, Scope.Scope> {
  const [out, err] = [stdout.getReader(), stderr?.getReader()];
  yield* Effect.addFinalizer(() => Effect.promise(() => Promise.all([out.cancel(), err?.cancel()])));
  const pumps = [
    pump(out, (chunk) => take(chunk, "stdout")),
    ...(err ? [pump(err, (chunk) => take(chunk, "stderr"))] : []),
  ];
  let open = true;
  const drained = Promise.all(pumps).then(() => void (open = false));
  const closed = Effect.promise(() => drained);
  return {
    exited: Effect.tap(exited, Effect.timeoutOption(closed, LINGER_MS)),
    closed,
    lingers: () => open || descendantsOf(pid).length > 0,
    gone: Effect.gen(function* () {
      yield* closed;
      while (descendantsOf(pid).length > 0) yield* Effect.sleep(POLL_MS);
    }),
  };
});

async function pump(
  reader: { read(): Promise<{ done: true } | { done: false; value: Uint8Array }> },
  take: (chunk: Uint8Array) => void,
): Promise<void> {
  for (let next, spent = 0, rounds = 0; !(next = await reader.read()).done;) {
    take(next.value);
    if ((spent += next.value.length) < COLLECT_BYTES) continue;
    spent = 0;
    Bun.gc(++rounds % ROUNDS_PER_FULL === 0);
  }
}

export interface Finished {
  readonly code: number;
  /** As UTF-8. */
  readonly stdout: string;
  readonly stderr: string;
  readonly stdoutBytes: Uint8Array;
  /** A stream was longer than `maxBytes`, and only its start is here. */
  readonly truncated: boolean;
}

export interface Run extends Start {
  /** For each stream. 16 MB by default. */
  readonly maxBytes?: number;
}

/** Runs a process to its end. A non-zero exit code is no failure. For a time limit, use `Effect.timeout`. */
export function run(launch: Run): Effect.Effect<Finished, SpawnError> {
  return collect((take) => start(launch, take), launch.maxBytes);
}

/** What `run` does, for a process that is started in another way. */
export const collect = Effect.fnUntraced(function* (
  begin: (take: Take) => Effect.Effect<Started, SpawnError, Scope.Scope>,
  maxBytes: number = 16 * 1024 * 1024,
) {
  const chunks = { stdout: [] as Uint8Array[], stderr: [] as Uint8Array[] };
  const sizes = { stdout: 0, stderr: 0 };
  const { exited } = yield* begin((chunk, stream) => {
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
