// The SDK's client for each provider, set to make one attempt and to take nothing from the environment but sign-in.
import { BaseAnthropic, type ClientOptions } from "@anthropic-ai/sdk/client";
import { t } from "@vscode/l10n";
import { codeOf } from "../../base/errors";
import { signInError } from "../classify-error";
import { type Endpoint, misconfigured } from "../endpoint";
import { httpFetch, NEVER_MS } from "../http-fetch";
import { parseHeaders } from "../providers";
import { routeTo } from "../proxy";

const NETWORK_FAULT = /^(ECONN|ENOTFOUND|ETIMEDOUT|EAI_AGAIN|ENETUNREACH|REQUEST_SEND_ERROR)/;

function optionsFor({ url, headers }: Endpoint, unsent: Record<string, null> = {}) {
  // The SDK adds this variable's headers for every server. An undefined value takes one out again.
  const inherited = Object.keys(parseHeaders(process.env.ANTHROPIC_CUSTOM_HEADERS)).map((name) => [name, undefined]);
  return {
    baseURL: url,
    defaultHeaders: { ...Object.fromEntries(inherited), ...unsent, ...headers },
    webhookKey: null,
    maxRetries: 0,
    openTelemetry: false,
    logLevel: "off",
    timeout: NEVER_MS,
    streamIdleTimeout: null,
    fetch: httpFetch,
    middleware: [
      // These describe the user's machine. They go before the request is signed.
      (request, next) => {
        const kept = [...new Headers(request.headers)].filter(([name]) => !name.startsWith("x-stainless-"));
        return next({ ...request, headers: new Headers(kept) });
      },
    ],
  } satisfies ClientOptions;
}

const signedIn = <Value>(endpoint: Endpoint, credentials: Promise<Value>): Promise<Value> =>
  credentials.catch((error: unknown) => {
    // A network that is down for a moment is tried again.
    throw NETWORK_FAULT.test(String(codeOf(error))) ? error : signInError(endpoint, error);
  });

async function bedrock(endpoint: Endpoint): Promise<BaseAnthropic> {
  const { apiKey, region, profile } = endpoint;
  const [{ AnthropicBedrock }, { fromNodeProviderChain }, { agent }] = await Promise.all([
    import("@anthropic-ai/bedrock-sdk"),
    import("@aws-sdk/credential-providers"),
    routeTo(new URL(`https://sts.${region}.amazonaws.com`)),
  ]);
  // The SDK's own chain would pass the proxy by, on its way to single sign-on.
  const chain = fromNodeProviderChain({ profile, clientConfig: { requestHandler: { httpsAgent: agent } } });
  return new AnthropicBedrock({
    ...optionsFor(endpoint),
    awsRegion: region,
    apiKey: apiKey || null,
    providerChainResolver: async () => () => signedIn(endpoint, chain()),
  });
}

async function vertex(endpoint: Endpoint): Promise<BaseAnthropic> {
  const [{ AnthropicVertex }, { GoogleAuth }] = await Promise.all([
    import("@anthropic-ai/vertex-sdk"),
    import("google-auth-library"),
  ]);
  const auth = new GoogleAuth({
    scopes: "https://www.googleapis.com/auth/cloud-platform",
    projectId: endpoint.project,
  });
  const authClient = await signedIn(endpoint, auth.getClient());
  await signedIn(endpoint, authClient.getAccessToken());
  const projectId = await auth.getProjectId().catch(() => authClient.quotaProjectId);
  if (!projectId)
    throw misconfigured(t("No Google Cloud project is set. Run Connect a Model, or set ANTHROPIC_VERTEX_PROJECT_ID."));
  return new AnthropicVertex({ ...optionsFor(endpoint), region: endpoint.region, projectId, authClient });
}

async function foundry(endpoint: Endpoint): Promise<BaseAnthropic> {
  const { AnthropicFoundry } = await import("@anthropic-ai/foundry-sdk");
  // An empty resource or key keeps the SDK from reading one from the environment.
  const options = { ...optionsFor(endpoint), resource: "", apiKey: endpoint.apiKey };
  if (endpoint.apiKey) return new AnthropicFoundry(options);
  const { DefaultAzureCredential, getBearerTokenProvider } = await import("@azure/identity");
  const token = getBearerTokenProvider(new DefaultAzureCredential(), "https://ai.azure.com/.default");
  return new AnthropicFoundry({ ...options, azureADTokenProvider: () => signedIn(endpoint, token()) });
}

export async function sdkClient(endpoint: Endpoint): Promise<BaseAnthropic> {
  const { provider, apiKey } = endpoint;
  if (provider === "bedrock") return bedrock(endpoint);
  if (provider === "vertex") return vertex(endpoint);
  if (provider === "foundry") return foundry(endpoint);
  return new BaseAnthropic({ ...optionsFor(endpoint, apiKey ? {} : { authorization: null }), apiKey });
}
