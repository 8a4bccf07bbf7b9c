import { Writable } from "node:stream";
import {
  agent,
  type AgentContext,
  ndJsonStream,
  type NewSessionRequest,
  PROTOCOL_VERSION,
  RequestError,
} from "@agentclientprotocol/sdk";
import { Cause, Effect, Exit, Scope } from "effect";
import { version } from "../../../package.json";
import { messageOf, UserError } from "../../domain/errors";
import type { Flags } from "../../domain/flags";
import { editorServer } from "./editor-servers";
import { type EditorSession, openEditorSession } from "./editor-session";

const INTERNAL_ERROR = -32_603;

/** Editors show an error's message, so it holds the cause and the next step. */
async function answer<A>(work: Effect.Effect<A, UserError>): Promise<A> {
  const exit = await Effect.runPromiseExit(work);
  if (Exit.isSuccess(exit)) return exit.value;
  throw new RequestError(INTERNAL_ERROR, messageOf(Cause.squash(exit.cause)));
}

/** Speaks the Agent Client Protocol on standard input and output until the editor leaves. Returns the exit status. */
export async function serveEditor(flags: Flags): Promise<number> {
  const everything = Scope.makeUnsafe("parallel");
  const sessions = new Map<string, { session: EditorSession; scope: Scope.Closeable }>();

  const close = (id: string): Effect.Effect<void> =>
    Effect.suspend(() => {
      const scope = sessions.get(id)?.scope;
      sessions.delete(id);
      return scope ? Scope.close(scope, Exit.void) : Effect.void;
    });

  const open = Effect.fnUntraced(function* (
    client: AgentContext,
    { cwd, mcpServers }: NewSessionRequest,
    resume?: string,
  ) {
    if (resume) yield* close(resume);
    const scope = yield* Scope.fork(everything, "sequential");
    const session = yield* openEditorSession(client, {
      flags: { ...flags, project: cwd, continue: false, resume },
      mcpServers: mcpServers.map(editorServer),
    }).pipe(
      Scope.provide(scope),
      Effect.onError(() => Scope.close(scope, Exit.void)),
    );
    sessions.set(session.sessionId, { session, scope });
    return session;
  });

  const inSession = <A>(id: string, use: (session: EditorSession) => Effect.Effect<A, UserError>): Promise<A> => {
    const session = sessions.get(id)?.session;
    return answer(
      session ? use(session) : Effect.fail(new UserError({ message: `Session ${id} is not open. Load it first.` })),
    );
  };

  const connection = agent({ name: "bettercode" })
    .onRequest("initialize", () => ({
      protocolVersion: PROTOCOL_VERSION,
      agentInfo: { name: "bettercode", title: "BetterCode", version },
      agentCapabilities: {
        loadSession: true,
        promptCapabilities: { image: true, embeddedContext: true },
        mcpCapabilities: { http: true, sse: true },
        sessionCapabilities: { close: {} },
      },
      authMethods: [],
    }))
    .onRequest("session/new", async ({ client, params }) => {
      const session = await answer(open(client, params));
      // Updates must follow the answer that gives the session its id.
      setTimeout(() => Effect.runFork(session.attach));
      return { sessionId: session.sessionId, modes: session.modes() };
    })
    .onRequest("session/load", async ({ client, params }) => {
      const session = await answer(Effect.tap(open(client, params, params.sessionId), ({ attach }) => attach));
      return { modes: session.modes() };
    })
    .onRequest("session/prompt", async ({ params }) => ({
      stopReason: await inSession(params.sessionId, (session) =>
        Effect.catchCauseIf(session.prompt(params.prompt), Cause.hasInterruptsOnly, () =>
          Effect.succeed("cancelled" as const),
        ),
      ),
    }))
    .onRequest("session/set_mode", ({ params }) =>
      inSession(params.sessionId, ({ setMode }) => Effect.as(setMode(params.modeId), {})),
    )
    .onRequest("session/close", ({ params }) => answer(Effect.as(close(params.sessionId), {})))
    .onNotification("session/cancel", ({ params }) =>
      inSession(params.sessionId, ({ cancel }) => Effect.asVoid(cancel)),
    )
    .connect(ndJsonStream(Writable.toWeb(process.stdout), Bun.stdin.stream()));

  for (const signal of ["SIGINT", "SIGTERM", "SIGHUP"]) process.once(signal, () => connection.close());
  await connection.closed;
  await Effect.runPromise(Scope.close(everything, Exit.void));
  return 0;
}
