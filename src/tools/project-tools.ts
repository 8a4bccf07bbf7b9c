import { Effect } from "effect";
import type { Tool } from "../domain/tool";
import { Config } from "../services/config/config";
import { Lifecycle } from "../services/lifecycle/lifecycle";
import { describeProject, detectProject } from "../services/project/detect";
import { Project } from "../services/project/project";
import { Session } from "../services/session/session";
import { ToolRegistry } from "../services/tool-registry/tool-registry";

/** Tells the model what kind of project this is, and adds the typed tools that suit it. */
export const projectTools = Effect.gen(function* () {
  const { settings } = yield* Config;
  const project = yield* Project;
  const session = yield* Session;
  const registry = yield* ToolRegistry;
  const parts = detectProject(project, settings.project.lang);

  const note = describeProject(parts, project);
  if (note) yield* (yield* Lifecycle).join({ beforeRequest: () => session.state("project", note) });

  /** `main` are those that stand in for the shell when there is none. */
  const add = Effect.fnUntraced(function* <R>(
    names: { readonly main: readonly string[]; readonly rare?: readonly string[] },
    isAvailable: boolean,
    load: () => Promise<readonly Tool<R>[]>,
  ) {
    const set = (own: readonly string[], declared: boolean) => ({
      declared,
      names: () => own,
      available: () => isAvailable,
      load: Effect.promise(async () => (await load()).filter(({ name }) => own.includes(name))),
    });
    yield* registry.add(set(names.main, !settings.tools.shell));
    if (names.rare) yield* registry.add(set(names.rare, false));
  });

  const [primary] = parts;
  const isRust = primary?.language === "rust";
  const isServed = primary !== undefined || Object.keys(settings.language_servers).length > 0;
  const crate = parts.find(({ language }) => language === "rust")?.folder ?? project.root;
  yield* add({ main: ["cargo", "cargo_check"] }, isRust, async () =>
    (await import("./cargo/tools")).cargoTools(crate, settings),
  );
  yield* add(
    { main: ["get_diagnostics"], rare: ["symbols"] },
    isServed,
    async () => (await import("./lsp/tools")).LSP_TOOLS,
  );
  yield* add(
    { main: ["git_status", "git_diff", "git_log"], rare: ["git_commit"] },
    true,
    async () => (await import("./git/tools")).GIT_TOOLS,
  );
  yield* add({ main: ["web_search"], rare: ["web_fetch"] }, true, async () =>
    (await import("./web/tools")).webTools(settings.tools.web_search),
  );
});
