import { createInterface } from "node:readline";
import { Effect } from "effect";
import { version } from "../../../package.json";
import type { App } from "../../app";
import type { CommandResult } from "../../commands/command";
import { asMarkdown } from "../../commands/conversation";
import type { AgentEvent } from "../../domain/event";
import { displayText, inert, panelText } from "../../domain/plain-text";
import { print, STDOUT } from "../../host/stdio";
import { type AskLine, linePrompter } from "../headless/line-prompter";
import { textOutput } from "../headless/text-output";
import type { Dialogue, Finish } from "./dialogue";
import { Outbox } from "./outbox";

const say = (text: string): void => print(STDOUT, `${inert(text)}\n`);

/** Plain lines in and out, with no escape sequence and nothing drawn twice: for `TERM=dumb` and screen readers. */
export class LineDialogue implements Dialogue {
  private app: App | undefined;
  private answer: ((line: string | undefined) => void) | undefined;
  private isPrompting = false;
  private hasEnded = false;
  private readonly show = textOutput(true);

  private readonly outbox: Outbox = new Outbox({
    result: (result) => this.carryOut(result),
    failure: (message) => say(`error: ${message}`),
    returned: (texts) => texts.forEach((text) => say(`Not sent: ${text}`)),
    changed: () => queueMicrotask(() => this.prompt()),
  });

  private readonly askLine: AskLine = (prompt, secret) =>
    Effect.callback<string | undefined>((resume) => {
      if (this.hasEnded) return resume(Effect.undefined);
      const done = (): void => {
        this.answer = undefined;
        if (secret) process.stdin.setRawMode(false);
        if (secret) say("");
      };
      // Only raw mode turns the echo off.
      if (secret) process.stdin.setRawMode(true);
      print(STDOUT, prompt);
      this.answer = (line) => {
        done();
        resume(Effect.succeed(line));
      };
      return Effect.sync(done);
    });

  readonly prompter = linePrompter(this.askLine, (text) => print(STDOUT, text));

  constructor(private readonly finish: Finish) {}

  async open(): Promise<void> {
    say(`BetterCode ${version}. /help lists the commands, and /exit leaves.`);
    process.stdin.on("data", (chunk: Buffer) => chunk.includes(0x03) && this.interrupted());
    createInterface({ input: process.stdin, terminal: false })
      .on("line", (text) => {
        this.isPrompting = false;
        if (this.answer) this.answer(text);
        else if (text.trim()) this.outbox.add({ text, typed: text });
        else this.prompt();
      })
      .on("close", () => {
        this.hasEnded = true;
        this.answer?.(undefined);
        this.prompt();
      });
  }

  begin(app: App, commands: readonly string[]): void {
    this.app = app;
    this.replay(app);
    this.outbox.start(app, commands);
    queueMicrotask(() => this.prompt());
  }

  interrupted(): void {
    say("");
    if (this.outbox.isBusy()) Effect.runFork(this.outbox.stop);
    else this.finish();
  }

  readonly stop = Effect.suspend(() => {
    this.app = undefined;
    return this.outbox.stop;
  });

  async close(): Promise<void> {}

  emit(event: AgentEvent): void {
    this.show(event);
    if (event.from) return;
    if (event.type === "user") this.outbox.delivered();
    if (event.type === "tool_result" && event.display) say(displayText(event.display));
    if (event.type === "turn_end" && event.reason !== "completed") say(event.message ?? "Interrupted.");
    if (event.type === "conversation" && this.app) {
      say(`Session ${event.id}`);
      this.replay(this.app);
    }
  }

  private replay(app: App): void {
    const text = app.entries().map(asMarkdown).join("").trim();
    if (text) say(text);
  }

  private prompt(): void {
    if (!this.app || this.outbox.isBusy()) return;
    if (this.hasEnded) return this.finish();
    if (!this.isPrompting) print(STDOUT, "\n> ");
    this.isPrompting = true;
  }

  private carryOut({ panel, action }: CommandResult): void {
    if (panel) say(panelText(panel));
    if (action?.kind === "copy") say(action.text);
    if (action?.kind === "statusline") say("There is no status line here. /status has the same facts.");
    if (action?.kind === "exit") this.finish();
  }
}
