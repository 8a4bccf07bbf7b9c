import { Context, Effect, Layer } from "effect";

/** Ctrl+B: lets a call stop waiting for its work, which goes on in the agent's scope. */
export class Backgrounding extends Context.Service<
  Backgrounding,
  {
    /** Ends when the user asks. Race it against the work. */
    readonly requested: Effect.Effect<void>;
    /** False when nothing was waiting. */
    readonly request: Effect.Effect<boolean>;
  }
>()("bettercode/services/frontend/Backgrounding") {
  static readonly layer = Layer.sync(Backgrounding, () => {
    const waiting = new Set<() => void>();
    return {
      requested: Effect.callback<void>((resume) => {
        const wake = (): void => resume(Effect.void);
        waiting.add(wake);
        return Effect.sync(() => waiting.delete(wake));
      }),
      request: Effect.sync(() => {
        const woken = [...waiting];
        waiting.clear();
        for (const wake of woken) wake();
        return woken.length > 0;
      }),
    };
  });
}
