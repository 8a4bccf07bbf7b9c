import { join } from "node:path";
import { Effect, Exit, Fiber, Scope, Semaphore } from "effect";
import { isWithin } from "../../domain/access";
import { ToolError } from "../../domain/errors";
import { fileVersion } from "../../host/file-version";
import { stampOf } from "../../host/quiet-reads";
import { Config } from "../../services/config/config";
import { Trust } from "../../services/config/trust";
import { notify } from "../../services/frontend/events";
import { Project } from "../../services/project/project";
import { projectWalk } from "../files/walk";
import { serverError } from "./server-error";
import { LanguageServers, type Slot } from "./language-servers";
import type { Server } from "./server";
import { type Program, type ServerSpec, specFor, workspaceOf } from "./servers";

export interface Workspace {
  readonly key: string;
  readonly spec: ServerSpec;
  readonly root: string;
}

const MAX_SERVERS = 8;
const MAX_RESTARTS = 2;
const claiming = Semaphore.makeUnsafe(1);

/** Nothing for a file outside the project, or of a language that has no server. */
export const workspaceFinder = Effect.gen(function* () {
  const { language_servers } = (yield* Config).settings;
  const project = yield* Project;
  return (path: string): Workspace | undefined => {
    const spec = isWithin(project.root, path) ? specFor(path, language_servers) : undefined;
    const root = spec && workspaceOf(path, spec, project.root);
    return root ? { key: `${spec.id} ${root}`, spec, root } : undefined;
  };
});

export function startedServer({ starting }: Slot): Server | undefined {
  const exit = starting.pollUnsafe();
  return exit && Exit.isSuccess(exit) ? exit.value : undefined;
}

/** The workspace's server, which is set going if need be. It does not wait for the start, but may ask for trust. */
export const claimServer = Effect.fnUntraced(function* (workspace: Workspace) {
  const { key, spec, root } = workspace;
  const { slots, scope: parent } = yield* LanguageServers;
  const environment = environmentOf(workspace);
  const old = slots.get(key);
  const ended = old && startedServer(old)?.connection.ended;
  if (old?.environment === environment && !ended) {
    slots.delete(key);
    slots.set(key, old);
    return old;
  }
  const crashes = (old?.crashes ?? 0) + (ended ? 1 : 0);
  if (crashes > MAX_RESTARTS) return yield* serverError(`${ended}. It has crashed ${crashes} times, and stays off`);

  const programs = spec.programs(root);
  if (programs.length === 0) return yield* tellOnce(spec, "none was found");
  if (!(yield* (yield* Trust).request(`The ${spec.id} language server`))) {
    return yield* new ToolError({
      code: "PERMISSION_DENIED",
      message: "Language servers run only in a trusted project",
    });
  }

  // The slot's own old server, and the one unused for longest.
  for (const [name, slot] of Array.from(slots)) {
    if (name !== key && slots.size - +slots.has(key) < MAX_SERVERS) continue;
    slots.delete(name);
    yield* Scope.close(slot.scope, Exit.void);
  }
  const scope = yield* Scope.fork(parent);
  const starting = yield* Effect.forkIn(startFirst(spec, programs, root, scope), scope);
  const slot: Slot = { scope, starting, environment, crashes };
  slots.set(key, slot);
  return slot;
}, claiming.withPermit);

/** A start that a restart has cut short is a failure, and no interruption, to those who waited for it. */
export function awaitServer({ starting }: Slot): Effect.Effect<Server, ToolError> {
  return Effect.flatMap(Fiber.await(starting), (exit) =>
    Exit.hasInterrupts(exit) ? Effect.fail(serverError("The server was restarted")) : exit,
  );
}

const startFirst = Effect.fnUntraced(function* (
  spec: ServerSpec,
  programs: readonly Program[],
  root: string,
  parent: Scope.Scope,
) {
  const { startServer } = yield* Effect.promise(() => import("./server"));
  const walk = { ...(yield* projectWalk), cwd: root };
  let reason = "";
  for (const program of programs) {
    const scope = yield* Scope.fork(parent);
    const started = yield* Effect.result(Scope.provide(startServer(spec, program, walk), scope));
    if (started._tag === "Success") return started.success;
    yield* Scope.close(scope, Exit.void);
    reason ||= started.failure.message;
  }
  return yield* tellOnce(spec, reason);
});

const tellOnce = Effect.fnUntraced(function* ({ id, install }: ServerSpec, reason: string) {
  const { named } = yield* LanguageServers;
  const message = `No ${id} language server (${reason}). Install: ${install}`;
  if (!named.has(id)) yield* notify("info", message);
  named.add(id);
  return yield* serverError(message);
});

/** Changes with the manifests and the installed packages. */
export function environmentOf({ spec: { markers, packages = [] }, root: cwd }: Workspace): string {
  const folders = packages.flatMap((glob) => [...new Bun.Glob(glob).scanSync({ cwd, dot: true, onlyFiles: false })]);
  return [
    ...markers.map((name) => fileVersion(join(cwd, name))),
    ...folders.map((name) => stampOf(join(cwd, name))),
  ].join();
}

/** Waits for the server and for the work, within `tools.diagnostics.timeout_ms`. */
export const withServer = Effect.fnUntraced(function* <A, R>(
  workspace: Workspace,
  work: (server: Server) => Effect.Effect<A, ToolError, R>,
) {
  const duration = (yield* Config).settings.tools.diagnostics.timeout_ms;
  const slot = yield* claimServer(workspace);
  const orElse = () => {
    const state = startedServer(slot) ? "did not answer in" : "is still starting after";
    return Effect.fail(serverError(`The ${workspace.spec.id} server ${state} ${duration / 1000} s`));
  };
  return yield* Effect.timeoutOrElse(Effect.flatMap(awaitServer(slot), work), { duration, orElse });
});
