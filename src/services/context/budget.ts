import type { Model } from "../../domain/model";
import type { Transcript } from "../../domain/transcript";

const MOST_RESERVED = 64_000;
const MOST_RECENT = 40_000;
const MOST_DIGEST = 6000;
/** A smaller gain is not worth what the model would lose. */
export const LEAST_PRICE_GAIN = 20_000;

/** How a window is shared out, in tokens. */
export interface Budget {
  readonly window: number;
  /** The most input. The rest of the window is for the reply. */
  readonly limit: number;
  /** The newest work, which stays as it is. */
  readonly recent: number;
  /** For a digest, and as much again at most for a summary. */
  readonly digest: number;
}

export function budgetOf({ maxOutput = Infinity }: Pick<Model, "maxOutput">, window: number): Budget {
  const limit = Math.floor(window - Math.min(maxOutput, window * 0.15, MOST_RESERVED));
  const share = (part: number, most: number): number => Math.floor(Math.min(limit * part, most));
  return { window, limit, recent: share(0.25, MOST_RECENT), digest: share(0.08, MOST_DIGEST) };
}

/** What our guesses are multiplied by. A server that counts fewer does not lower them, as new text may be denser. */
export function densityOf({ measured }: Transcript): number {
  return measured ? Math.min(2, Math.max(1, measured.reported / measured.estimate)) : 1;
}

/** The size of the next request: what the server counted last time, plus a guess at what has come since. */
export function sizeOf(transcript: Transcript): number {
  const { measured, estimate } = transcript;
  const base = measured && !measured.stale ? measured : { reported: 0, estimate: 0 };
  return Math.ceil(base.reported + (estimate - base.estimate) * densityOf(transcript));
}

const STATED_WINDOW =
  /(?:context (?:length|size|window)(?: is| of)?|token limit:?|tokens >|n_ctx\W*|allowed) ?\(?(\d{4,8})\b/i;

/** The window that an overflow error names. */
export function statedWindow(message: string): number | undefined {
  const digits = STATED_WINDOW.exec(message)?.[1];
  return digits ? Number(digits) : undefined;
}
