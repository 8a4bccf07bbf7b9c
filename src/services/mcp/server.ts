import type { Client, RequestOptions } from "@modelcontextprotocol/client";
import { Deferred, Effect, Fiber, Semaphore } from "effect";
import { ToolError } from "../../domain/errors";
import type { McpAddress } from "../../domain/mcp";
import { Trust } from "../config/trust";
import { Events } from "../frontend/events";
import { Project } from "../project/project";
import type { Link, LinkError, Offer } from "./link";

export interface ServerConfig {
  readonly name: string;
  /** Where it is configured. */
  readonly source: string;
  /** It came with the project, so it starts only while that is trusted. */
  readonly inProject?: boolean;
  /** Its command or URL as written, so that no variable's value is shown. */
  readonly shown: string;
  /** Or why there is none to use. */
  readonly address: McpAddress | { readonly problem: string };
  /** For connecting and listing. */
  readonly timeoutMs?: number;
  readonly toolTimeoutMs?: number;
}

export interface ServerStatus {
  readonly state: "connecting" | "connected" | "failed";
  /** Empty unless it is connected. */
  readonly offer: Offer;
  readonly protocol?: string;
  readonly lastError?: string;
}

/** One configured server, through all of its connections. */
export interface McpServer {
  readonly config: ServerConfig;
  status(): ServerStatus;
  /** What it has now. Starts it if need be, and waits for it. */
  readonly offer: Effect.Effect<Offer, ToolError>;
  request<A>(send: (client: Client, options: RequestOptions) => Promise<A>): Effect.Effect<A, ToolError>;
  readonly reconnect: Effect.Effect<Offer, ToolError>;
}

interface Attempt {
  readonly ready: Deferred.Deferred<Link, ToolError>;
  readonly fiber: Fiber.Fiber<void>;
}

const NOTHING: Offer = { tools: [], prompts: [] };
const DEFAULT_TIMEOUT_MS = 60_000;

export const makeServer = Effect.fnUntraced(function* (config: ServerConfig) {
  const project = yield* Project;
  const events = yield* Events;
  const trust = yield* Trust;
  const scope = yield* Effect.scope;
  const fork = Effect.runForkWith(yield* Effect.context());
  const { name, address, timeoutMs = DEFAULT_TIMEOUT_MS } = config;
  const listing = Semaphore.makeUnsafe(1);
  let status: ServerStatus = { state: "connecting", offer: NOTHING };
  let attempt: Attempt | undefined;
  let outdated = false;

  const unavailable = (cause = status.lastError): ToolError =>
    new ToolError({ code: "MCP_SERVER_UNAVAILABLE", message: `MCP server ${name} is unavailable: ${cause}` });
  const causeOf = ({ kind, message }: LinkError): string =>
    kind === "unauthorized"
      ? `it refused our credentials. Check its headers, or run \`bettercode mcp login ${name}\`.`
      : message;
  const inTime = <A, R>(work: Effect.Effect<A, LinkError, R>): Effect.Effect<A, string, R> =>
    Effect.timeoutOrElse(Effect.mapError(work, causeOf), {
      duration: timeoutMs,
      orElse: () => Effect.fail(`no answer within ${timeoutMs / 1000} s. Raise its timeout_ms if it is only slow.`),
    });

  const live = (ready: Attempt["ready"]): Effect.Effect<void> =>
    Effect.gen(function* () {
      if ("problem" in address) return yield* Effect.fail(address.problem);
      const { openLink } = yield* Effect.promise(() => import("./link"));
      const [link, offer] = yield* inTime(
        Effect.gen(function* () {
          const link = yield* openLink(address, project, () => void (outdated = true));
          return [link, yield* link.list] as const;
        }),
      );
      status = { ...status, state: "connected", offer, protocol: link.client.getNegotiatedProtocolVersion() };
      yield* Deferred.succeed(ready, link);
      return yield* Effect.mapError(link.ended, causeOf);
    }).pipe(
      Effect.catch((lastError) =>
        Effect.sync(() => {
          status = { state: "failed", offer: NOTHING, lastError };
          events.emit({ type: "notice", level: "warning", text: `${unavailable().message} (see /mcp)` });
        }),
      ),
      Effect.ensuring(Deferred.failSync(ready, () => unavailable(status.lastError ?? "it was stopped."))),
      Effect.scoped,
    );

  /** Replaces `previous`, unless another caller has done so already. */
  const restart = (previous: Attempt | undefined): Effect.Effect<Attempt> =>
    Effect.sync(() => {
      if (attempt && attempt !== previous) return attempt;
      status = { state: "connecting", offer: NOTHING, lastError: status.lastError };
      const ready = Deferred.makeUnsafe<Link, ToolError>();
      // Not at once: calls that were sent on the old connection may yet learn that they too can be sent again.
      const life = Effect.ensuring(live(ready), previous ? Fiber.interrupt(previous.fiber) : Effect.void);
      return (attempt = { ready, fiber: Fiber.runIn(fork(life), scope) });
    });

  const connected = Effect.gen(function* () {
    const current = attempt ?? (yield* restart(undefined));
    const link = yield* Deferred.await(current.ready);
    return status.state === "failed" ? yield* unavailable() : { link, current };
  });

  const use = Effect.fnUntraced(
    function* <A>(work: (link: Link) => Effect.Effect<A, LinkError>) {
      const { link, current } = yield* connected;
      // Only a request that the server has certainly not run is sent again.
      return yield* Effect.catchIf(
        work(link),
        ({ kind }) => kind === "expired",
        () => Effect.flatMap(Effect.andThen(restart(current), connected), (fresh) => work(fresh.link)),
      );
    },
    Effect.catchTag("LinkError", (error) => {
      status = { ...status, lastError: causeOf(error) };
      const refusal = new ToolError({ code: "MCP_PROTOCOL_ERROR", message: error.message });
      return Effect.fail(error.kind === "refused" ? refusal : unavailable());
    }),
  );

  const listAgain = Effect.suspend(() => {
    if (!outdated) return Effect.void;
    outdated = false;
    return use((link) => link.list).pipe(
      Effect.map((offer) => void (status = { ...status, offer })),
      Effect.timeout(timeoutMs),
      Effect.onError(() => Effect.sync(() => void (outdated = true))),
      Effect.ignore,
    );
  });
  const offer = connected.pipe(
    Effect.andThen(listing.withPermit(listAgain)),
    Effect.map(() => status.offer),
  );

  const server: McpServer = {
    config,
    status: () => status,
    offer,
    request: (send) => use((link) => link.send((options) => send(link.client, options))),
    reconnect: Effect.gen(function* () {
      // Its script may have changed since the run began.
      if (config.inProject && !(yield* trust.confirm)) return yield* unavailable("trust in this project has lapsed.");
      const previous = attempt;
      if (previous) yield* Fiber.interrupt(previous.fiber);
      yield* restart(previous);
      return yield* offer;
    }),
  };
  return server;
});
