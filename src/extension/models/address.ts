// Which connection is in force for a provider, from the user's settings and the environment.
import * as z from "zod/mini";
import { addressOf, type Connection, environmentConnection, type Provider } from "../../core";

const THIS_MACHINE = ["localhost", "127.0.0.1", "[::1]"];

const text = z.catch(z.optional(z.string()), undefined);
const Place = z.object({ baseUrl: text, region: text, project: text, profile: text });

/** The settings that only the editor has. Its own settings page points out a value of the wrong type. */
export const ConnectionSettings = z.object({
  baseUrl: text,
  workspaceId: text,
  providers: z.catch(z.record(z.string(), z.catch(Place, {})), {}),
  /** By base URL, so that they go to no other. */
  headers: z.catch(z.record(z.string(), z.catch(z.record(z.string(), z.coerce.string()), {})), {}),
});
export type ConnectionSettings = z.output<typeof ConnectionSettings>;

/** One spelling for each server. A bad address stays as it is, for the first request to explain. */
export function urlOf(connection: Connection): string {
  try {
    return addressOf(connection).url;
  } catch {
    return connection.baseUrl ?? "";
  }
}

/** For display: the address itself may hold a password. */
export function hostOf(connection: Connection): string {
  const url = urlOf(connection);
  return (URL.canParse(url) && new URL(url).host) || "?";
}

/** The settings win over the environment, whose key and headers were meant for its own endpoint and go to no other. */
export function chooseConnection(provider: Provider, settings: ConnectionSettings, env: NodeJS.ProcessEnv): Connection {
  const { apiKey, headers, ...inherited } = environmentConnection(provider, env);
  const place = provider === "anthropic" ? { baseUrl: settings.baseUrl } : settings.providers[provider];
  const given = Object.entries(place ?? {}).filter(([, value]) => value?.trim());
  const chosen: Connection = { ...inherited, ...Object.fromEntries(given) };
  const url = urlOf(chosen);
  // A key with no address of its own also serves a relay on this machine, or the Foundry resource that is named here.
  const relay = provider === "anthropic" && URL.canParse(url) && THIS_MACHINE.includes(new URL(url).hostname);
  const unbound = !inherited.baseUrl && (relay || provider === "foundry");
  const inherits = unbound || url === urlOf({ ...chosen, baseUrl: inherited.baseUrl });
  const own = Object.entries(settings.headers).find(([baseUrl]) => urlOf({ ...chosen, baseUrl }) === url)?.[1];
  const workspace = provider === "anthropic" && settings.workspaceId?.trim();
  return {
    ...chosen,
    apiKey: inherits ? apiKey : undefined,
    headers: { ...(inherits && headers), ...own, ...(workspace && { "anthropic-workspace-id": workspace }) },
  };
}
