import { Effect, Semaphore } from "effect";
import { displayText, spelledOut } from "../../domain/plain-text";
import type { ApprovalAnswer, Prompter } from "../../services/frontend/prompter";

/** Shows a prompt and reads one line. Nothing means that the input has ended. */
export type AskLine = (prompt: string, secret?: boolean) => Effect.Effect<string | undefined>;

/** Asks by plain lines of text. */
export function linePrompter(askLine: AskLine, write: (text: string) => void): Prompter["Service"] {
  const oneAtATime = Semaphore.makeUnsafe(1).withPermit;
  const show = (lines: readonly string[]): void => write(`\n${spelledOut(lines.join("\n"))}\n`);

  const untilUnderstood = Effect.fnUntraced(function* <A>(prompt: string, parse: (line: string) => A | undefined) {
    while (true) {
      const line = yield* askLine(prompt);
      if (line === undefined) return undefined;
      const answer = parse(line.trim());
      if (answer !== undefined) return answer;
    }
  });

  return {
    present: true,

    approve: Effect.fnUntraced(function* ({ tool, summary, reasons, preview, rules }) {
      show([`Allow ${tool}(${summary})?`, ...(preview ? [displayText(preview)] : []), ...reasons]);
      if (rules.length > 0) write(`s and p allow: ${spelledOut(rules.join(", "))}\n`);
      const choices = rules.length > 0 ? "[o]nce, this [s]ession, [p]ermanently" : "[o]nce";
      const parse = (line: string): ApprovalAnswer | undefined => parseApproval(line, rules.length > 0);
      return (
        (yield* untilUnderstood(`${choices}, [d]eny (add a message after d): `, parse)) ??
        ({ decision: "deny" } as const)
      );
    }, oneAtATime),

    choose: Effect.fnUntraced(function* ({ title, blocks = [], options, freeText }) {
      const listed = options.map(({ label, detail }, at) => `  ${at + 1}. ${label}${detail ? `  ${detail}` : ""}`);
      show([title, ...blocks.map(displayText), ...listed]);
      const parse = (line: string): string | undefined =>
        options[Number(line) - 1]?.value ?? (freeText || line === "" ? line : undefined);
      const prompt = `${freeText ? "Number or answer" : "Number"} (Enter cancels): `;
      return (yield* untilUnderstood(prompt, parse)) || undefined;
    }, oneAtATime),

    input: ({ title, secret }) =>
      oneAtATime(Effect.map(askLine(`${spelledOut(title)}: `, secret), (line) => line?.trim() || undefined)),
  };
}

function parseApproval(line: string, canRemember: boolean): ApprovalAnswer | undefined {
  const [, word = "", message] = /^(\S*)\s*(.*)$/s.exec(line) ?? [];
  const is = (...words: string[]): boolean => words.includes(word.toLowerCase());
  if (is("d", "deny", "n", "no")) return { decision: "deny", message: message || undefined };
  if (message) return undefined;
  if (is("o", "once", "y", "yes")) return { decision: "once" };
  if (canRemember && is("s", "session")) return { decision: "session" };
  return canRemember && is("p", "permanently") ? { decision: "permanent" } : undefined;
}
