import { counted } from "../../domain/diagnostics";
import type { Display, Panel } from "../../domain/display";
import type { Check, ReceiptEntry } from "../../domain/entries/evidence";
import type { Draft } from "../../domain/entry";
import { oneLine } from "../../domain/plain-text";

const MAX_LISTED = 5;
const ORDER = ["dim", "good", "error", "warning"] as const;
type Tone = (typeof ORDER)[number];
const TONES: Readonly<Record<Check["outcome"], Tone>> = {
  passed: "good",
  failed: "error",
  unknown: "warning",
  unfinished: "warning",
};

function listed(items: readonly string[], separator = ", "): string {
  const more = items.length - MAX_LISTED;
  return items.slice(0, MAX_LISTED).join(separator) + (more > 0 ? ` and ${more} more` : "");
}

function byTopFolder(paths: readonly string[]): string[] {
  const groups = Map.groupBy(paths, (path) => path.slice(0, path.indexOf("/") + 1) || path);
  return [...groups].flatMap(([folder, inside]) => (inside.length > 1 ? `${folder} (${inside.length} files)` : inside));
}

/** `cost` is the turn's, already in words. */
export function receiptPanel(
  { files, ignored, checks, unchecked, testsRemoved, testsSkipped }: Draft<ReceiptEntry>,
  cost: string,
): Panel {
  const sum = (key: "added" | "removed"): number => files.reduce((total, { lines }) => total + (lines?.[key] ?? 0), 0);
  const names = files.map(({ path, change }) => (change === "modified" ? path : `${path} (${change})`));
  const lines: (readonly [Tone, string])[] = [];
  if (files.length > 0) lines.push(["dim", `Changed: ${listed(names)}`]);
  for (const [verb, group] of Map.groupBy(ignored, ({ deleted }) => (deleted ? "Deleted" : "Changed"))) {
    lines.push(["dim", `${verb}, and ignored by git: ${listed(byTopFolder(group.map(({ path }) => path)))}`]);
  }
  for (const check of checks) lines.push([check.outdated ? "warning" : TONES[check.outcome], checkLine(check)]);
  if (checks.length === 0) lines.push(["warning", "Not checked: no test, build or lint command ran."]);
  else if (unchecked.length > 0) lines.push(["warning", `Not checked since it changed: ${listed(unchecked)}`]);
  if (testsRemoved.length > 0) lines.push(["warning", `Tests removed or renamed: ${listed(testsRemoved, "; ")}`]);
  if (testsSkipped.length > 0) lines.push(["warning", `Tests skipped: ${listed(testsSkipped, "; ")}`]);
  return {
    title: `Receipt: ${counted(files.length, "file")}, +${sum("added")} -${sum("removed")}, cost ${cost}`,
    blocks: [...Map.groupBy(lines, ([tone]) => tone)]
      .sort(([a], [b]) => ORDER.indexOf(a) - ORDER.indexOf(b))
      .map(([tone, group]): Display => ({ kind: "text", tone, text: group.map(([, text]) => text).join("\n") })),
  };
}

function checkLine({ command, outcome, exitCode, runs, outdated }: Check): string {
  const label = {
    passed: "Passed",
    failed: `Failed, exit ${exitCode}`,
    unknown: "Ran, exit code hidden",
    unfinished: "Did not finish",
  };
  return `${label[outcome]}${outdated ? ", before the last change" : ""}: ${oneLine(command, 100)}${runs > 1 ? ` (last of ${runs} runs)` : ""}`;
}
