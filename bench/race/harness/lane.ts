import { existsSync, mkdirSync } from "node:fs";
import { join } from "node:path";
import type { Contender, Launch, Step } from "../contenders/contender";
import {
  type ModelServer,
  type RecordedRequest,
  type Reply,
  startModelServer,
} from "../../../test/support/model-server";
import { createProject, resetProject, writeFiles } from "./project";

export type RequestListener = (request: RecordedRequest) => void;

/** A request for a title or the like, which must not take a step of the script. */
const isSide = ({ tools }: RecordedRequest) => tools.length === 0;

/** One contender's scratch home and project. The home lasts from run to run, so its caches are warm. */
export class Lane {
  readonly home: string;
  readonly project: string;
  private readonly temp: string;
  /** The same on every run, so that configuration is written once and the contender may add to it. */
  private port = 0;

  constructor(
    readonly contender: Contender,
    folder: string,
  ) {
    this.home = join(folder, "home");
    this.project = join(folder, "project");
    this.temp = join(folder, "tmp");
    for (const path of [this.home, this.temp]) mkdirSync(path, { recursive: true });
    createProject(this.project);
  }

  /** Resets the project, starts a server that plays `steps`, and points the contender at it. */
  async prepare(steps: Step[], onRequest?: RequestListener): Promise<{ server: ModelServer; launch: Launch }> {
    resetProject(this.project);
    const script = steps.map((step) => this.replyFor(step));
    const server = await startModelServer({ script, port: this.port, onRequest, lenient: { isSide } });
    this.port = Number(new URL(server.url).port);
    const launch = this.contender.launch({ home: this.home, project: this.project, serverUrl: server.url });
    const missing = Object.entries(launch.files).filter(([name]) => !existsSync(join(this.home, name)));
    writeFiles(this.home, Object.fromEntries(missing));
    return { server, launch };
  }

  spawnOptions(launch: Launch) {
    const env = {
      HOME: this.home,
      TMPDIR: this.temp,
      PWD: this.project,
      PATH: "/usr/bin:/bin",
      SHELL: "/bin/bash",
      LANG: "C.UTF-8",
      TERM: "xterm-256color",
      COLORTERM: "truecolor",
      DO_NOT_TRACK: "1",
      ...launch.env,
    };
    return { cwd: this.project, env };
  }

  private replyFor(step: Step): Reply {
    return step.kind === "say" ? step : { toolCalls: [this.contender.toolCall(step, this.project)] };
  }
}

/** The requests that followed the script, after checking that it was played to its end without a 400. */
export function mainRequests({ requests }: ModelServer, steps: Step[]): RecordedRequest[] {
  const rejected = requests.find(({ kind }) => kind === "rejected");
  verify(!rejected, `broke the wire contract: ${rejected?.violation}`);
  const main = requests.filter(({ kind }) => kind === "main");
  verify(main.length === steps.length, `played ${main.length} of ${steps.length} steps`);
  return main;
}

export function verify(condition: unknown, failure: string): asserts condition {
  if (!condition) throw new Error(failure);
}
