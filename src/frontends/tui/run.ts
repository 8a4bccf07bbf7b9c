import { Cause, Effect, Exit, Fiber } from "effect";
import { messageOf, UserError } from "../../domain/errors";
import type { Flags } from "../../domain/flags";
import { inert } from "../../domain/plain-text";
import { print, STDERR } from "../../host/stdio";
import { importingOpenTui } from "../../host/unpack";
import type { Dialogue, Finish } from "./dialogue";

/** Holds a conversation on the terminal, and returns the exit status. */
export async function runInteractive(flags: Flags): Promise<number> {
  const ended = Promise.withResolvers<void>();
  let ending: { readonly status: number; readonly error?: unknown } | undefined;
  const end = (status: number, error?: unknown): void => {
    ending ??= { status, error };
    ended.resolve();
  };
  const finish: Finish = (error) => end(error === undefined ? 0 : 1, error);
  const dialogue: Dialogue =
    process.env.TERM === "dumb"
      ? new (await import("./line-dialogue")).LineDialogue(finish)
      : new (await importingOpenTui(() => import("./interface"))).Interface(finish);

  // A second signal finds no handler, and ends a clean-up that hangs.
  for (const signal of ["SIGTERM", "SIGHUP"]) process.once(signal, () => end(130));
  process.on("SIGINT", () => dialogue.interrupted());
  process.on("uncaughtException", finish).on("unhandledRejection", finish);
  process.stdin.on("error", () => end(130));

  let resumable: string | undefined;
  const main = Effect.gen(function* () {
    // The app loads only when the input is on the screen.
    yield* Effect.promise(() => dialogue.open());
    const { startApp } = yield* Effect.promise(() => import("../../app"));
    const { recentPanel } = yield* Effect.promise(() => import("./greeting"));
    const app = yield* startApp({ flags, kind: "dialogue", events: dialogue, prompter: dialogue.prompter });
    const isUsed = (): boolean => app.entries().some(({ type }) => type === "user");
    yield* Effect.addFinalizer(() =>
      Effect.map(dialogue.stop, () => (resumable = isUsed() ? app.status().session : undefined)),
    );
    const panel = flags.resume === undefined && !isUsed() && recentPanel(app);
    if (panel) dialogue.emit({ type: "panel", panel });
    dialogue.begin(app, flags.resume === "" ? ["/session"] : []);
    return yield* Effect.never;
  });

  const fiber = Effect.runFork(Effect.scoped(main));
  void ended.promise.then(() => fiber.interruptUnsafe());
  const exit = await Effect.runPromise(Fiber.await(fiber));
  if (Exit.isFailure(exit) && !Cause.hasInterruptsOnly(exit.cause)) {
    const error = Cause.squash(exit.cause);
    end(error instanceof UserError ? 2 : 1, error);
  }
  await dialogue.close().catch(finish);

  const { status = 0, error } = ending ?? {};
  const stack = error instanceof Error && status === 1 ? error.stack : undefined;
  if (error !== undefined) print(STDERR, `${inert(stack ?? messageOf(error))}\n`);
  if (resumable) print(STDERR, `\nTo go on: bettercode --resume ${resumable}\n`);
  return status;
}
