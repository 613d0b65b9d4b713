// From whatever an SDK threw to an error that says what to do. Both SDKs' errors have the shape of `Refusal`.
import { t } from "@vscode/l10n";
import { codeOf, messageOf } from "../base/errors";
import { redactKeys } from "../base/secrets";
import { type Endpoint, misconfigured } from "./endpoint";
import { hasMedia } from "./fit-request";
import { isHangUp } from "./http-fetch";
import { overflowIn } from "./overflow";
import { ModelError, type ModelRequest } from "./port";
import { secretsOf, splitModelId } from "./providers";
import { proxyFor } from "./proxy";

interface Refusal {
  message: string;
  status?: number;
  headers?: Headers;
  /** The body. */
  error?: unknown;
}

const MAX_QUOTED_CHARACTERS = 500;

/** An error inside a stream has a type or a code, but no status. */
const STATUS_OF_TYPE: [RegExp, number][] = [
  [/invalid_request|invalid_prompt|invalid_image|validationException|BadRequest/, 400],
  [/authentication_error/, 401],
  [/billing_error|insufficient_quota/, 402],
  [/permission_error/, 403],
  [/not_found_error/, 404],
  [/request_too_large/, 413],
  [/rate_limit|throttlingException/, 429],
  [/overloaded|serviceUnavailableException/, 529],
];

/** A corrupt or altered block has the same remedy as one bound elsewhere: leave the thinking out. */
const BAD_THINKING =
  /bound to a different conversation|Invalid `signature` in `thinking`|blocks in the latest assistant|encrypted[ _]content|of type 'reasoning'|corrupted thought signature/i;
