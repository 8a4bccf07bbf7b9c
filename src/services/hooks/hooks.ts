import { existsSync } from "node:fs";
import { join } from "node:path";
import { Context, Effect, Layer } from "effect";
import { lazy } from "../../domain/lazy";
import { Trust } from "../config/trust";
import { Project } from "../project/project";
import type { HooksFile } from "./load-hooks";
import type { Runner } from "./runner";

const makeRunner = lazy(async () => (await import("./runner")).makeRunner);
const joinAgent = lazy(async () => (await import("./join")).joinAgent);

/** The run's hooks, which all agents share. `runner` is absent when no hooks file is in force. */
export class Hooks extends Context.Service<Hooks, { readonly runner?: Runner }>()("bettercode/services/hooks/Hooks") {
  static readonly layer = Layer.effect(
    Hooks,
    Effect.gen(function* () {
      const { userFolder, projectFolder } = yield* Project;
      const trusted = (yield* Trust).trusted();
      const ofUser = { path: join(userFolder, "hooks.yaml"), shown: "~/.bettercode/hooks.yaml", inProject: false };
      const ofProject = ["hooks.yaml", "hooks.local.yaml"]
        .map((name): HooksFile => ({ path: join(projectFolder, name), shown: `.bettercode/${name}`, inProject: true }))
        .filter(({ path }) => trusted && path !== ofUser.path);
      const files = [ofUser, ...ofProject].filter(({ path }) => existsSync(path));
      return files.length > 0 ? { runner: yield* makeRunner(files) } : {};
    }),
  );
}

/** Fires the hooks at the moments of one agent's life. */
export const hooks = Hooks.use(({ runner }) => (runner ? joinAgent(runner) : Effect.void));
