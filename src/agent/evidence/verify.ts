import { Effect } from "effect";
import { ending, lines, presentOutput, runCommand } from "../../services/launcher/shell-command";
import type { Stop } from "../../services/lifecycle/lifecycle";
import { Session } from "../../services/session/session";
import { Outputs } from "../../services/tool-registry/outputs";

/** How often in one turn a failure sends the model back to work. */
const MAX_RETURNS = 3;
export const CHECK_TIMEOUT_S = 900;

/** Runs the user's command when the model is done. `failures` is how often it has failed in this turn. */
export const verify = Effect.fnUntraced(
  function* (command: string, failures: number) {
    const session = yield* Session;
    session.signal({ type: "activity", what: "verifying" });
    const { exitCode, output } = yield* runCommand(command, CHECK_TIMEOUT_S);
    yield* session.append({ type: "verify", command, exitCode });
    if (exitCode === 0) return undefined;

    const failure = `\`${command}\` failed (${ending(exitCode)})`;
    const shown = presentOutput(yield* Outputs, output);
    if (failures >= MAX_RETURNS) {
      const lastLines = shown.split("\n").slice(-10).join("\n");
      return unverified(lines(`Not verified: ${failure}, ${failures + 1} times.`, lastLines));
    }
    session.signal({ type: "notice", level: "warning", text: `${failure}. The model is sent back to work.` });
    const text = lines(`Not done: the user's check ${failure}. Fix the cause; do not weaken the check.`, shown);
    session.post({ type: "note", kind: "verify", text });
    return "continue" as const;
  },
  Effect.catch(({ message }) => Effect.succeed(unverified(`Not verified. ${message}`))),
);

function unverified(message: string): Stop {
  return { reason: "unverified", message };
}
