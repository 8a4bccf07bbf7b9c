import type { AgentContext, ContentBlock, SessionModeState, SessionUpdate, StopReason } from "@agentclientprotocol/sdk";
import { Effect, Fiber } from "effect";
import { type Frontend, startApp } from "../../app";
import { isCommandLine } from "../../commands/command";
import type { UserEntry } from "../../domain/entries/messages";
import type { TurnEndEntry } from "../../domain/entries/session";
import type { Draft } from "../../domain/entry";
import { UserError } from "../../domain/errors";
import { PERMISSION_MODES } from "../../domain/flags";
import { editorPrompter } from "./editor-prompter";
import { messageFrom } from "./message";
import { aside, liveUpdates, panelUpdate, replayUpdates } from "./updates";

const MODES = [
  { id: "default", name: "Ask", description: "Asks before writes and commands" },
  { id: "allow", name: "Allow", description: "Writes and commands in the project run" },
  { id: "strict", name: "Strict", description: "Refuses what no rule allows" },
  { id: "plan", name: "Plan", description: "Reads and plans, and changes nothing" },
];

/** Any other ending is an error of the request. */
const STOP_REASONS: Partial<Record<TurnEndEntry["reason"], StopReason>> = {
  completed: "end_turn",
  unverified: "end_turn",
  interrupted: "cancelled",
  max_steps: "max_turn_requests",
  max_cost: "max_turn_requests",
  tool_errors: "max_turn_requests",
  repeated_calls: "max_turn_requests",
  output_limit: "max_tokens",
  refused: "refusal",
};

export type EditorSession = Effect.Success<ReturnType<typeof openEditorSession>>;

/** One conversation in the editor. Each has an app of its own, since each may be in another project. */
export const openEditorSession = Effect.fnUntraced(function* (
  client: AgentContext,
  start: Omit<Frontend, "kind" | "events" | "prompter">,
) {
  let sessionId = "";
  let resolve = (path: string): string => path;
  /** What is said before the editor knows the session. */
  let early: SessionUpdate[] | undefined = [];
  let running: Fiber.Fiber<unknown, unknown> | undefined;

  const tell = (...updates: SessionUpdate[]): void => {
    if (early) return void early.push(...updates);
    // A write fails only when the editor is gone, and then the run is ending.
    for (const update of updates) client.notify("session/update", { sessionId, update }).catch(() => {});
  };
  const app = yield* startApp({
    ...start,
    kind: "dialogue",
    events: { emit: (event) => tell(...liveUpdates(event, resolve)) },
    prompter: editorPrompter({
      attached: () => !early,
      resolve: (path) => resolve(path),
      ask: (toolCall, options) =>
        Effect.promise(() =>
          client.request("session/request_permission", { sessionId, toolCall, options }).then(
            ({ outcome }) => (outcome.outcome === "selected" ? outcome.optionId : undefined),
            () => undefined,
          ),
        ),
    }),
  });
  sessionId = start.flags.resume ?? app.status().session;
  resolve = (path) => app.project.resolve(path);
  if (start.flags.resume) early.unshift(...app.entries().flatMap((entry) => replayUpdates(entry, resolve)));

  const modes = (): SessionModeState => {
    const { planning, mode } = app.status();
    return { currentModeId: planning ? "plan" : mode, availableModes: MODES };
  };

  const attach = Effect.gen(function* () {
    if (!early) return;
    const waiting = early;
    early = undefined;
    tell(...waiting);
    const availableCommands = (yield* app.commands).map(({ name, summary, usage }) => ({
      name,
      description: summary,
      input: usage ? { hint: usage } : undefined,
    }));
    tell({ sessionUpdate: "available_commands_update", availableCommands });
  });

  const runCommand = Effect.fnUntraced(function* (line: string) {
    const before = modes().currentModeId;
    const { panel, send, action } = yield* app.command(line);
    if (action?.kind === "copy") tell(panelUpdate({ title: "", blocks: [{ kind: "code", text: action.text }] }));
    else if (action) tell(aside("That command works only in the terminal."));
    else if (panel) tell(panelUpdate(panel));
    const { currentModeId } = modes();
    if (currentModeId !== before) tell({ sessionUpdate: "current_mode_update", currentModeId });
    return send;
  });

  const prompt = Effect.fnUntraced(function* (blocks: readonly ContentBlock[]) {
    yield* attach;
    let message: Draft<UserEntry> | undefined = yield* messageFrom(blocks, app);
    if (!message.text && !message.images) return yield* new UserError({ message: "The prompt is empty." });
    if (isCommandLine(message.text)) {
      const command = yield* Effect.forkChild(runCommand(message.text));
      running = command;
      message = yield* Effect.catchTag(Fiber.join(command), "UserError", (error) =>
        Effect.sync(() => void tell(aside(error.message))),
      );
    }
    if (!message) return "end_turn";
    const end = yield* app.send(message);
    const { contextTokens: used, contextWindow: size, bill } = app.status();
    tell({
      sessionUpdate: "usage_update",
      used,
      size,
      cost: bill.unpriced === 0 ? { amount: bill.cost, currency: "USD" } : undefined,
    });
    const reason = STOP_REASONS[end.reason];
    if (!reason) return yield* new UserError({ message: end.message ?? end.reason });
    if (end.message && reason !== "cancelled") tell(aside(end.message));
    return reason;
  });

  const setMode = Effect.fnUntraced(function* (id: string) {
    const mode = PERMISSION_MODES.find((it) => it === id);
    if (!mode && id !== "plan") return yield* new UserError({ message: `There is no mode ${id}.` });
    if (app.status().planning !== (id === "plan")) yield* app.command(mode ? "/plan off" : "/plan on");
    if (mode) app.setMode(mode);
  });

  const cancel = Effect.suspend(() => Effect.andThen(running ? Fiber.interrupt(running) : Effect.void, app.interrupt));
  return { sessionId, modes, attach, prompt, setMode, cancel };
});
