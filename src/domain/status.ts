import type { Bill } from "./bill";
import type { PermissionMode } from "./flags";

/** The facts behind the status line. */
export interface Status {
  readonly session: string;
  readonly provider: string;
  readonly model: string;
  readonly effort?: string;
  readonly mode: PermissionMode;
  readonly planning: boolean;
  /** 0 until the first message. */
  readonly contextTokens: number;
  readonly contextWindow: number;
  readonly bill: Bill;
  /** The names of the active tools. */
  readonly tools: readonly string[];
  readonly busy: boolean;
}