const OUT_OF_MONEY = /spend_limit_reached|billing_|credit balance|insufficient[ _](credits|quota|balance)/i;
const TOO_MANY_PIXELS = /image (exceeds|dimensions)|too many images/i;
/** Field names such as `image_url` count too, so this is not matched by whole words. */
export const ABOUT_MEDIA = /image|\bvision\b|multi-?modal|mmproj|\bpdf\b|media.type|file_data/i;
/** An error that points into the request is about its form, not its size. */
const NAMES_A_FIELD =
  /\b(?:messages|tools|system|input)[.[]\d|\b(?:thinking|output_config|tool_choice|cache_control|compaction)\b|(?:not support|tool choice requires).*\btool/i;
const BAD_CERTIFICATE = /CERT|SELF_SIGNED|UNABLE_TO_VERIFY/;
/** AWS answers bad credentials with a 403, as it does a model that is not allowed. */
const BAD_AWS_CREDENTIALS = /security token|signature we calculated|API key|Authentication failed/i;

const causesOf = (error: unknown): unknown[] =>
  error instanceof Error && error.cause ? [error, ...causesOf(error.cause)] : [error];

const isRefusal = (error: unknown): error is Refusal =>
  error instanceof Error && Boolean((error as Refusal).status || (error as Refusal).error);

/** All that the server said. Gateways put their backend's message in a field of their own. */
export const refusalText = (error: unknown): string =>
  isRefusal(error) ? `${error.message} ${JSON.stringify(error.error)}` : "";

/** The innermost value of one of these names, as servers nest their errors in many ways. */
function dig(body: unknown, ...names: string[]): unknown {
  if (!body || typeof body !== "object") return undefined;
  const fields = body as Record<string, unknown>;
  const own = names.map((name) => fields[name]).find((value) => value && typeof value !== "object");
  return dig(fields.error ?? fields[0], ...names) ?? own;
}

function statusOf({ status, error }: Refusal): number {
  const code = Number(dig(error, "code"));
  const type = `${dig(error, "type")} ${dig(error, "code")}`;
  return (
    status ?? (code >= 400 && code < 600 ? code : (STATUS_OF_TYPE.find(([types]) => types.test(type))?.[1] ?? 500))
  );
}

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

const quote = (text: string, endpoint: Endpoint): string =>
  redactKeys(text, secretsOf(endpoint)).replace(/\s+/g, " ").trim().slice(0, MAX_QUOTED_CHARACTERS).toWellFormed();

/** A cloud's credentials are missing, expired or refused. */
export function signInError(endpoint: Endpoint, cause: unknown): ModelError {
  const why = quote(messageOf(cause), endpoint);
  const messages: Record<string, string> = {
    bedrock: t(
      "Not signed in to AWS ({0}). Run aws sso login, or set AWS_PROFILE, access keys or AWS_BEARER_TOKEN_BEDROCK.",
      why,
    ),
    vertex: t("Not signed in to Google Cloud ({0}). Run gcloud auth application-default login.", why),
    foundry: t("Not signed in to Azure ({0}). Run az login, or set ANTHROPIC_FOUNDRY_API_KEY.", why),
  };
  return new ModelError(
    "auth",
    messages[endpoint.provider] ?? t("{0} needs an API key, and none is set.", endpoint.url),
  );
}

function fromConnection(cause: unknown, endpoint: Endpoint, answered: boolean): ModelError {
  const { url } = endpoint;
  const code = codeOf(cause);
  const why = quote(messageOf(cause) || String(code), endpoint);
  if (answered || typeof code !== "string" || isHangUp(cause))
    return new ModelError("transient", t("The reply from {0} broke off ({1}).", url, why));
  if (BAD_CERTIFICATE.test(code))
    return misconfigured(
      t(
        "The certificate of {0} is not trusted ({1}). If your company has its own authority, set NODE_EXTRA_CA_CERTS to its PEM file.",
        url,
        why,
      ),
    );
  return new ModelError(
    "unreachable",
    code === "ERR_PROXY" || proxyFor(new URL(url))
      ? t("Cannot reach {0} through the proxy ({1}). Check HTTPS_PROXY, HTTP_PROXY and NO_PROXY.", url, why)
      : t("Cannot reach {0} ({1}). Check the base URL, the network, and that the server is running.", url, why),
  );
}

function fromServer(error: Refusal, endpoint: Endpoint, request: ModelRequest | undefined): ModelError {
  const status = statusOf(error);
  const said = quote(String(dig(error.error, "message", "detail", "error") ?? error.message), endpoint);
  const whole = refusalText(error);
  const model = request?.model.id ?? "";
  const details = { retryAfterMs: retryAfterMs(error.headers) };

  if (status < 400) {
    const target = quote(error.headers?.get("location") ?? "", endpoint);
    return misconfigured(t("{0} redirects to {1}. If you trust it, set it as the base URL.", endpoint.url, target));
  }
  if (status === 407) return misconfigured(t("The proxy needs a user name and a password. Put them in its address."));
  if (status < 500 && whole.includes("anthropic-workspace-id"))
    return new ModelError(
      "workspace",
      t("This key needs the id of its workspace. Set carryover.workspaceId or ANTHROPIC_WORKSPACE_ID. ({0})", said),
    );
  const badKey = status === 400 && /API key not valid|valid API key|Incorrect API key/i.test(whole);
  if (status === 401 || badKey || (status === 403 && endpoint.provider === "bedrock" && BAD_AWS_CREDENTIALS.test(said)))
    return secretsOf(endpoint).length > 0
      ? new ModelError("auth", t("{0} did not accept the API key ({1}). Set a valid one.", endpoint.url, said))
      : signInError(endpoint, said);
  if (status === 402 || (status < 500 && OUT_OF_MONEY.test(whole)))
    return new ModelError("billing", t("The account is out of credit or at its spending limit: {0}", said));
  if (status === 429) return new ModelError("rate", t("The server's rate limit was reached: {0}", said), details);
  const overflow = overflowIn(whole, request?.maxTokens ?? 0);
  if (overflow)
    return new ModelError("overflow", t("The request does not fit the model's context: {0}", said), overflow);
  if (status === 413 || (status === 400 && TOO_MANY_PIXELS.test(whole)))
    return new ModelError("too-large", t("The request is too large for the server: {0}", said));
  // llama.cpp says so with a 500, and OpenRouter with a 404. A web page's markup proves nothing.
  if (
    request &&
    status <= 500 &&
    error.error &&
    ABOUT_MEDIA.test(said.replaceAll(splitModelId(model).name, "")) &&
    hasMedia(request)
  )
    return new ModelError("media", t("The server refused an image or a document: {0}", said));
  if (status === 529 || status === 503)
    return new ModelError("overloaded", t("The server is overloaded: {0}", said), details);
  if (status >= 500 || status === 408 || status === 409 || error.headers?.get("x-should-retry") === "true")
    return new ModelError("transient", t("The server failed: {0}", said), details);
  if (BAD_THINKING.test(whole))
    return new ModelError("binding", t("The server refused the model's earlier thinking: {0}", said));
  if (/retention/i.test(whole))
    return new ModelError("retention", t("This organisation's data retention rules out {0}: {1}", model, said));
  if (status === 403 && !request) return new ModelError("auth", t("The API key lacks permission: {0}", said));
  if (status === 403 || status === 404 || /model_not_found|model identifier is invalid|Model Not Exist/i.test(whole))
    return new ModelError(
      "unavailable",
      t("{0} is not available at {1} ({2}). Select another model, or check the base URL.", model, endpoint.url, said),
    );
  const message = t("The server refused the request: {0}", said);
  const namesField = error.error && (dig(error.error, "param") || NAMES_A_FIELD.test(said));
  return namesField ? misconfigured(message) : new ModelError("invalid", message);
}

/** `answered`: the reply had begun. */
export function classifyError(
  error: unknown,
  endpoint: Endpoint,
  request?: ModelRequest,
  answered = false,
): ModelError {
  const causes = causesOf(error);
  const own = causes.find((cause) => cause instanceof ModelError);
  if (own) return own;
  return isRefusal(error) ? fromServer(error, endpoint, request) : fromConnection(causes.at(-1), endpoint, answered);
}
