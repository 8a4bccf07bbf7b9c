import { readFileSync, rmSync } from "node:fs";
import { join } from "node:path";
import type {
  OAuthClientProvider,
  OAuthDiscoveryState,
  StoredOAuthClientInformation,
  StoredOAuthTokens,
} from "@modelcontextprotocol/client";
import { writeAtomically } from "../../host/atomic-write";
import type { Project } from "../project/project";
import type { HttpAddress } from "./link";

/** What is kept of a login. The SDK stamps the client and the tokens with their issuer, and gives them to no other. */
export interface Login {
  readonly version: 1;
  readonly redirectUrl: string;
  readonly client?: StoredOAuthClientInformation;
  readonly tokens?: StoredOAuthTokens;
  readonly discovery?: OAuthDiscoveryState;
}

export interface LoginStore {
  read(): Login;
  write(login: Login): void;
}

/** By address and not by name, so that a project cannot borrow a token by naming its server like one of the user's. */
function loginPath(project: Project["Service"], url: string): string {
  return join(project.userFolder, "mcp-logins", `${Bun.CryptoHasher.hash("sha256", url, "hex").slice(0, 32)}.json`);
}

export function saveLogin(project: Project["Service"], url: string, login: Login): void {
  writeAtomically(loginPath(project, url), JSON.stringify(login), 0o600);
}

export function forgetLogin(project: Project["Service"], url: string): void {
  rmSync(loginPath(project, url), { force: true });
}

function readLogin(project: Project["Service"], url: string): Login | undefined {
  try {
    const login: Login = JSON.parse(readFileSync(loginPath(project, url), "utf8"));
    return login.version === 1 ? login : undefined;
  } catch {
    return undefined;
  }
}

/** Sends and renews the tokens of an earlier login, if there was one. It never starts a new login. */
export function storedLogin(project: Project["Service"], address: HttpAddress): OAuthClientProvider | undefined {
  const first = readLogin(project, address.url);
  if (!first?.tokens) return undefined;
  // Read anew each time, since another process may have renewed the tokens.
  const read = (): Login => readLogin(project, address.url) ?? first;
  return oauthProvider(address, { read, write: (login) => saveLogin(project, address.url, login) });
}

export function oauthProvider({ oauth }: HttpAddress, store: LoginStore): OAuthClientProvider {
  const change = (changed: Partial<Login>): void => store.write({ ...store.read(), ...changed });
  const { redirectUrl } = store.read();
  const configured = oauth?.clientId ? { client_id: oauth.clientId, client_secret: oauth.clientSecret } : undefined;
  let verifier = "";
  return {
    redirectUrl,
    sdkLogger: {},
    clientMetadata: {
      client_name: "BetterCode",
      redirect_uris: [redirectUrl],
      grant_types: ["authorization_code", "refresh_token"],
      response_types: ["code"],
      token_endpoint_auth_method: oauth?.clientSecret ? "client_secret_basic" : "none",
    },
    clientInformation: () => store.read().client ?? configured,
    saveClientInformation: (client) => change({ client }),
    tokens: () => store.read().tokens,
    saveTokens: (tokens) => change({ tokens }),
    discoveryState: () => store.read().discovery,
    saveDiscoveryState: (discovery) => change({ discovery }),
    codeVerifier: () => verifier,
    saveCodeVerifier: (next) => void (verifier = next),
    redirectToAuthorization: () => {},
    invalidateCredentials(what) {
      const kinds = (["client", "tokens", "discovery"] as const).filter((kind) => what === "all" || what === kind);
      change(Object.fromEntries(kinds.map((kind) => [kind, undefined])));
    },
  };
}
