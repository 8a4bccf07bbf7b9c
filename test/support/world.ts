import { existsSync, mkdirSync, mkdtempSync, readFileSync, realpathSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { dirname, join, resolve } from "node:path";
import { build, EXECUTABLE } from "../../scripts/executable";
import { type ModelServer, type ModelServerOptions, type Protocol, startModelServer } from "./model-server";
import { type Launch, type Outcome, PipedProcess } from "./process";
import { TerminalProcess, type TerminalSize } from "./terminal";

/** The executable under test: the one that `BETTERCODE_BINARY` names, else a fresh build. */
export const BINARY = process.env.BETTERCODE_BINARY ?? EXECUTABLE;
if (BINARY === EXECUTABLE) await build({ onlyIfStale: true });

export const DUMMY_KEY = "sk-dummy-key-for-tests";

/** Contents by path. An object is written as JSON or YAML, as the extension says. `#!` makes a file executable. */
export type Files = Record<string, string | Uint8Array | object>;

export interface WorldOptions extends ModelServerOptions {
  /** Default: `openai`. */
  protocol?: Protocol;
  files?: Files;
  homeFiles?: Files;
  /** Make the project a git repository, with `files` as its first commit. */
  git?: boolean;
  /** Merged into the provider entry, for example `{ model: "deepseek-v4-pro" }`. */
  provider?: object;
  /** Further sections of `~/.bettercode/config.yaml`. `false` writes no such file. */
  config?: object | false | ((server: ModelServer) => object);
  /** Default: `BINARY`. */
  binary?: string;
  /** Arguments put before those of every run. */
  args?: string[];
  env?: Launch["env"];
}

export interface RunOptions {
  env?: Launch["env"];
  /** Relative to the project. */
  cwd?: string;
}

type Args = string | string[];

/** What Windows needs to start a process at all. */
const SYSTEM_VARIABLES = ["SystemRoot", "ComSpec", "PATHEXT", "ProgramFiles"];

/** A scratch home and project, a scripted model, and the compiled executable with nothing else in its environment. */
export class World implements AsyncDisposable {
  /** Holds the home, the project and `tmp`. Anything else in it is outside all three. */
  readonly root = realpathSync(mkdtempSync(join(tmpdir(), "bettercode-test-")));
  readonly home = join(this.root, "home");
  readonly project = join(this.root, "project");
  readonly env: Launch["env"];
  private readonly processes: (PipedProcess | TerminalProcess)[] = [];

  constructor(
    readonly server: ModelServer,
    private readonly options: WorldOptions,
  ) {
    const temporary = join(this.root, "tmp");
    for (const folder of [this.home, this.project, temporary]) mkdirSync(folder);
    this.env = {
      ...Object.fromEntries(["PATH", ...SYSTEM_VARIABLES].map((name) => [name, process.env[name]])),
      ...{ HOME: this.home, USERPROFILE: this.home, TMPDIR: temporary, TEMP: temporary, LANG: "C.UTF-8" },
      GIT_CONFIG_NOSYSTEM: "1",
      // Tests reach only servers that they started.
      BETTERCODE_LOCAL_PORTS: "",
      ...options.env,
    };
    const config = typeof options.config === "function" ? options.config(server) : options.config;
    const providers = [this.provider({ default: true, ...options.provider })];
    if (config !== false) this.writeHome({ ".bettercode/config.yaml": { providers, ...config } });
    this.writeHome(options.homeFiles ?? {});
    this.write(options.files ?? {});
    if (options.git) {
      this.git("init", "--quiet", "--initial-branch=main", "--template=");
      this.git("add", "--all");
      this.git("commit", "--quiet", "--allow-empty", "--message=Start");
    }
  }

  /** Every request that the model server has received. */
  get requests() {
    return this.server.requests;
  }

  /** The tool results in the latest request, oldest first. */
  get results(): string[] {
    return this.requests.at(-1)?.results ?? [];
  }

  /** A `providers` entry that points at this world's model server. */
  provider(overrides: { protocol?: Protocol; [key: string]: unknown } = {}): object {
    const protocol = overrides.protocol ?? this.options.protocol ?? "openai";
    const base_url = protocol === "anthropic" ? this.server.url : `${this.server.url}/v1`;
    const context_window = this.options.contextWindow ?? 200_000;
    return { name: "test", protocol, model: "test-model", context_window, base_url, api_key: DUMMY_KEY, ...overrides };
  }

  /** Runs the executable to its end. */
  run(args: Args, options: RunOptions & { stdin?: string | Uint8Array } = {}): Promise<Outcome> {
    return this.spawn(args, options).exited;
  }

  spawn(args: Args, options: RunOptions & { stdin?: string | Uint8Array | true } = {}): PipedProcess {
    return this.start(args, options, (launch) => new PipedProcess(launch, options.stdin));
  }

  /** Starts the executable on a terminal. */
  terminal(args: Args = [], options: RunOptions & TerminalSize = {}): TerminalProcess {
    return this.start(args, options, (launch) => new TerminalProcess(launch, options));
  }

  /** Paths here and below are relative to the project, or absolute. */
  path(path: string): string {
    return resolve(this.project, path);
  }

  read(path: string): string {
    return readFileSync(this.path(path), "utf8");
  }

  bytes(path: string): Buffer {
    return readFileSync(this.path(path));
  }

  exists(path: string): boolean {
    return existsSync(this.path(path));
  }

  write(files: Files): void {
    writeFiles(this.project, files);
  }

  writeHome(files: Files): void {
    writeFiles(this.home, files);
  }

  /** Runs git in the project and returns its output. */
  git(...args: string[]): string {
    const command = ["git", "-c", "user.name=Test", "-c", "user.email=test@example.com", ...args];
    const { success, stdout, stderr } = Bun.spawnSync(command, { cwd: this.project, env: this.env });
    if (!success) throw new Error(`git ${args.join(" ")}: ${stderr.toString()}`);
    return stdout.toString();
  }

  async [Symbol.asyncDispose](): Promise<void> {
    using _server = this.server;
    await Promise.all(this.processes.map(stop));
    rmSync(this.root, { recursive: true, force: true, maxRetries: 3 });
  }

  private start<T extends PipedProcess | TerminalProcess>(args: Args, options: RunOptions, make: (_: Launch) => T): T {
    const command = [this.options.binary ?? BINARY, ...(this.options.args ?? []), ...[args].flat()];
    const started = make({ command, cwd: this.path(options.cwd ?? "."), env: { ...this.env, ...options.env } });
    const resumes = command.some((argument) => /^(-c|-r|--continue|--resume)(=|$)/.test(argument));
    if (!resumes) void started.child.exited.then(this.server.allowNewConversation());
    this.processes.push(started);
    return started;
  }
}

/** Use with `await using`. Disposal fails the test if the model server refused a request. */
export async function startWorld(options: WorldOptions = {}): Promise<World> {
  return new World(await startModelServer(options), options);
}

function writeFiles(folder: string, files: Files): void {
  for (const [name, content] of Object.entries(files)) {
    const path = resolve(folder, name);
    mkdirSync(dirname(path), { recursive: true });
    if (content instanceof Uint8Array) writeFileSync(path, content);
    else if (typeof content === "string") writeFileSync(path, content, content.startsWith("#!") ? { mode: 0o755 } : {});
    else writeFileSync(path, (name.endsWith(".json") ? JSON : Bun.YAML).stringify(content, null, 2));
  }
}

/** Asks first, so that the process can end its own children. */
async function stop({ child }: PipedProcess | TerminalProcess): Promise<void> {
  child.kill("SIGTERM");
  const overdue = setTimeout(() => child.kill("SIGKILL"), 3000);
  await child.exited;
  clearTimeout(overdue);
  child.terminal?.close();
}
