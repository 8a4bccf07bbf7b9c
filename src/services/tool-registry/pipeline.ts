import { Cause, Effect, Exit, Fiber } from "effect";
import { type Access, conflicts } from "../../domain/access";
import type { ResultEntry, ToolCall } from "../../domain/entries/messages";
import type { Draft } from "../../domain/entry";
import { messageOf, ToolError } from "../../domain/errors";
import type { Call, CallHandle, Tool, ToolOutput } from "../../domain/tool";
import { Lifecycle } from "../lifecycle/lifecycle";
import { Permission } from "../permission/permission";
import { realAccess } from "../permission/real-access";
import { Project } from "../project/project";
import { Secrets } from "../secrets/secrets";
import { Session } from "../session/session";
import { type Catalog, CATALOG_TOOL } from "./catalog";
import { decodeArguments, type Request, requestOf, summarize, unabridged } from "./decode";
import { Outputs } from "./outputs";

const DEFAULT_TIMEOUT_MS = 30_000;
const MAX_AT_ONCE = 16;

interface Running {
  readonly accesses: readonly Access[];
  readonly fiber: Fiber.Fiber<ResultEntry>;
}

/** The one path of every call: decode, wait for conflicting calls, hooks, permission, run, bound, record. */
export const makePipeline = Effect.fnUntraced(function* (catalog: Catalog) {
  const session = yield* Session;
  const project = yield* Project;
  const permission = yield* Permission;
  const lifecycle = yield* Lifecycle;
  const outputs = yield* Outputs;
  const secrets = yield* Secrets;

  const record = (result: Draft<ResultEntry>): Effect.Effect<ResultEntry> =>
    session.append({
      ...result,
      output: outputs.bound(result.output),
      error: result.error && { ...result.error, message: outputs.bound(result.error.message) },
    });

  const accessesOf = Effect.fnUntraced(function* (tool: Tool, args: unknown) {
    const touched = tool.touches(args);
    const accesses = Effect.isEffect(touched) ? yield* touched : touched;
    return accesses.map((access) => realAccess(project, access));
  });

  const admit = Effect.fnUntraced(function* (request: Request, followedBy: string[], running: readonly Running[]) {
    if (request.problem) return yield* new ToolError(request.problem);
    const tool = yield* catalog.find(request.tool);
    const declared = session.transcript().prefix?.tools.some(({ name }) => name === tool.name);
    const args = yield* decodeArguments(tool, request.args, !declared);

    let accesses = yield* accessesOf(tool, args);
    // What a path leads to may change while we wait, so it is looked up again.
    for (let blocker; (blocker = findBlocker(running, accesses)); accesses = yield* accessesOf(tool, args)) {
      yield* Fiber.await(blocker.fiber);
    }

    // Only the tool sees the secrets. Hooks, rules and the log keep the placeholders.
    const restored = yield* secrets.restore(args, accesses);
    const preview = Effect.suspend(() => tool.preview?.(restored) ?? Effect.succeed(unabridged(args)));
    const call: Call = {
      id: request.id,
      tool: tool.name,
      args,
      summary: summarize(args),
      accesses,
      preview,
      followedBy,
    };
    if (tool.name !== CATALOG_TOOL) yield* permission.screen(call);
    const concerns = yield* Effect.forEach(lifecycle.at("beforeCall"), (handler) => handler(call));
    yield* permission.authorize(
      call,
      concerns.filter((concern) => concern !== undefined),
    );
    return { tool, call, restored };
  });

  const execute = Effect.fnUntraced(function* ({ tool, call, restored }: Effect.Success<ReturnType<typeof admit>>) {
    let outputSoFar = (): string => "";
    const stopped = (code: string, message: string): ToolError =>
      new ToolError({ code, message, output: outputSoFar() });
    const handle: CallHandle = {
      id: call.id,
      accesses: call.accesses,
      progress: (tail) => session.signal({ type: "tool_progress", callId: call.id, tail: secrets.hide(tail) }),
      onStop: (source) => void (outputSoFar = source),
    };
    const duration = tool.timeoutMs?.(call.args) ?? DEFAULT_TIMEOUT_MS;
    const timed = Effect.timeoutOrElse(
      Effect.suspend(() => tool.run(restored, handle)),
      { duration, orElse: () => Effect.fail(stopped("TIMEOUT", `Stopped after ${duration / 1000} s.`)) },
    );
    const bracketed = lifecycle.at("aroundCall").reduceRight((run, handler) => handler(call, run), timed);

    session.signal({ type: "tool_start", callId: call.id, tool: call.tool, summary: call.summary });
    let result: Draft<ResultEntry> | undefined;
    const finish = Effect.gen(function* () {
      result = resultOf(call, yield* Effect.exit(bracketed));
      for (const handler of lifecycle.at("afterCall")) result = yield* handler(call, result);
      return result;
    });
    // A call that has run keeps its result, also when the interruption comes during `afterCall`.
    const cancelled = (): Draft<ResultEntry> =>
      resultOf(call, Exit.fail(stopped("CANCELLED", "Interrupted by the user.")));
    return yield* record(yield* Effect.onInterrupt(Effect.interruptible(finish), () => record(result ?? cancelled())));
  });

  return (calls: readonly ToolCall[]): Effect.Effect<readonly ResultEntry[]> => {
    const known = catalog.names();
    const requests = calls.map((call) => requestOf(call, known));
    const running: Running[] = [];

    const runAll = Effect.gen(function* () {
      for (const [index, request] of requests.entries()) {
        const followedBy = requests.slice(index + 1).map(({ tool }) => tool);
        const admitted = yield* Effect.exit(admit(request, followedBy, running));
        const work = Exit.isSuccess(admitted)
          ? execute(admitted.value)
          : record(resultOf(named(request), Exit.failCause(admitted.cause)));
        const accesses = Exit.isSuccess(admitted) ? admitted.value.call.accesses : [];
        // From its start to its result only the tool's own work can be interrupted, so each call is recorded once.
        const started = Effect.forkChild(work, { startImmediately: true, uninterruptible: true });
        yield* Effect.uninterruptible(Effect.map(started, (fiber) => running.push({ accesses, fiber })));
      }
      return yield* Effect.forEach(running, ({ fiber }) => Fiber.join(fiber));
    });

    const cancelRest = Effect.gen(function* () {
      yield* Fiber.interruptAll(running.map(({ fiber }) => fiber));
      const notRun = Exit.fail(new ToolError({ code: "CANCELLED", message: "Not run: the user interrupted." }));
      for (const request of requests.slice(running.length)) yield* record(resultOf(named(request), notRun));
    });
    return Effect.onError(runAll, () => cancelRest);
  };
});

