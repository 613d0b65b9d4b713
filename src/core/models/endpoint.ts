import { t } from "@vscode/l10n";
import { ModelError } from "./port";
import type { Connection, Provider } from "./providers";

/** A connection that has been checked and filled in. */
export interface Endpoint extends Connection {
  provider: Provider;
  /** As the provider's SDK takes it: with `/v1` for OpenAI and Vertex, and without for the others. */
  url: string;
  /** Empty for a server that needs none, and for a cloud's own sign-in. */
  apiKey: string;
  /** With names in lower case. */
  headers: Record<string, string>;
  /** Whether this is the provider's own service, not a gateway or a compatible server. */
  official: boolean;
}

const DEFAULT_REGIONS: Partial<Record<Provider, string>> = { bedrock: "us-east-1", vertex: "global" };

/** Where each provider's key is set outside the editor. */
const KEY_VARIABLES: Partial<Record<Provider, string>> = {
  anthropic: "ANTHROPIC_API_KEY",
  openai: "OPENAI_API_KEY",
};

export const misconfigured = (message: string): ModelError => new ModelError("invalid", message, { malformed: true });

function officialUrl(provider: Provider, region: string | undefined): string | undefined {
  if (provider === "anthropic") return "https://api.anthropic.com";
  if (provider === "openai") return "https://api.openai.com/v1";
  if (provider === "bedrock") return `https://bedrock-runtime.${region}.amazonaws.com`;
  if (provider === "foundry") return undefined;
  if (region === "us" || region === "eu") return `https://aiplatform.${region}.rep.googleapis.com/v1`;
  return `https://${region === "global" ? "" : `${region}-`}aiplatform.googleapis.com/v1`;
}

function basePath(provider: Provider, pasted: string): string {
  const path = pasted.replace(/\/+$/, "");
  if (provider === "openai") return path.replace(/\/(chat\/completions|responses)$/, "") || "/v1";
  if (provider === "vertex") return path;
  const base = path.replace(/\/v1(\/messages)?$/, "");
  return provider === "foundry" ? base || "/anthropic" : base;
}

/** One spelling for each server, from an address as people paste it. Throws a `ModelError` if it cannot work. */
export function addressOf(connection: Connection): Pick<Endpoint, "provider" | "url" | "official" | "region"> {
  const { provider = "anthropic" } = connection;
  const region = connection.region?.trim().toLowerCase() || DEFAULT_REGIONS[provider];
  if (region && !/^[a-z\d-]+$/.test(region)) throw misconfigured(t("{0} is not the name of a region.", region));
  const official = officialUrl(provider, region);
  const given = connection.baseUrl?.trim() || official;
  if (!given)
    throw misconfigured(t("No Foundry resource is set. Run Connect a Model, or set ANTHROPIC_FOUNDRY_RESOURCE."));
  const parsed = URL.canParse(given) ? new URL(given) : undefined;
  if (!parsed || !/^https?:$/.test(parsed.protocol))
    throw misconfigured(t("The base URL must begin with http:// or https://, as in http://localhost:11434."));
  if (parsed.username || parsed.password || parsed.search)
    throw misconfigured(t("The base URL cannot hold a user name, a password or a query."));
  const url = parsed.origin + basePath(provider, parsed.pathname);
  return { provider, url, region, official: url === official };
}

function checkedHeaders(headers: Record<string, string> = {}): Record<string, string> {
  const entries = Object.entries(headers).map(([name, value]) => [name.trim().toLowerCase(), value.trim()] as const);
  // The line is not quoted, as it may hold a secret.
  if (entries.some(([name, value]) => !/^[\w!#$%&'*+.^`|~-]+$/.test(name) || !/^[\t -~]+$/.test(value)))
    throw misconfigured(t("A custom header is malformed. Write each as Name: value, in ASCII, on a line of its own."));
  return Object.fromEntries(entries);
}

/** Gateways, local servers and the clouds may do without a key. */
export function lacksKey(connection: Connection): boolean {
  const { provider = "anthropic", apiKey, headers = {} } = connection;
  if (!KEY_VARIABLES[provider] || apiKey?.trim()) return false;
  if (Object.keys(headers).some((name) => /^(authorization|x-api-key)$/i.test(name))) return false;
  try {
    return addressOf(connection).official;
  } catch {
    // The first request explains a bad address.
    return false;
  }
}

/** Throws a `ModelError` if the connection cannot work. */
export function endpointOf(connection: Connection): Endpoint {
  const address = addressOf(connection);
  if (lacksKey(connection))
    throw new ModelError(
      "auth",
      t(
        "No API key is set. Set one ({0}), or set the base URL of a server that needs none.",
        KEY_VARIABLES[address.provider] ?? "",
      ),
    );
  const apiKey = connection.apiKey?.trim() ?? "";
  if (/[^ -~]/.test(apiKey))
    throw new ModelError("auth", t("The API key holds a character that no key has. Enter it again."));
  return { ...connection, ...address, apiKey, headers: checkedHeaders(connection.headers) };
}

/** For a response in which no event was found, such as a sign-in page. */
export function requireEventStream(response: Response, { url }: Endpoint): void {
  if (!response.headers.get("content-type")?.includes("event-stream"))
    throw new ModelError("invalid", t("{0} does not answer as a model's API. Check the base URL.", url));
}
