import { Effect } from "effect";
import type { Proof } from "../agent/evidence/prove";
import { condense } from "../domain/condense";
import type { Display } from "../domain/display";
import { lazy } from "../domain/lazy";
import type { Outcome } from "../services/launcher/shell-command";
import { Secrets } from "../services/secrets/secrets";
import { defineCommand } from "./command";

const runProof = lazy(async () => (await import("../agent/evidence/prove")).prove);

const VERDICTS: Readonly<Record<Proof["verdict"], string>> = {
  proved: "Red to green: it fails without the turn's change, and passes with it.",
  passes_without: "Not proved: it also passes without the turn's change.",
  still_fails: "Not proved: it fails with the turn's change too.",
  broken: "Green to red: it passes without the turn's change, and fails with it.",
  inconclusive: "Not proved: the command could not be run to its end.",
};
const SHOWN_LINES = 15;

export const prove = defineCommand({
  name: "prove",
  usage: "[COMMAND]",
  summary: "Check that the last turn's tests fail without its change",
  details: "Runs them on the old code and on the new, in copies of the project. It uses no tokens.",
  needsIdle: true,
  run: Effect.fnUntraced(function* (args: string) {
    const { verdict, command, tests, before, after } = yield* runProof(args);
    const secrets = yield* Secrets;
    const result = ({ exitCode }: Outcome): string =>
      exitCode === undefined ? "timed out" : exitCode === 0 ? "passed" : `failed, exit ${exitCode}`;
    const failure = [after, before].find(({ exitCode }) => exitCode !== 0);
    const why = firstFailure(secrets.hide(condense(failure?.output ?? "").text));
    const blocks: Display[] = [
      { kind: "text", tone: verdict === "proved" ? "good" : "warning", text: VERDICTS[verdict] },
      {
        kind: "fields",
        fields: [
          ["Command", command],
          ["Tests", tests.join(", ") || "none changed"],
          ["Old code", result(before)],
          ["New code", result(after)],
        ],
      },
    ];
    if (why) {
      const heading = `How it failed on the ${failure === after ? "new" : "old"} code:`;
      blocks.push({ kind: "text", tone: "dim", text: heading }, { kind: "code", text: why });
    }
    return {
      panel: { title: "Proof", blocks },
      data: { verdict, command, tests, before: before.exitCode, after: after.exitCode },
      failed: verdict !== "proved",
    };
  }),
});

/** From the first line that speaks of a failure, without stack frames. If none does, the last lines. */
function firstFailure(output: string): string {
  const lines = output.split("\n").filter((line) => line.trim() && !/^\s+at |node:internal/.test(line));
  const first = lines.findIndex((line) =>
    /\b(FAIL(ED|URES)?|fail|Failed|not ok|panicked|error|\w*Error)\b|[✖✗●]|\.go:\d+:/.test(line),
  );
  return (first < 0 ? lines.slice(-SHOWN_LINES) : lines.slice(first, first + SHOWN_LINES)).join("\n");
}
