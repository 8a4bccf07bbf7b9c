import { auth, type OAuthClientProvider } from "@modelcontextprotocol/client";
import { Effect } from "effect";
import { UserError } from "../../domain/errors";
import { notify } from "../frontend/events";
import { Project } from "../project/project";
import { briefly, type HttpAddress, httpTransport, newClient } from "./link";
import { type Login, oauthProvider, saveLogin } from "./oauth";

const PATIENCE_MINUTES = 5;

/** The authorization code flow, with the browser sent back to a port on loopback. An earlier login stays until it ends. */
export const logIn = Effect.fnUntraced(
  function* (address: HttpAddress) {
    const project = yield* Project;
    const state = crypto.randomUUID();
    const answer = Promise.withResolvers<URLSearchParams>();
    const listener = yield* Effect.acquireRelease(
      attempt(async () =>
        Bun.serve({
          hostname: "127.0.0.1",
          port: address.oauth?.callbackPort ?? 0,
          fetch(request) {
            const { searchParams } = new URL(request.url);
            if (searchParams.get("state") !== state) return new Response("This is not our login.", { status: 400 });
            answer.resolve(searchParams);
            return new Response("You can close this page and go back to BetterCode.", {
              headers: { connection: "close" },
            });
          },
        }),
      ),
      // Time for the browser to get its page.
      (server) =>
        Effect.timeoutOption(
          Effect.promise(() => server.stop()),
          500,
        ),
    );

    let login: Login = { version: 1, redirectUrl: `http://127.0.0.1:${listener.port}/callback` };
    let page: URL | undefined;
    const provider: OAuthClientProvider = {
      ...oauthProvider(address, { read: () => login, write: (next) => void (login = next) }),
      state: () => state,
      redirectToAuthorization: (url) => void (page = url),
    };
    const transport = httpTransport(address, provider);
    yield* attempt(async (signal) => {
      // The server's refusal tells where to log in. One that also serves strangers must be asked.
      const client = newClient({ versionNegotiation: { mode: address.transport === "http" ? "auto" : "legacy" } });
      const refusal: unknown = await client.connect(transport, { signal }).catch((error: unknown) => error);
      await client.close();
      if (page) return;
      if (refusal) throw refusal;
      await auth(provider, { serverUrl: address.url });
    });
    if (!page || !/^https?:$/.test(page.protocol)) return yield* failure("the server names no web page for it");

    yield* notify("info", `Log in at ${page.href}`);
    openBrowser(page.href);
    yield* attempt(async () => {
      await httpTransport(address, provider).finishAuth(await answer.promise);
      saveLogin(project, address.url, login);
    });
  },
  Effect.scoped,
  Effect.timeoutOrElse({
    duration: PATIENCE_MINUTES * 60_000,
    orElse: () => Effect.fail(failure(`no answer came within ${PATIENCE_MINUTES} minutes`)),
  }),
);

function failure(cause: string): UserError {
  return new UserError({ message: `The login failed: ${cause.replace(/\.$/, "")}. Nothing was changed.` });
}

function attempt<A>(step: (signal: AbortSignal) => Promise<A>): Effect.Effect<A, UserError> {
  return Effect.tryPromise({ try: step, catch: (cause) => failure(briefly(cause)) });
}

/** The browser is the user's, and outlives us. */
function openBrowser(url: string): void {
  const usual = { darwin: ["open"], win32: ["rundll32", "url.dll,FileProtocolHandler"] }[process.platform as string];
  const opener = process.env.BROWSER ? [process.env.BROWSER] : (usual ?? ["xdg-open"]);
  try {
    Bun.spawn([...opener, url], { stdio: ["ignore", "ignore", "ignore"], detached: true }).unref();
  } catch {
    // The user has the address.
  }
}
