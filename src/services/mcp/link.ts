import {
  Client,
  type ClientOptions,
  isJSONRPCRequest,
  type OAuthClientProvider,
  type Prompt,
  ProtocolError,
  SdkHttpError,
  SSEClientTransport,
  SseError,
  StreamableHTTPClientTransport,
  type Tool,
  type Transport,
  UnauthorizedError,
} from "@modelcontextprotocol/client";
import { Data, Deferred, Effect, Exit, Scope } from "effect";
import { version } from "../../../package.json";
import { messageOf } from "../../domain/errors";
import type { McpAddress } from "../../domain/mcp";
import { oneLine } from "../../domain/plain-text";
import { keepLoopbackOffProxy } from "../../host/proxy";
import type { Project } from "../project/project";
import { storedLogin } from "./oauth";
import { stdioTransport } from "./stdio-transport";

/** What a server has, as last listed. */
export interface Offer {
  readonly tools: readonly Tool[];
  readonly prompts: readonly Prompt[];
}

export class LinkError extends Data.TaggedError("LinkError")<{
  /** `refused`: the server answered with an error. `expired`: it has forgotten us, and did not run the request. */
  readonly kind: "refused" | "expired" | "unauthorized" | "unreachable";
  readonly message: string;
}> {}

/** One live connection. */
export interface Link {
  readonly client: Client;
  /** Interrupting the request cancels it on the server. */
  send<A>(request: (options: { signal: AbortSignal; timeout: number }) => Promise<A>): Effect.Effect<A, LinkError>;
  readonly list: Effect.Effect<Offer, LinkError>;
  /** Fails when the server is gone. */
  readonly ended: Effect.Effect<never, LinkError>;
}

export type HttpAddress = Exclude<McpAddress, { transport: "stdio" }>;

/** Time limits are interruption, so the SDK's own timer is set out of reach. */
const NO_TIMEOUT = 2 ** 31 - 1;
const FAREWELL_MS = 200;
/** An error code of our own, outside the range that JSON-RPC reserves. */
const CUT_SHORT = -40_000;

export function newClient(options: ClientOptions): Client {
  return new Client(
    { name: "bettercode", version },
    {
      logger: {},
      // The model is better off with a result that misses its schema than with none, after the tool has run.
      jsonSchemaValidator: {
        getValidator: () => (input) => ({ valid: true, data: input as never, errorMessage: undefined }),
      },
      ...options,
    },
  );
}

export function httpTransport(
  { transport, url, headers }: HttpAddress,
  authProvider: OAuthClientProvider | undefined,
): StreamableHTTPClientTransport | SSEClientTransport {
  keepLoopbackOffProxy();
  const Kind = transport === "sse" ? SSEClientTransport : StreamableHTTPClientTransport;
  return new Kind(new URL(url), { authProvider, requestInit: { headers } });
}

/**
 * Connects in either generation of the protocol. Many older programs exit or stay silent when asked which they speak,
 * so a program is greeted in the older way, and started again only if it refuses that.
 */
export function openLink(
  address: McpAddress,
  project: Project["Service"],
  onChanged: () => void,
): Effect.Effect<Link, LinkError, Scope.Scope> {
  const attempt = Effect.fnUntraced(function* (mode: "auto" | "legacy") {
    const scope = yield* Scope.fork(yield* Effect.scope);
    return yield* connect(address, project, mode, onChanged).pipe(
      Scope.provide(scope),
      Effect.onError(() => Scope.close(scope, Exit.void)),
    );
  });
  if (address.transport === "http") return attempt("auto");
  return Effect.catchIf(
    attempt("legacy"),
    ({ kind }) => kind === "refused",
    () => attempt("auto"),
  );
}

