import { Readable, Writable } from "node:stream";
import { Effect, Schedule } from "effect";
import {
  CancellationTokenSource,
  createMessageConnection,
  type MessageConnection,
  ResponseError,
  StreamMessageReader,
  StreamMessageWriter,
} from "vscode-jsonrpc/node";
import { messageOf, type ToolError } from "../../domain/errors";
import { oneLine } from "../../domain/plain-text";
import type { Child } from "../../host/process";
import { serverError } from "./server-error";

/** The server was busy with a change, and wants to be asked again. */
const ASK_AGAIN = new Set([-32800, -32801, -32802]);
const MAX_COMPLAINT = 2000;

/** JSON-RPC with one server process. Whatever waits on it fails once the process has ended. */
export class Connection {
  /** Why it has ended. */
  ended: string | undefined;
  private readonly rpc: MessageConnection;
  private readonly waiters = new Set<() => void>();
  private complaint = "";

  constructor(
    readonly name: string,
    child: Child,
    answer: (method: string, params: unknown) => unknown,
  ) {
    const input = new Writable({
      write(chunk: Buffer, _encoding, done) {
        // A server that has gone is noticed by its exit.
        Promise.try(async () => (await child.stdin.write(chunk), child.stdin.flush())).then(
          () => done(),
          () => done(),
        );
      },
    });
    this.rpc = createMessageConnection(
      new StreamMessageReader(Readable.from(child.stdout, { objectMode: false })),
      new StreamMessageWriter(input),
    );
    this.rpc.onRequest((method, params) => answer(method, params) ?? null);
    Readable.from(child.stderr).on("data", (chunk: Uint8Array) => {
      if (this.complaint.length < MAX_COMPLAINT) this.complaint += Buffer.from(chunk).toString();
    });
    this.rpc.listen();
  }

  end(exitCode?: number): void {
    const words = oneLine(this.complaint.trim().split("\n")[0] ?? "", 200);
    this.ended ??= `${this.name} has stopped${exitCode === undefined ? "" : ` with exit code ${exitCode}`}${words && `: ${words}`}`;
    this.rpc.dispose();
    this.wake();
  }

  on<Params>(method: string, handle: (params: Params) => void): void {
    const heard = (params: Params): void => (handle(params), this.wake());
    // The library keeps `$/progress` for itself, and passes on only what it has no token for.
    if (method === "$/progress") this.rpc.onUnhandledProgress((params) => heard(params as Params));
    else this.rpc.onNotification(method, heard);
  }

  notify(method: string, params?: object): void {
    void Promise.try(() =>
      params ? this.rpc.sendNotification(method, params) : this.rpc.sendNotification(method),
    ).catch(() => {});
  }

  request<Answer>(method: string, params?: object): Effect.Effect<Answer, ToolError> {
    const once = Effect.tryPromise({
      try: (signal) => {
        const source = new CancellationTokenSource();
        signal.addEventListener("abort", () => source.cancel());
        return params
          ? this.rpc.sendRequest<Answer>(method, params, source.token)
          : this.rpc.sendRequest<Answer>(method);
      },
      catch: (cause) => ({
        again: cause instanceof ResponseError && ASK_AGAIN.has(cause.code),
        reason: messageOf(cause),
      }),
    });
    return once.pipe(
      Effect.retry({ while: ({ again }) => again, times: 20, schedule: Schedule.spaced(100) }),
      Effect.mapError(({ reason }) => serverError(this.ended ?? `${this.name}: ${oneLine(reason, 200)}`)),
    );
  }

  /** Waits for notifications to make something true. */
  until(holds: () => boolean): Effect.Effect<void, ToolError> {
    return Effect.callback((resume) => {
      const look = (): void => {
        if (!this.ended && !holds()) return;
        this.waiters.delete(look);
        resume(this.ended ? Effect.fail(serverError(this.ended)) : Effect.void);
      };
      this.waiters.add(look);
      look();
      return Effect.sync(() => this.waiters.delete(look));
    });
  }

  private wake(): void {
    for (const look of Array.from(this.waiters)) look();
  }
}
