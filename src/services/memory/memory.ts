import { existsSync } from "node:fs";
import { join } from "node:path";
import { Context as Services, Effect, type Fiber, Layer } from "effect";
import { lazy } from "../../domain/lazy";
import { Config } from "../config/config";
import type { Trust } from "../config/trust";
import { Context } from "../context/context";
import { type Events, notify } from "../frontend/events";
import { Lifecycle } from "../lifecycle/lifecycle";
import { Project } from "../project/project";
import type { Provider } from "../provider/provider";
import { Session } from "../session/session";
import { ToolRegistry } from "../tool-registry/tool-registry";
import { hasCause } from "./cause";

const indexNote = lazy(async () => (await import("./keeping")).indexNote);
const extract = lazy(async () => (await import("./extract")).extract);
const govern = lazy(async () => (await import("./governor")).govern);

/** What lasts from one session to the next. With nothing saved, it costs two looks at the disk. */
export class Memory extends Services.Service<
  Memory,
  {
    /** The index for the model, or nothing. It is read once in a session, since each change would be paid for in full. */
    readonly index: Effect.Effect<string>;
    /** Starts extraction and tidying in the background, as far as there is cause for them. */
    readonly review: Effect.Effect<void>;
  }
>()("bettercode/services/memory/Memory") {
  static readonly layer = Layer.effect(
    Memory,
    Effect.gen(function* () {
      const { userFolder, projectFolder } = yield* Project;
      const session = yield* Session;
      const context = yield* Context;
      const services = yield* Effect.context<Project | Session | Provider | Events | Trust>();
      const scope = yield* Effect.scope;
      const anySaved = (): boolean => [userFolder, projectFolder].some((folder) => existsSync(join(folder, "memory")));
      let reviewing: Fiber.Fiber<void> | undefined;

      const index = Effect.suspend(() => (anySaved() ? indexNote() : Effect.succeed("")));

      const review = Effect.gen(function* () {
        const { prefix, messages } = session.transcript();
        if (!prefix || (reviewing && !reviewing.pollUnsafe())) return;
        // Taken now, because the next turn may begin before the work does.
        const conversation = hasCause(session.entries()) && {
          system: prefix.system,
          tools: prefix.tools,
          messages: [...messages],
          tokens: context.size(),
        };
        const work = Effect.gen(function* () {
          if (conversation) yield* extract(conversation);
          if (anySaved()) yield* govern();
        });
        reviewing = yield* work.pipe(
          Effect.catch(({ message }) => notify("info", `Memory was not updated. ${message}`)),
          Effect.provideContext(services),
          Effect.forkIn(scope),
        );
      });
      return { index: yield* Effect.cached(Effect.provideContext(index, services)), review };
    }),
  );
}

/** The main agent's memory. A one-shot run reads and saves, and makes no request for it. */
export const remembering = Effect.fnUntraced(function* (oneShot: boolean) {
  const settings = (yield* Config).settings.memory;
  const session = yield* Session;
  const memory = yield* Memory;
  if (!settings.enabled || session.child) return;
  yield* (yield* ToolRegistry).add({
    names: () => ["memory"],
    load: Effect.promise(async () => [(await import("./memory-tool")).memoryTool]),
  });
  yield* (yield* Lifecycle).join({
    beforeRequest: () => Effect.flatMap(memory.index, (text) => (text ? session.state("memory", text) : Effect.void)),
    turnEnd: ({ reason }) => (settings.extract && !oneShot && reason === "completed" ? memory.review : Effect.void),
  });
});
