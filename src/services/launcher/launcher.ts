import { Context, Effect, Layer, type Scope } from "effect";
import type { Child, Finished, Run, SpawnError, Take } from "../../host/process";
import type { Confined } from "../../host/sandbox/sandbox";
import { Config } from "../config/config";
import { Events } from "../frontend/events";
import { Project } from "../project/project";

export interface Order extends Omit<Run, "cwd"> {
  /** The project root by default. */
  readonly cwd?: string;
  /** A copy of the project to run in. The project itself then cannot be written. */
  readonly copy?: string;
  /** Added to ours, from which the provider keys are gone. */
  readonly env?: Run["env"];
  /** Only for what the user typed, or approved in that form. */
  readonly unsandboxed?: boolean;
}

/** Starts whatever runs the project's code: in the sandbox, with no provider key, and with nothing to wait for a person. */
export class Launcher extends Context.Service<
  Launcher,
  {
    start(order: Order, take: Take): Effect.Effect<Confined, SpawnError, Scope.Scope>;
    run(order: Order): Effect.Effect<Finished, SpawnError>;
    /** For a server that is spoken to over its input. */
    serve(order: Pick<Run, "argv" | "cwd">): Effect.Effect<Child, SpawnError, Scope.Scope>;
    /** What is in force on this system, as labelled lines. It tries the sandbox, which takes a process. */
    readonly describe: Effect.Effect<readonly (readonly [string, string])[]>;
  }
>()("bettercode/services/launcher/Launcher") {
  static readonly layer = Layer.effect(
    Launcher,
    Effect.gen(function* () {
      const [project, config, events] = [yield* Project, yield* Config, yield* Events];
      let made: Promise<Launcher["Service"]> | undefined;
      const real = Effect.promise(
        () => (made ??= import("./make-launcher").then(({ makeLauncher }) => makeLauncher(project, config, events))),
      );
      return {
        start: (order, take) => Effect.flatMap(real, (launcher) => launcher.start(order, take)),
        run: (order) => Effect.flatMap(real, (launcher) => launcher.run(order)),
        serve: (order) => Effect.flatMap(real, (launcher) => launcher.serve(order)),
        describe: Effect.flatMap(real, (launcher) => launcher.describe),
      };
    }),
  );
}
