import { Cause, Effect, Exit, Fiber, type Scope } from "effect";
import { type App, type Frontend, runSubcommand, startApp } from "../../app";
import { type CommandResult, isCommandLine } from "../../commands/command";
import type { UserEntry } from "../../domain/entries/messages";
import type { Draft } from "../../domain/entry";
import { messageOf, UserError } from "../../domain/errors";
import type { AgentEvent, RunResult } from "../../domain/event";
import type { Flags } from "../../domain/flags";
import { finalAnswer, lackedApproval } from "../../domain/outcome";
import { inert, panelText } from "../../domain/plain-text";
import { isTerminal, print, STDERR, STDOUT } from "../../host/stdio";
import { Prompter } from "../../services/frontend/prompter";
import { type AskLine, linePrompter } from "./line-prompter";
import { pipedInput } from "./piped-input";
import { textOutput } from "./text-output";

/** What a run ends with. `text` is for stdout in text mode. */
type Ending = Omit<RunResult, "type"> & { readonly text?: string };

const printJson = (value: AgentEvent | RunResult): void => print(STDOUT, `${JSON.stringify(value)}\n`);

const askLine: AskLine = (prompt, secret) =>
  Effect.flatMap(
    Effect.promise(() => import("./terminal-line")),
    ({ askOnTerminal }) => askOnTerminal(prompt, secret),
  );

/** Runs one task, slash command or subcommand, and returns the exit status. */
export async function runOneShot(flags: Flags, words: readonly string[], subcommand?: string): Promise<number> {
  const json = flags.output === "json";
  const live = !json && isTerminal(STDOUT);
  const show = json ? printJson : textOutput(live);
  const refused = new Set<string>();
  let receipt: RunResult["receipt"];
  const frontend: Frontend = {
    flags,
    kind: "one-shot",
    prompter: isTerminal(STDERR) ? linePrompter(askLine, (text) => print(STDERR, text)) : Prompter.nobody,
    events: {
      emit(event) {
        if (!event.from && "seq" in event && lackedApproval(event)) refused.add(event.error?.message ?? "");
        if (event.type === "receipt") receipt = event;
        show(event);
      },
    },
  };

  let app: App | undefined;
  const runTask = Effect.fnUntraced(function* (started: App, task: Draft<UserEntry>): Effect.fn.Return<Ending> {
    const { reason, message } = yield* started.send(task);
    const answer = finalAnswer(started.entries());
    const problems = [...(message ? [message] : []), ...[...refused].map((why) => `A call was refused. ${why}`)];
    const exitCode = reason === "completed" && problems.length === 0 ? 0 : 1;
    return { exitCode, reason, answer, error: problems.join("\n") || undefined, text: live ? undefined : answer };
  });

  const main = Effect.gen(function* (): Effect.gen.Return<Ending, UserError, Scope.Scope> {
    if (subcommand) return endingOf(yield* runSubcommand(frontend, subcommand, words));
    if (flags.resume === "") {
      return yield* new UserError({ message: "--resume needs an id here. `bettercode /session` lists them." });
    }
    const line = words.filter((word) => word !== "-").join(" ");
    if (isCommandLine(line)) {
      app = yield* startApp(frontend);
      const result = yield* app.command(line);
      return result.send ? yield* runTask(app, result.send) : endingOf(result);
    }
    const piped = yield* pipedInput(words.includes("-"));
    const text = line.trim() ? line : piped;
    if (!text.trim())
      return yield* new UserError({ message: 'There is no task. Try: bettercode "fix the failing test"' });
    app = yield* startApp(frontend);
    // Piped text is material for the task, and not the user's own words.
    const { attached, images } = yield* app.attachments(line);
    const material = [text === line ? piped : "", attached ?? ""].filter((part) => part.trim()).join("\n\n");
    return yield* runTask(app, { type: "user", text, attached: material || undefined, images });
  });

  // Before the work, which may get far without pausing. A second signal finds no handler, and ends a clean-up that hangs.
  for (const signal of ["SIGINT", "SIGTERM", "SIGHUP"]) process.once(signal, () => fiber.interruptUnsafe());
  const fiber = Effect.runFork(Effect.scoped(main));
  const exit = await Effect.runPromise(Fiber.await(fiber));
  const { text, ...ending } = Exit.isSuccess(exit) ? exit.value : failureOf(exit.cause);

  if (json) {
    const status = app?.status();
    const cost = status?.bill.unpriced === 0 ? status.bill.cost : null;
    printJson({ type: "result", ...ending, receipt, session: status?.session, usage: status?.bill.usage, cost });
  } else {
    if (text) print(STDOUT, `${inert(text)}\n`);
    if (ending.error) print(STDERR, `${inert(ending.error)}\n`);
  }
  return ending.exitCode;
}

function endingOf({ panel, data, failed, action }: CommandResult): Ending {
  const text = action?.kind === "copy" ? action.text : panel && panelText(panel);
  return { exitCode: failed ? 1 : 0, panel, data, text };
}

function failureOf(cause: Cause.Cause<UserError>): Ending {
  if (Cause.hasInterruptsOnly(cause)) return { exitCode: 130, reason: "interrupted", error: "Interrupted." };
  const error = Cause.squash(cause);
  return { exitCode: error instanceof UserError ? 2 : 1, error: messageOf(error) };
}
