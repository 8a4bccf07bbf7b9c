import { EventEmitter, once } from "node:events";

const PATIENCE_MS = 25_000;

/** Lets a test wait for a state that a process brings about, and says what was there instead if it never comes. */
export class Changes {
  private readonly emitter = new EventEmitter().setMaxListeners(0);
  private ended = false;

  notify(): void {
    this.emitter.emit("change");
  }

  end(): void {
    this.ended = true;
    this.notify();
  }

  async until(expected: Expected, read: () => string): Promise<void> {
    const signal = AbortSignal.timeout(PATIENCE_MS);
    while (!matches(read(), expected)) {
      if (this.ended || signal.aborted) {
        const why = this.ended ? "The process ended" : "Time ran out";
        throw new Error(`${why} before showing ${String(expected)}. It showed:\n${read()}`);
      }
      await once(this.emitter, "change", { signal }).catch(() => {});
    }
  }
}

export type Expected = string | RegExp | ((text: string) => boolean);

function matches(text: string, expected: Expected): boolean {
  if (typeof expected === "function") return expected(text);
  return typeof expected === "string" ? text.includes(expected) : expected.test(text);
}
