import { Effect, Fiber } from "effect";
import type { StopReason } from "../../domain/entries/session";
import { ToolError } from "../../domain/errors";
import { mcpOrigin } from "../../domain/mcp";
import { answerText, callsOf } from "../../domain/message-text";
import type { Call } from "../../domain/tool";
import { asPartOf, asPartOfTurn } from "../checkpoint/checkpoints";
import { Delegation } from "../delegation/delegation";
import { Lifecycle } from "../lifecycle/lifecycle";
import { Permission } from "../permission/permission";
import { Project } from "../project/project";
import { isFromUser, type Posted, rootOf, Session, type SessionLog } from "../session/session";
import type { HookEventName } from "./hook-event";
import type { Runner, Source, Verdict } from "./runner";

const MAX_TEXT = 64 * 1024;
const NO_OBJECTION: Verdict = { failures: [] };

/** The names that hook files know these by. Any other reason keeps its own. */
const STOP_REASONS: Partial<Record<StopReason, string>> = {
  interrupted: "cancelled",
  max_steps: "max_iterations",
  tool_errors: "unknown_tool_limit",
  provider_error: "stream_error",
};

/** The id of each agent's latest turn. */
const turnIds = new WeakMap<SessionLog, string>();
/** Notes from the end of a session, for the first request of the next. */
const carried = new WeakMap<Runner, string[]>();

export const joinAgent = Effect.fnUntraced(function* (runner: Runner) {
  const [session, project, permission] = [yield* Session, yield* Project, yield* Permission];
  const { child } = session;
  const source: Source = {
    tell: (text) => session.post({ type: "note", kind: "hook", text }),
    delegation: child ? undefined : yield* Delegation,
  };
  const agent = child && { ...child.agent, sessionId: session.id, parentTurnId: turnIds.get(child.parent) };
  const announced = new WeakSet<Posted>();
  let task = "";
  let ending: Fiber.Fiber<Verdict> | undefined;
  const lastTurnEnded = Effect.suspend(() => (ending ? Fiber.await(ending) : Effect.void));
  yield* Effect.addFinalizer(() => lastTurnEnded);

  function fire(event: HookEventName, fields: () => object, to = source): Effect.Effect<Verdict> {
    return Effect.suspend(() => {
      if (!runner.listens(event)) return Effect.succeed(NO_OBJECTION);
      const common = {
        projectRoot: project.root,
        timestamp: new Date().toISOString(),
        session: { id: rootOf(session).id },
      };
      return runner.fire({ event, ...common, agent, ...fields() }, to);
    });
  }
  const inTurn = (event: HookEventName, fields: () => object, more?: object, to = source): Effect.Effect<Verdict> =>
    fire(
      event,
      () => ({
        turn: { id: turnIds.get(session), mode: permission.planning() ? "plan" : "act", task, ...more },
        ...fields(),
      }),
      to,
    );

  /** A condition on `path` must hold however the model spelled it. */
  function toolOf({ id, tool, args, accesses }: Call): object {
    const isFile = typeof args.path === "string" && accesses.some((access) => "path" in access);
    return {
      id,
      name: tool,
      server: mcpOrigin(tool)?.server,
      arguments: isFile ? { ...args, path: project.show(project.resolve(String(args.path))) } : args,
    };
  }

  function unannounced(): Posted | undefined {
    let found: Posted | undefined;
    session.hasPosted((message) => isFromUser(message) && !announced.has(message) && (found = message) !== undefined);
    return found;
  }

  yield* (yield* Lifecycle).join({
    sessionStart: Effect.fnUntraced(function* (reason) {
      for (const text of carried.get(runner)?.splice(0) ?? []) source.tell(text);
      if (reason === "startup") yield* fire("system_start", () => ({ system: { reason } }));
      yield* fire("session_start", () => ({ session: { id: session.id, reason } }));
    }),
    sessionEnd: Effect.fnUntraced(function* (reason) {
      yield* lastTurnEnded;
      const next: Source = { ...source, tell: (text) => carried.getOrInsert(runner, []).push(text) };
      yield* fire("session_end", () => ({ session: { id: session.id, reason } }), next);
      if (reason === "shutdown") yield* fire("system_stop", () => ({ system: { reason } }), next);
    }),
    turnStart: Effect.fnUntraced(function* ({ text }) {
      yield* lastTurnEnded;
      task = clipped(text);
      turnIds.set(session, crypto.randomUUID());
      yield* inTurn("turn_start", () => ({}));
    }),
    beforeRequest: Effect.fnUntraced(function* () {
      for (let message; (message = unannounced());) {
        announced.add(message);
        const content = clipped(message.text);
        yield* inTurn("user_message", () => ({ message: { role: "user", content } }));
      }
    }),
    afterReply: (reply) =>
      inTurn("assistant_message", () => {
        const toolCalls = callsOf(reply).map(({ id, name }) => ({ id, name }));
        return { message: { role: "assistant", content: clipped(answerText(reply)), toolCalls } };
      }),
    // Esc ends the wait for these hooks, and not the hooks, which must hear of a cancelled turn too.
    turnEnd: Effect.fnUntraced(function* ({ reason }) {
      if (!runner.listens("turn_end")) return;
      const to: Source = { ...source, around: yield* asPartOfTurn("a turn_end hook") };
      const stopReason = STOP_REASONS[reason] ?? reason;
      ending = yield* Effect.forkDetach(inTurn("turn_end", () => ({}), { stopReason }, to));
      yield* Effect.exit(Effect.interruptible(lastTurnEnded));
    }),
    beforeCall: Effect.fnUntraced(function* (call) {
      const { denial, failures } = yield* inTurn("pre_tool_use", () => ({ tool: toolOf(call) }));
      if (denial) return yield* new ToolError({ code: "HOOK_DENIED", message: denial });
      return failures.length > 0 ? { text: failures.join("\n"), ask: true } : undefined;
    }),
    afterCall(call, result) {
      const { ok, output, error, metadata = {} } = result;
      const fields = (): object => ({
        tool: { ...toolOf(call), result: { ok, output: clipped(output), error, metadata } },
      });
      const fired = runner.listens("post_tool_use") ? asPartOf(call, inTurn("post_tool_use", fields)) : Effect.void;
      return Effect.as(fired, result);
    },
  });
});

function clipped(text: string): string {
  return text.length > MAX_TEXT ? text.slice(0, MAX_TEXT).toWellFormed() : text;
}
