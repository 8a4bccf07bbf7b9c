import { existsSync } from "node:fs";
import { join } from "node:path";
import { Context, Effect, Layer, Scope } from "effect";
import { Trust } from "../config/trust";
import { Events, notify } from "../frontend/events";
import { Project } from "../project/project";
import type { McpServer, ServerConfig } from "./server";

export interface ServerFile {
  readonly scope: "user" | "shared" | "project";
  readonly path: string;
  readonly shown: string;
  /** The key that holds its servers. */
  readonly key: "servers" | "mcpServers";
}

/** A later file's server replaces an earlier one of the same name. */
export function serverFiles({ userFolder, root, projectFolder }: Project["Service"]): ServerFile[] {
  return [
    { scope: "user", path: join(userFolder, "mcp.yaml"), shown: "~/.bettercode/mcp.yaml", key: "servers" },
    { scope: "shared", path: join(root, ".mcp.json"), shown: ".mcp.json", key: "mcpServers" },
    { scope: "project", path: join(projectFolder, "mcp.yaml"), shown: ".bettercode/mcp.yaml", key: "servers" },
  ];
}

/** Loading the protocol's code and starting programs would hold up the first frame or the first request. */
const HEAD_START_MS = 100;

/** The run's MCP servers, which all agents share. */
export class Mcp extends Context.Service<Mcp, { readonly servers: readonly McpServer[] }>()(
  "bettercode/services/mcp/Mcp",
) {
  /** `extra` are an editor's servers, which replace those of the files. Unless `eager`, each starts on first need. */
  static layer(
    extra: readonly ServerConfig[] = [],
    { eager } = { eager: true },
  ): Layer.Layer<Mcp, never, Project | Trust | Events> {
    return Layer.effect(
      Mcp,
      Effect.gen(function* () {
        const trusted = (yield* Trust).trusted();
        const files = serverFiles(yield* Project).filter(
          ({ scope, path }) => (trusted || scope === "user") && existsSync(path),
        );
        const servers = files.length + extra.length > 0 ? yield* makeServers(files, extra) : [];
        for (const { config, offer } of eager ? servers : []) {
          yield* Effect.forkScoped(
            Effect.ignore("problem" in config.address ? offer : Effect.delay(offer, HEAD_START_MS)),
            { startImmediately: true },
          );
        }
        return { servers };
      }),
    );
  }
}

/** Waits for all of these, whether they fail or not: a server's status says how it went. */
export function settle(works: readonly Effect.Effect<unknown, unknown>[]): Effect.Effect<void> {
  return Effect.forEach(works, (work) => Effect.ignore(work), { concurrency: "unbounded", discard: true });
}

const makeServers = Effect.fnUntraced(function* (files: readonly ServerFile[], extra: readonly ServerConfig[]) {
  const [{ readServers }, { makeServer }] = yield* Effect.promise(() =>
    Promise.all([import("./server-config"), import("./server")]),
  );
  const configs = new Map<string, ServerConfig | undefined>();
  for (const file of files) {
    yield* Effect.matchEffect(readServers(file), {
      onSuccess: (found) => Effect.sync(() => found.forEach((config, name) => configs.set(name, config))),
      onFailure: ({ message }) => notify("warning", `The MCP servers of one file are disabled. ${message}`),
    });
  }
  for (const config of extra) configs.set(config.name, config);

  const scope = yield* Scope.fork(yield* Effect.scope, "parallel");
  const enabled = [...configs.values()].filter((config) => config !== undefined);
  return yield* Scope.provide(Effect.forEach(enabled, makeServer), scope);
});
