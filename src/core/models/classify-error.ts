import { APIConnectionError, APIError } from "@anthropic-ai/sdk/core/error";
import { t } from "@vscode/l10n";
import { codeOf, messageOf } from "../base/errors";
import type { Endpoint } from "./endpoint";
import { isHangUp } from "./http-fetch";
import { overflowIn } from "./overflow";
import { ModelError, type ModelRequest } from "./port";

const MAX_QUOTED_CHARACTERS = 500;
/** Shorter keys are placeholders such as "ollama", and masking them would garble the message. */
const MIN_SECRET = 8;

/** An error inside a stream has a type, but no status. */
const STATUS_OF_TYPE: Record<string, number> = {
  invalid_request_error: 400,
  authentication_error: 401,
  billing_error: 402,
  permission_error: 403,
  not_found_error: 404,
  request_too_large: 413,
  rate_limit_error: 429,
  overloaded_error: 529,
};

/** A corrupt or altered block has the same remedy as one bound elsewhere: leave the thinking out. */
const BAD_THINKING =
  /bound to a different conversation|Invalid `signature` in `thinking`|blocks in the latest assistant/i;
const OUT_OF_MONEY = /spend_limit_reached|billing_|credit balance|insufficient[ _](credits|quota)/i;

/** Infinite if the server says that another try is of no use. */
function retryAfterMs(headers: Headers | undefined): number | undefined {
  if (headers?.get("x-should-retry") === "false") return Infinity;
  const after = headers?.get("retry-after") ?? "";
  const readings = [
    Number.parseFloat(headers?.get("retry-after-ms") ?? ""),
    after ? Number(after) * 1000 : Number.NaN,
    Date.parse(after) - Date.now(),
  ];
  return readings.find((ms) => ms >= 0);
}

function quote(text: string, { apiKey }: Endpoint): string {
  const masked = apiKey.length < MIN_SECRET ? text : text.replaceAll(apiKey, "***");
  return masked.replace(/\s+/g, " ").trim().slice(0, MAX_QUOTED_CHARACTERS).toWellFormed();
}

const rootCause = (error: unknown): unknown => (error instanceof Error && error.cause ? rootCause(error.cause) : error);

function fromConnection(error: unknown, endpoint: Endpoint, answered: boolean): ModelError {
  const cause = rootCause(error);
  const code = codeOf(cause);
  const why = quote(messageOf(cause) || String(code), endpoint);
  if (answered || !code || isHangUp(cause))
    return new ModelError("transient", t("The reply from {0} broke off ({1}).", endpoint.url, why));
  return new ModelError(
    "unreachable",
    t("Cannot reach {0} ({1}). Check the base URL, the network, and that the server is running.", endpoint.url, why),
  );
}

function fromServer(error: APIError, endpoint: Endpoint, request: ModelRequest | undefined): ModelError {
  const status = error.status ?? STATUS_OF_TYPE[error.type ?? ""] ?? 500;
  const said = quote(typeof error.apiMessage === "string" ? error.apiMessage : error.message, endpoint);
  // Gateways put their backend's message in a field of their own.
  const whole = `${error.message} ${JSON.stringify(error.error)}`;
  const model = request?.model.id ?? "";
  const details = { retryAfterMs: retryAfterMs(error.headers) };

  if (status < 400) {
    const target = quote(error.headers?.get("location") ?? "", endpoint);
    return new ModelError(
      "invalid",
      t("{0} redirects to {1}. If you trust it, set it as the base URL.", endpoint.url, target),
    );
  }
  if (status === 401)
    return new ModelError(
      "auth",
      endpoint.apiKey
        ? t("{0} did not accept the API key ({1}). Set a valid one.", endpoint.url, said)
        : t("{0} needs an API key, and none is set.", endpoint.url),
    );
  if (status === 402 || (status < 500 && OUT_OF_MONEY.test(whole)))
    return new ModelError("billing", t("The account is out of credit or at its spending limit: {0}", said));
  if (status === 429) return new ModelError("rate", t("The server's rate limit was reached: {0}", said), details);
  const overflow = overflowIn(whole, request?.maxTokens ?? 0);
  if (overflow)
    return new ModelError("overflow", t("The request does not fit the model's context: {0}", said), overflow);
  if (status === 413 || (status === 400 && /image (exceeds|dimensions)|too many images/i.test(whole)))
    return new ModelError("too-large", t("The request is too large for the server: {0}", said));
  if (status === 529 || status === 503)
    return new ModelError("overloaded", t("The server is overloaded: {0}", said), details);
  if (status >= 500 || status === 408 || status === 409 || error.headers?.get("x-should-retry") === "true")
    return new ModelError("transient", t("The server failed: {0}", said), details);
  if (BAD_THINKING.test(whole))
    return new ModelError("binding", t("The server refused the model's earlier thinking: {0}", said));
  if (/retention/i.test(whole))
    return new ModelError("retention", t("This organisation's data retention rules out {0}: {1}", model, said));
  if (status === 403 && !request) return new ModelError("auth", t("The API key lacks permission: {0}", said));
  if (status === 403 || status === 404)
    return new ModelError(
      "unavailable",
      t("{0} is not available at {1} ({2}). Select another model, or check the base URL.", model, endpoint.url, said),
    );
  return new ModelError("invalid", t("The server refused the request: {0}", said));
}

/** Turns whatever the SDK threw into an error that says what to do. `answered`: the reply had begun. */
export function classifyError(
  error: unknown,
  endpoint: Endpoint,
  request?: ModelRequest,
  answered = false,
): ModelError {
  if (error instanceof ModelError) return error;
  const fromApi = error instanceof APIError && !(error instanceof APIConnectionError) && (error.status || error.error);
  return fromApi ? fromServer(error, endpoint, request) : fromConnection(error, endpoint, answered);
}
