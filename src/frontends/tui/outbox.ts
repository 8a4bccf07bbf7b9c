import { Cause, Effect, Fiber } from "effect";
import type { App } from "../../app";
import { type CommandResult, isCommandLine } from "../../commands/command";
import type { UserEntry } from "../../domain/entries/messages";
import type { Draft } from "../../domain/entry";
import { messageOf, type UserError } from "../../domain/errors";
import type { Submission } from "./composer";

export interface OutboxHost {
  result(result: CommandResult): void;
  failure(message: string): void;
  /** Takes messages that did not reach the model. */
  returned(texts: readonly string[]): void;
  changed(): void;
}

/** Hands what the user sends to the app, in order. A message waits for the commands before it, and for no turn. */
export class Outbox {
  /** The command that is running. */
  running: string | undefined;
  private app: App | undefined;
  private waiting: Submission[] = [];
  /** With the agent, which takes them at its next step. */
  private sent: string[] = [];
  private worker: Fiber.Fiber<void> | undefined;

  constructor(private readonly host: OutboxHost) {}

  queued(): string[] {
    return [...this.sent, ...this.waiting.map(({ text }) => text)];
  }

  isBusy(): boolean {
    return this.running !== undefined || this.queued().length > 0 || (this.app?.status().busy ?? false);
  }

  start(app: App, first: readonly string[] = []): void {
    this.app = app;
    this.waiting.unshift(...first.map((text) => ({ text, typed: text })));
    this.work();
  }

  add(submission: Submission): void {
    this.waiting.push(submission);
    this.work();
  }

  /** The oldest message that was sent is in the conversation now. */
  delivered(): void {
    this.sent.shift();
  }

  /** Ends the running command and the turn. */
  readonly stop: Effect.Effect<void> = Effect.suspend(() => {
    const waiting = this.waiting.splice(0).map(({ text }) => text);
    return Effect.andThen(this.worker ? Fiber.interrupt(this.worker) : Effect.void, this.takeBack(waiting));
  });

  private takeBack(later: readonly string[]): Effect.Effect<void> {
    return Effect.map(this.app?.interrupt ?? Effect.succeed([]), (unsent) => {
      this.sent = [];
      this.host.returned([...unsent.map(({ text }) => text), ...later]);
      this.host.changed();
    });
  }

  private work(): void {
    const { app } = this;
    const [next] = this.waiting;
    if (!app || !next || this.worker) return;
    // The step ends before the next begins, even when it has nothing to wait for.
    this.worker = Effect.runFork(
      Effect.yieldNow.pipe(
        Effect.andThen(this.perform(app, next)),
        Effect.catchCause((cause) =>
          Effect.sync(() => void (Cause.hasInterruptsOnly(cause) || this.host.failure(messageOf(Cause.squash(cause))))),
        ),
      ),
    );
    this.worker.addObserver(() => {
      this.waiting = this.waiting.filter((one) => one !== next);
      this.worker = this.running = undefined;
      this.work();
      this.host.changed();
    });
  }

  private perform(app: App, submission: Submission): Effect.Effect<void, UserError> {
    const { text, typed } = submission;
    const taken = (): void => void (this.waiting = this.waiting.filter((one) => one !== submission));
    return Effect.gen({ self: this }, function* () {
      const isShell = /^!\s*\S/.test(text) && typed.startsWith("!");
      let result: CommandResult = {};
      if (isShell || isCommandLine(typed)) {
        taken();
        this.running = text;
        this.host.changed();
        if (isShell) yield* app.shell(text.slice(1).trim());
        else result = yield* app.command(text);
      } else result = { send: { type: "user", text, ...(yield* app.attachments(typed)) } };

      taken();
      this.host.result(result);
      if (result.send) this.send(app, result.send);
    });
  }

  private send(app: App, message: Draft<UserEntry>): void {
    this.sent.push(message.text);
    // A turn that fails leaves behind the messages that were to steer it.
    const leftOver = Effect.suspend(() =>
      app.status().busy || this.sent.length === 0 ? Effect.void : this.takeBack([]),
    );
    Effect.runFork(Effect.andThen(app.send(message), leftOver)).addObserver(() => this.host.changed());
  }
}