function findBlocker(running: readonly Running[], accesses: readonly Access[]): Running | undefined {
  const live = running.filter(({ fiber }) => fiber.pollUnsafe() === undefined);
  return live.length >= MAX_AT_ONCE ? live[0] : live.find((other) => mustFollow(accesses, other.accesses));
}

/** Calls that touch nothing outside work on the agent's own state, such as its team or its memory. */
function mustFollow(accesses: readonly Access[], earlier: readonly Access[]): boolean {
  return accesses.length + earlier.length === 0 || conflicts(earlier, accesses);
}

type Named = Pick<Call, "id" | "tool" | "summary">;

function named({ id, tool, args }: Request): Named {
  return { id, tool, summary: summarize(args) };
}

function resultOf({ id, tool, summary }: Named, exit: Exit.Exit<ToolOutput, ToolError>): Draft<ResultEntry> {
  const base = { type: "tool_result", callId: id, tool, summary } as const;
  if (Exit.isSuccess(exit)) {
    const { output, failed, metadata, images, display } = exit.value;
    return { ...base, ok: !failed, output, metadata, images, display };
  }
  const error = Cause.squash(exit.cause);
  if (!(error instanceof ToolError)) {
    return { ...base, ok: false, output: "", error: { code: "INTERNAL_ERROR", message: messageOf(error) } };
  }
  return { ...base, ok: false, output: error.output ?? "", error: { code: error.code, message: error.message } };
}
