import type { Message, ResultEntry } from "../../domain/entries/messages";
import { answerText } from "../../domain/message-text";
import { oneLine } from "../../domain/plain-text";
import { estimateTokens } from "../../domain/tokens";
import type { Entry } from "../../domain/entry";
import type { Budget } from "./budget";
import { isAnswerFromUser } from "./plan";

/** The share of the digest that holds what was said, word for word. */
const REMARKS_SHARE = 0.5;
const MOST_SUMMARY = 2000;

export const summaryTokens = ({ digest }: Budget): number => Math.min(MOST_SUMMARY, Math.floor(digest / 2));

/** What the model said, and what the user answered when asked. No code can shorten these without loss. */
function remarksIn(entries: readonly Entry[]): string[] {
  return entries.flatMap((entry) => {
    if (entry.type === "tool_result" && isAnswerFromUser(entry)) return [`The user answered: ${entry.output}`];
    const text = entry.type === "assistant" ? answerText(entry).trim() : "";
    return text ? [text] : [];
  });
}

/** Whether a digest can keep all that was said. When it cannot, a summary is called for. */
export function remarksFit(entries: readonly (Entry | Message)[], { digest }: Budget): boolean {
  const remarks = remarksIn(entries);
  return newest(remarks, digest * REMARKS_SHARE).length === remarks.length;
}

/** The facts of the old entries, within the budget. `unsummarised` are those of them that no summary covers. */
export function digestOf(old: readonly Entry[], unsummarised: readonly Entry[], { digest }: Budget): string {
  const results = old.filter((entry) => entry.type === "tool_result");
  const { failing, resolved } = outcomes(results);
  const section = (title: string, lines: readonly string[], share: number): string => {
    const shown = newest(lines, digest * share);
    // The latest line matters most, so it is shortened and not dropped.
    if (shown.length === 0 && lines.length > 0)
      shown.push(oneLine(lines.at(-1)!, Math.max(20, Math.floor(digest * share))));
    const more = lines.length > shown.length ? ` (the last ${shown.length} of ${lines.length})` : "";
    return lines.length === 0 ? "" : [`${title}${more}:`, ...shown.map((line) => `- ${line}`)].join("\n");
  };
  return [
    section("Tasks", tasks(old), 0.1),
    section("Changed files", changedFiles(results), 0.12),
    section("Failed when last run", failing, 0.12),
    section("Failed, then passed", resolved, 0.06),
    section("Open to-dos", openTodos(results), 0.1),
    section("What was said", remarksIn(unsummarised), REMARKS_SHARE),
  ]
    .filter(Boolean)
    .join("\n");
}

/** The last lines that fit. */
function newest(lines: readonly string[], tokens: number): string[] {
  let first = lines.length;
  while (first > 0 && (tokens -= estimateTokens(lines[first - 1]!) + 1) >= 0) first--;
  return lines.slice(first);
}

function tasks(entries: readonly Entry[]): string[] {
  const lines: string[] = [];
  let task: string | undefined;
  for (const entry of entries) {
    if (entry.type === "user") task ??= oneLine(entry.text, 80);
    if (entry.type !== "turn_end" || task === undefined) continue;
    lines.push(`${task} (${entry.reason === "completed" ? "answered" : `stopped: ${entry.reason}`})`);
    task = undefined;
  }
  return task === undefined ? lines : [...lines, `${task} (latest)`];
}

function changedFiles(results: readonly ResultEntry[]): string[] {
  const files = new Map<string, { added: number; removed: number }>();
  for (const { display, ok } of results) {
    if (!ok || display?.kind !== "diff") continue;
    const { added = 0, removed = 0 } = files.get(display.path) ?? {};
    files.delete(display.path);
    files.set(display.path, { added: added + display.added, removed: removed + display.removed });
  }
  return [...files].map(([path, { added, removed }]) => `${path} (+${added} -${removed})`);
}

/** A tool's own error, such as a missed edit, was the model's slip and says nothing of the project. */
function outcomes(results: readonly ResultEntry[]): { failing: string[]; resolved: string[] } {
  const failed = new Map<string, { readonly result: ResultEntry; passed: boolean }>();
  for (const result of results) {
    const call = `${result.tool} ${result.summary}`;
    const known = failed.get(call);
    if (result.ok && known) known.passed = true;
    if (result.ok || result.error) continue;
    failed.delete(call);
    failed.set(call, { result, passed: false });
  }
  const lines = (passed: boolean): string[] =>
    [...failed].flatMap(([call, it]) =>
      it.passed === passed ? [`${oneLine(call, 100)}: ${firstError(it.result)}`] : [],
    );
  return { failing: lines(false), resolved: lines(true) };
}

function firstError({ output }: ResultEntry): string {
  const lines = output.trim().split("\n");
  return oneLine(lines.find((line) => /error|fail|panic|错误|失败/i.test(line)) ?? lines.at(-1) ?? "", 160);
}

function openTodos(results: readonly ResultEntry[]): string[] {
  const list = results.findLast(({ display }) => display?.kind === "todo")?.display;
  return list?.kind === "todo" ? list.items.filter(({ state }) => state !== "done").map(({ text }) => text) : [];
}
