import { t } from "@vscode/l10n";
import { ModelError } from "./port";

export interface Connection {
  apiKey?: string;
  baseUrl?: string;
}

export interface Endpoint {
  /** Without `/v1`. */
  url: string;
  /** Empty for a server that needs none. */
  apiKey: string;
  /** Whether this is Anthropic's own API. */
  official: boolean;
}

const ANTHROPIC_URL = "https://api.anthropic.com";

/** Takes the address and the key as people paste them, and throws a `ModelError` if they cannot work. */
export function endpointOf(connection: Connection): Endpoint {
  const given = connection.baseUrl?.trim() || ANTHROPIC_URL;
  const parsed = URL.canParse(given) ? new URL(given) : undefined;
  if (!parsed || !/^https?:$/.test(parsed.protocol))
    throw new ModelError(
      "invalid",
      t("The base URL must begin with http:// or https://, as in http://localhost:11434."),
    );
  if (parsed.username || parsed.password || parsed.search)
    throw new ModelError("invalid", t("The base URL cannot hold a user name, a password or a query."));
  const url = parsed.origin + parsed.pathname.replace(/(\/v1(\/messages)?)?\/*$/, "");
  const official = url === ANTHROPIC_URL;
  const apiKey = connection.apiKey?.trim() ?? "";
  if (official && !apiKey)
    throw new ModelError("auth", t("No API key is set. Set one, or set the base URL of a server that needs none."));
  if (/[^ -~]/.test(apiKey))
    throw new ModelError("auth", t("The API key holds a character that no key has. Enter it again."));
  return { url, apiKey, official };
}
