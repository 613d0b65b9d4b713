// OAuth for remote MCP servers. The SDK does the protocol; this keeps the tokens and takes the browser's answer.
import { createHash, randomUUID } from "node:crypto";
import { once } from "node:events";
import { mkdirSync, readFileSync, renameSync, rmSync, writeFileSync } from "node:fs";
import { createServer } from "node:http";
import type { AddressInfo } from "node:net";
import { dirname, join } from "node:path";
import { auth, type OAuthClientProvider } from "@modelcontextprotocol/sdk/client/auth.js";
import type { OAuthClientInformationMixed, OAuthTokens } from "@modelcontextprotocol/sdk/shared/auth.js";
import { t } from "@vscode/l10n";
import { PlainError } from "../base/errors";
import { settlesWithin } from "../workspace/process-wait";
import { mcpFetch } from "./mcp-fetch";
import type { RemoteEndpoint } from "./mcp-variables";

const SIGN_IN_MS = 300_000;

/** What a server's 401 says about where to sign in. */
export interface Challenge {
  resourceMetadataUrl?: URL;
  scope?: string;
}

interface Stored {
  redirectUrl: string;
  client?: OAuthClientInformationMixed;
  tokens?: OAuthTokens;
}

const pathOf = (home: string, { url }: RemoteEndpoint): string =>
  join(home, "programs", "sign-ins", `${createHash("sha256").update(url).digest("hex")}.json`);

function load(path: string): Stored | undefined {
  try {
    return JSON.parse(readFileSync(path, "utf8"));
  } catch {
    // Missing or damaged: either way the user signs in again.
    return undefined;
  }
}

function save(path: string, stored: Stored): void {
  const temporary = `${path}.${randomUUID()}`;
  mkdirSync(dirname(path), { recursive: true, mode: 0o700 });
  writeFileSync(temporary, JSON.stringify(stored), { mode: 0o600 });
  renameSync(temporary, path);
}

function providerFor(path: string, initial: Stored, scope?: string): OAuthClientProvider {
  let held = initial;
  let verifier = "";
  return {
    redirectUrl: held.redirectUrl,
    clientMetadata: {
      client_name: "Carryover",
      redirect_uris: [held.redirectUrl],
      grant_types: ["authorization_code", "refresh_token"],
      response_types: ["code"],
      token_endpoint_auth_method: "none",
      scope,
    },
    clientInformation: () => held.client,
    saveClientInformation(client) {
      held = { ...held, client };
    },
    tokens() {
      // Another chat may have refreshed them, or signed out.
      if (held.tokens) held = load(path) ?? { redirectUrl: held.redirectUrl };
      return held.tokens;
    },
    saveTokens(tokens) {
      held = { ...held, tokens };
      save(path, held);
    },
    invalidateCredentials(what) {
      if (what === "all" || what === "tokens") held = { ...held, tokens: undefined };
    },
    saveCodeVerifier(value) {
      verifier = value;
    },
    codeVerifier: () => verifier,
    // A browser opens only when the user asks to sign in.
    redirectToAuthorization() {},
  };
}

/** Sends and refreshes the tokens of an earlier sign-in, if there was one. */
export function storedSignIn(home: string, endpoint: RemoteEndpoint): OAuthClientProvider | undefined {
  const path = pathOf(home, endpoint);
  const stored = load(path);
  return stored?.tokens && providerFor(path, stored, endpoint.oauth?.scopes);
}

export const signOut = (home: string, endpoint: RemoteEndpoint): void =>
  rmSync(pathOf(home, endpoint), { force: true });

/** Gives the page to open. `finished` resolves once the user has agreed there and the tokens are stored. */
export async function beginSignIn(
  home: string,
  endpoint: RemoteEndpoint,
  challenge: Challenge,
  signal: AbortSignal,
): Promise<{ page: string; finished: Promise<void> }> {
  const { clientId, callbackPort = 0, scopes } = endpoint.oauth ?? {};
  const state = randomUUID();
  const answer = Promise.withResolvers<URLSearchParams>();
  const listener = createServer((request, response) => {
    const query = new URLSearchParams(request.url?.replace(/^[^?]*/, ""));
    const ours = query.get("state") === state;
    response.writeHead(ours ? 200 : 400, { "content-type": "text/plain; charset=utf-8", connection: "close" });
    response.end(ours ? t("You can close this page and return to Carryover.") : "");
    if (ours) answer.resolve(query);
  });
  const stopListening = () => void listener.close().closeIdleConnections();
  try {
    await once(listener.listen(callbackPort, "127.0.0.1"), "listening");
    // A client that was registered for Claude Code has its fixed port under this name.
    const host = callbackPort ? "localhost" : "127.0.0.1";
    const redirectUrl = `http://${host}:${(listener.address() as AddressInfo).port}/callback`;
    let page = "";
    const provider: OAuthClientProvider = {
      ...providerFor(
        pathOf(home, endpoint),
        { redirectUrl, ...(clientId && { client: { client_id: clientId } }) },
        scopes,
      ),
      state: () => state,
      redirectToAuthorization(url) {
        page = url.href;
      },
    };
    const options = {
      serverUrl: endpoint.url,
      resourceMetadataUrl: challenge.resourceMetadataUrl,
      scope: scopes ?? challenge.scope,
      fetchFn: (to: string | URL, init?: RequestInit) => mcpFetch(to, { ...init, signal }),
    };
    await auth(provider, options);
    if (!/^https?:\/\//.test(page)) throw new PlainError(t("Its sign-in page is not a web address."));
    const finish = async () => {
      if (!(await settlesWithin(answer.promise, SIGN_IN_MS, signal)))
        throw new PlainError(t("The browser did not answer within five minutes."));
      const query = await answer.promise;
      const authorizationCode = query.get("code");
      if (!authorizationCode) throw new PlainError(query.get("error_description") ?? query.get("error") ?? "");
      await auth(provider, { ...options, authorizationCode });
    };
    return { page, finished: finish().finally(stopListening) };
  } catch (error) {
    stopListening();
    throw error;
  }
}
