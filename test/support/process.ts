import { Changes, type Expected } from "./changes";

export interface Launch {
  command: string[];
  cwd: string;
  env: Record<string, string | undefined>;
}

export interface Outcome {
  stdout: string;
  stderr: string;
  /** 128 + N if signal N ended it. */
  exitCode: number;
  /** Each line of stdout, parsed. For `--output json`. */
  readonly events: any[];
  /** The last event. */
  readonly result: any;
}

/** A running process with piped output. */
export class PipedProcess {
  stdout = "";
  stderr = "";
  readonly exited: Promise<Outcome>;
  readonly child: Bun.Subprocess<"pipe" | "ignore", "pipe", "pipe">;
  private readonly changes = new Changes();

  /** `stdin` is text to pipe in, or `true` to leave the pipe open for `write`. */
  constructor({ command, cwd, env }: Launch, stdin?: string | Uint8Array | true) {
    // In a session of its own, the process cannot ask for approvals on the terminal that runs the tests.
    const detached = process.platform !== "win32";
    const input = stdin === undefined ? "ignore" : "pipe";
    this.child = Bun.spawn(command, { cwd, env, detached, stdin: input, stdout: "pipe", stderr: "pipe" });
    if (stdin !== undefined && stdin !== true) {
      this.write(stdin);
      this.endInput();
    }
    this.exited = this.finish();
  }

  write(data: string | Uint8Array): void {
    void this.child.stdin!.write(data);
  }

  endInput(): void {
    // A process may exit without reading its input.
    void Promise.resolve(this.child.stdin!.end()).catch(() => {});
  }

  kill(signal: NodeJS.Signals = "SIGTERM"): void {
    this.child.kill(signal);
  }

  /** Resolves once stdout and stderr together match. */
  waitFor(expected: Expected): Promise<void> {
    return this.changes.until(expected, () => this.stdout + this.stderr);
  }

  private async collect(name: "stdout" | "stderr"): Promise<void> {
    for await (const text of this.child[name].pipeThrough(new TextDecoderStream())) {
      this[name] += text;
      this.changes.notify();
    }
  }

  private async finish(): Promise<Outcome> {
    const [exitCode] = await Promise.all([this.child.exited, this.collect("stdout"), this.collect("stderr")]);
    this.changes.end();
    const { stdout, stderr } = this;
    const events = () => stdout.split("\n").flatMap((line) => (line ? [JSON.parse(line)] : []));
    // Not enumerable, so that printing an outcome does not parse text output as JSON.
    const parsed = { events: { get: events }, result: { get: () => events().at(-1) } };
    return Object.defineProperties({ stdout, stderr, exitCode }, parsed) as Outcome;
  }
}
