import { Effect, Schema } from "effect";
import { ToolError } from "../../domain/errors";
import { oneLine } from "../../domain/plain-text";
import { defineTool, type Tool } from "../../domain/tool";
import { Config } from "../../services/config/config";
import { Backgrounding } from "../../services/frontend/backgrounding";
import { ending, lines, presentOutput } from "../../services/launcher/shell-command";
import { Session } from "../../services/session/session";
import { Outputs } from "../../services/tool-registry/outputs";
import { type Job, type Jobs, stop } from "./jobs";
import { showProgress } from "./progress";
import { sandboxHint } from "./sandbox-hint";
import { timeoutMs, TimeoutSeconds } from "./timeout";

/** A wait that runs out is an answer, so it must end before the pipeline's limit does. */
const MARGIN_MS = 5000;

export function jobTool(jobs: Jobs): Tool<Backgrounding | Config | Outputs | Session> {
  const list = (): string =>
    [...jobs.byId.values()].map((job) => `${job.id} (${stateOf(job)}): ${oneLine(job.command, 80)}`).join("\n") ||
    "No jobs.";

  return defineTool({
    name: "job",
    description:
      "Read a background job's new output, wait for its end (up to timeout_s), or stop it. No id: list jobs.",
    parameters: Schema.Struct({
      id: Schema.optionalKey(Schema.Finite),
      action: Schema.optionalKey(Schema.Literals(["read", "wait", "stop"])),
      timeout_s: TimeoutSeconds,
    }),
    timeoutMs: (args) => timeoutMs(args) + MARGIN_MS,
    touches: () => [],
    run: Effect.fnUntraced(function* (args, call) {
      if (args.id === undefined) return { output: list() };
      const job = jobs.byId.get(args.id);
      if (!job) {
        const message = `No job ${args.id}. Jobs end when BetterCode exits.`;
        return yield* new ToolError({ code: "INVALID_ARGUMENTS", message, output: list() });
      }
      const { command, running, withhold } = job;
      if (args.action === "stop") yield* stop(job);
      if (args.action === "wait") {
        const { requested } = yield* Backgrounding;
        yield* Effect.raceAllFirst([
          job.ended,
          requested,
          Effect.sleep(timeoutMs(args)),
          showProgress(running.output, call),
        ]);
      }

      (yield* Session).takePosted((message) => message === job.news);
      const text = presentOutput(yield* Outputs, withhold(running.output.drain()));
      const exitCode = typeof job.state === "number" ? job.state : undefined;
      const { network } = (yield* Config).settings.sandbox;
      return {
        output: lines(text, `[${stateOf(job)}]`, running.sandboxed() && sandboxHint(text, exitCode, network)),
        failed: !!exitCode,
        metadata: {
          command,
          job: job.id,
          waiting: job.state === "running",
          ...(exitCode !== undefined && { exitCode }),
        },
      };
    }),
  });
}

function stateOf({ state }: Job): string {
  return typeof state === "number" ? ending(state) : state;
}