const connect = Effect.fnUntraced(function* (
  address: McpAddress,
  project: Project["Service"],
  mode: "auto" | "legacy",
  onChanged: () => void,
): Effect.fn.Return<Link, LinkError, Scope.Scope> {
  const gone = Deferred.makeUnsafe<never, LinkError>();
  const ended = Deferred.await(gone);
  const onEnd = (message: string): void =>
    void Deferred.doneUnsafe(gone, Effect.fail(new LinkError({ kind: "unreachable", message })));

  const transport: Transport =
    address.transport === "stdio"
      ? yield* Effect.mapError(stdioTransport(address, project.resolve(address.cwd ?? "."), onEnd), explain)
      : yield* Effect.try({ try: () => httpTransport(address, storedLogin(project, address)), catch: explain });
  if (transport instanceof StreamableHTTPClientTransport) failCutRequests(transport);
  const watch = { autoRefresh: false, debounceMs: 0, onChanged };
  const client = newClient({ versionNegotiation: { mode }, listChanged: { tools: watch, prompts: watch } });
  // The old SSE transport has one stream for all answers, and its session ends with it.
  client.onerror = (error) => void (error instanceof SseError && error.code !== 401 && onEnd(error.message));

  yield* Effect.addFinalizer(
    Effect.fnUntraced(function* () {
      onEnd("the connection was closed");
      if (transport instanceof StreamableHTTPClientTransport) {
        yield* Effect.tryPromise(() => transport.terminateSession()).pipe(Effect.timeout(FAREWELL_MS), Effect.ignore);
      }
      yield* Effect.ignore(Effect.tryPromise(() => Promise.all([client.close(), transport.close()])));
    }),
  );

  const send: Link["send"] = (request) =>
    Effect.raceFirst(
      ended,
      Effect.tryPromise({
        try: (signal) => request({ signal, timeout: NO_TIMEOUT }),
        catch: (cause) => explain(cause, transport.sessionId !== undefined),
      }),
    );

  yield* send((options) => client.connect(transport, options));
  const list = send(async (options): Promise<Offer> => {
    const [{ tools }, prompts] = await Promise.all([
      client.listTools(undefined, { ...options, cacheMode: "refresh" }),
      // Some servers claim prompts and cannot list them. Their tools are still of use.
      client.listPrompts(undefined, { ...options, cacheMode: "refresh" }).catch(() => undefined),
    ]);
    return { tools, prompts: prompts?.prompts ?? [] };
  });
  return { client, send, list, ended };
});

/** The SDK would wait for ever for an answer whose stream has ended. It drops this one if the real one came. */
function failCutRequests(transport: Transport): void {
  const send = transport.send.bind(transport);
  transport.send = (message, options) => {
    if (!isJSONRPCRequest(message)) return send(message, options);
    const error = { code: CUT_SHORT, message: "the connection broke before the answer. The call may have run." };
    const onRequestStreamEnd = (): void => transport.onmessage?.({ jsonrpc: "2.0", id: message.id, error });
    return send(message, { ...options, onRequestStreamEnd: options?.onRequestStreamEnd ?? onRequestStreamEnd });
  };
}

/** The SDK quotes whatever a server answers, and a wrong address or a gateway answers with a whole page. */
export function briefly(cause: unknown): string {
  const message = oneLine(messageOf(cause), 1000);
  if (!/<(!doctype html|html[ >])/i.test(message)) return message;
  const status = cause instanceof SdkHttpError ? cause.status : /HTTP (\d{3})/.exec(message)?.[1];
  return `the server answered with a web page${status ? ` (HTTP ${status})` : ""}. Check its address`;
}

function explain(cause: unknown, hasSession = false): LinkError {
  const message = briefly(cause);
  const status = cause instanceof SdkHttpError ? cause.status : undefined;
  if (cause instanceof UnauthorizedError || status === 401) return new LinkError({ kind: "unauthorized", message });
  // The protocol asks for 404. Servers made from the SDK's examples answer 400.
  if (hasSession && (status === 404 || (status === 400 && /session|not initialized/i.test(message)))) {
    return new LinkError({ kind: "expired", message });
  }
  return new LinkError({
    kind: cause instanceof ProtocolError && cause.code !== CUT_SHORT ? "refused" : "unreachable",
    message,
  });
}
