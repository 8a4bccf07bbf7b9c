import type { Metric, Scenario } from "../scenarios/scenario";
import { median } from "./statistics";

/** One contender's runs of one scenario. */
export interface Outcome {
  scenario: string;
  contender: string;
  samples: Record<string, number>[];
  failures: string[];
}

const SUBJECT = "bettercode";

/** Nothing if any run failed: the runs that happened to succeed are no fair sample. */
export function medians({ samples, failures }: Outcome): Record<string, number> | undefined {
  if (failures.length > 0) return undefined;
  return Object.fromEntries(Object.keys(samples[0]!).map((key) => [key, median(samples.map((run) => run[key]!))]));
}

export function formatReport(scenarios: Scenario[], outcomes: Outcome[]): string {
  const names = [...new Set(outcomes.map(({ contender }) => contender))];
  const rows = scenarios.flatMap((scenario) => {
    const results = outcomes.filter((outcome) => outcome.scenario === scenario.name).map(medians);
    return Object.entries(scenario.metrics).map(([key, metric]) => {
      const values = results.map((result) => result?.[key]);
      const cells = values.map((value) => value?.toFixed(metric.decimals ?? 0) ?? "FAILED");
      return [`${scenario.name}: ${metric.label}`, ...cells, ...judge(metric, names, values)];
    });
  });
  const failures = outcomes.flatMap(({ scenario, contender, failures }) =>
    [...new Set(failures)].map((failure) => `FAILED ${scenario}, ${contender}: ${failure}`),
  );
  return [table(["median", ...names, "to best peer", "target"], rows), ...failures].join("\n");
}

/** The ratio to the best peer, and whether the target is met. */
function judge(
  { better, target, notComparable = [] }: Metric,
  names: string[],
  values: (number | undefined)[],
): string[] {
  const own = values[names.indexOf(SUBJECT)];
  if (own === undefined) return ["-", "-"];
  const sign = better === "higher" ? -1 : 1;
  const peers = names.flatMap((name, index) => {
    const value = values[index];
    return name === SUBJECT || notComparable.includes(name) || value === undefined ? [] : [{ name, value }];
  });
  const best = peers.sort((a, b) => sign * (a.value - b.value))[0];
  const ratio = best?.value ? `${(own / best.value).toFixed(2)}x ${best.name}${sign < 0 ? " (higher wins)" : ""}` : "-";
  const limit = target && ("value" in target ? target.value : best && target.ratio * best.value);
  if (limit === undefined) return [ratio, "-"];
  return [ratio, `${Number(limit.toPrecision(3))} ${sign * own <= sign * limit ? "met" : "MISSED"}`];
}

function table(header: string[], rows: string[][]): string {
  const widths = header.map((_, column) => Math.max(...[header, ...rows].map((row) => row[column]!.length)));
  const line = (row: string[]) =>
    `| ${row.map((cell, column) => (column ? cell.padStart(widths[column]!) : cell.padEnd(widths[0]!))).join(" | ")} |`;
  const rule = widths.map((width, column) => (column ? ":".padStart(width, "-") : "-".repeat(width)));
  return [header, rule, ...rows].map(line).join("\n");
}
