import { Context, Effect, Layer } from "effect";
import type { ResultEntry, ToolCall } from "../../domain/entries/messages";
import type { ToolSpec } from "../../domain/entries/session";
import type { Tool, ToolSet } from "../../domain/tool";
import { Config } from "../config/config";
import { Lifecycle } from "../lifecycle/lifecycle";
import { Session } from "../session/session";
import { Catalog } from "./catalog";
import { makePipeline } from "./pipeline";

/** One agent's tools, and the one path that every call to them takes. */
export class ToolRegistry extends Context.Service<
  ToolRegistry,
  {
    /** The tools later run with the services that are present now. */
    add<R>(set: ToolSet<R>): Effect.Effect<void, never, R>;
    /** The active tools, declared or not, as far as they are known without loading. */
    names(): readonly string[];
    /** What a new session declares to its model. */
    readonly declare: Effect.Effect<readonly ToolSpec[]>;
    /** Runs one step's calls and records a result for each, also when interrupted. */
    run(calls: readonly ToolCall[]): Effect.Effect<readonly ResultEntry[]>;
  }
>()("bettercode/services/tool-registry/ToolRegistry") {
  static readonly layer = Layer.effect(
    ToolRegistry,
    Effect.gen(function* () {
      const { settings } = yield* Config;
      const session = yield* Session;
      const catalog = new Catalog(settings.tools);
      const run = yield* makePipeline(catalog);

      yield* (yield* Lifecycle).join({
        beforeRequest() {
          const note = catalog.note(session.transcript().prefix?.tools ?? []);
          return note ? session.state("catalog", note) : Effect.void;
        },
      });

      return {
        add: <R>(set: ToolSet<R>) => Effect.map(Effect.context<R>(), (services) => catalog.add(bind(set, services))),
        names: () => catalog.names(),
        declare: Effect.map(
          Effect.suspend(() => catalog.declare()),
          ([problems, specs]) => {
            for (const { message } of problems) {
              session.signal({ type: "notice", level: "warning", text: `tools.declare: ${message}` });
            }
            return specs;
          },
        ),
        run,
      };
    }),
  );
}

/** A set of tools that are loaded already. */
export function toolSet<R>(tools: readonly Tool<R>[], options?: { readonly declared: boolean }): ToolSet<R> {
  const names = tools.map(({ name }) => name);
  return { ...options, names: () => names, load: Effect.succeed(tools) };
}

function bind<R>(set: ToolSet<R>, services: Context.Context<R>): ToolSet {
  const provide = Effect.provideContext(services);
  const bindTool = ({ touches, preview, run, ...rest }: Tool<R>): Tool => ({
    ...rest,
    touches(args) {
      const accesses = touches(args);
      return Effect.isEffect(accesses) ? provide(accesses) : accesses;
    },
    preview: preview && ((args) => provide(preview(args))),
    run: (args, call) => provide(run(args, call)),
  });
  return { ...set, load: Effect.map(provide(set.load), (tools) => tools.map(bindTool)) };
}
