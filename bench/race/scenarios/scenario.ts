import { type Lane, verify } from "../harness/lane";
import type { RecordedRequest } from "../../../test/support/model-server";

export interface Metric {
  label: string;
  decimals?: number;
  /** Default: lower. */
  better?: "lower" | "higher";
  /** BetterCode's goal: a share of the best peer's figure in the same run, or a figure. */
  target?: { ratio: number } | { value: number };
  /** Peers whose figure measures something else. */
  notComparable?: string[];
}

export interface Scenario<Key extends string = string> {
  name: string;
  defaultRuns: number;
  metrics: Record<Key, Metric>;
  /** Not counted. Lets the contender do its first-start work and fill its caches. */
  warmUp?(lane: Lane): Promise<unknown>;
  /** Throws if the work did not really happen. */
  run(lane: Lane): Promise<Record<Key, number>>;
}

export function defineScenario<Key extends string>(scenario: Scenario<Key>): Scenario<Key> {
  return scenario;
}

export const MB = 1024 * 1024;

export function verifyLastResult({ entries }: RecordedRequest, expected: string): void {
  const result = entries.findLast(({ kind }) => kind === "result")?.text ?? "";
  verify(result.includes(expected), `expected "${expected}" in the tool result, got: ${result.slice(0, 300)}`);
}
