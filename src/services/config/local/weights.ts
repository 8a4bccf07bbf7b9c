import { appendFileSync, mkdirSync, renameSync, rmSync, statSync } from "node:fs";
import { dirname } from "node:path";
import { Effect, Stream } from "effect";
import { messageOf, UserError } from "../../../domain/errors";
import { tryLock } from "../../../host/lock";
import { notify } from "../../frontend/events";

export interface Weights {
  readonly repository: string;
  readonly file: string;
  readonly gigabytes: number;
}

/** Tool-calling models under the Apache 2.0 licence, largest first. */
const WEIGHTS: readonly Weights[] = [
  { repository: "unsloth/Qwen3.6-35B-A3B-GGUF", file: "Qwen3.6-35B-A3B-UD-Q4_K_M.gguf", gigabytes: 22.1 },
  { repository: "unsloth/Qwen3.5-9B-GGUF", file: "Qwen3.5-9B-Q4_K_M.gguf", gigabytes: 5.7 },
  { repository: "unsloth/Qwen3.5-4B-GGUF", file: "Qwen3.5-4B-Q4_K_M.gguf", gigabytes: 2.7 },
  { repository: "unsloth/Qwen3.5-0.8B-GGUF", file: "Qwen3.5-0.8B-Q8_0.gguf", gigabytes: 0.8 },
];

const GB = 1e9;
const PROGRESS_STEP = 5;

/** Those that leave room for their context and for the user's other programs, largest first. */
export function weightsThatFit(memoryBytes: number): Weights[] {
  return WEIGHTS.filter(({ gigabytes }) => (gigabytes * 1.5 + 2) * GB <= memoryBytes);
}

/** Saves the weights at `path`. An interrupted download goes on where it stopped. */
export const download = Effect.fnUntraced(function* ({ repository, file }: Weights, path: string) {
  const hub = (process.env.HF_ENDPOINT || "https://huggingface.co").replace(/\/+$/, "");
  const url = `${hub}/${repository}/resolve/main/${file}`;
  const failure = (cause: unknown): UserError => {
    const message = `Could not download ${url}: ${messageOf(cause)}. Run again to go on, or set HF_ENDPOINT to a mirror.`;
    return new UserError({ message });
  };
  const attempt = <A>(work: () => A): Effect.Effect<A, UserError> => Effect.try({ try: work, catch: failure });
  const signal = yield* Effect.abortSignal;
  const request = (init: RequestInit): Effect.Effect<Response, UserError> =>
    Effect.filterOrFail(
      Effect.tryPromise({ try: () => fetch(url, { ...init, signal }), catch: failure }),
      (response) => response.ok,
      (response) => failure(`HTTP ${response.status}`),
    );

  yield* attempt(() => mkdirSync(dirname(path), { recursive: true }));
  const release = yield* attempt(() => tryLock(`${path}.lock`));
  if (!release) return yield* failure("another BetterCode is downloading it");
  yield* Effect.addFinalizer(() => Effect.sync(release));

  const { headers } = yield* request({ method: "HEAD" });
  const total = Number(headers.get("content-length"));
  // Named by version, so that the start of one is never joined to the end of another.
  const part = `${path}.${Bun.hash(`${headers.get("etag")} ${total}`).toString(36)}.part`;
  const size = (): number => statSync(part, { throwIfNoEntry: false })?.size ?? 0;
  if (size() < total) {
    const response = yield* request({ headers: { range: `bytes=${size()}-` } });
    if (response.status !== 206) rmSync(part, { force: true });
    let [received, shown] = [size(), -PROGRESS_STEP];
    const body = Stream.fromReadableStream({ evaluate: () => response.body!, onError: failure });
    yield* Stream.runForEach(
      body,
      Effect.fnUntraced(function* (chunk: Uint8Array) {
        yield* attempt(() => appendFileSync(part, chunk));
        received += chunk.length;
        const percent = Math.floor((100 * received) / total);
        if (percent < shown + PROGRESS_STEP) return;
        shown = percent;
        yield* notify("info", `Downloading ${file}: ${percent}% of ${(total / GB).toFixed(1)} GB`);
      }),
    );
  }
  if (total === 0 || size() !== total) return yield* failure(`got ${size()} bytes, and expected ${total}`);
  yield* attempt(() => renameSync(part, path));
}, Effect.scoped);
