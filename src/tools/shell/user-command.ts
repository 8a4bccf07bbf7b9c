import { Effect } from "effect";
import type { Display } from "../../domain/display";
import { UserError } from "../../domain/errors";
import { ending, lines, presentOutput, startCommand } from "../../services/launcher/shell-command";
import { Session } from "../../services/session/session";
import { Outputs } from "../../services/tool-registry/outputs";
import { showProgress } from "./progress";

/**
 * The user's `!command`. It is theirs, so it needs no approval and no sandbox, and only they limit its time. They see
 * the output as a panel, and the model gets it with the next request.
 */
export const userCommand = Effect.fnUntraced(
  function* (command: string) {
    const session = yield* Session;
    const outputs = yield* Outputs;
    const running = yield* startCommand(command, { unsandboxed: true });
    const progress = (tail: string): void => session.signal({ type: "shell_progress", tail });
    const report = (end: string, failed: boolean): Effect.Effect<void> =>
      Effect.sync(() => {
        const text = presentOutput(outputs, running.output.text());
        const blocks: Display[] = text ? [{ kind: "code", text }] : [];
        if (failed || !text) blocks.push({ kind: "text", text: end, tone: failed ? "error" : "dim" });
        progress("");
        session.signal({ type: "panel", panel: { title: `$ ${command}`, blocks } });
        session.post({ type: "note", kind: "shell", text: lines(`The user ran: ${command}`, text, `[${end}]`) });
      });
    const exitCode = yield* Effect.onInterrupt(
      Effect.raceFirst(running.exited, showProgress(running.output, { progress })),
      () => report("interrupted", true),
    );
    yield* report(ending(exitCode), exitCode !== 0);
  },
  Effect.scoped,
  Effect.mapError(({ message }) => new UserError({ message })),
);
