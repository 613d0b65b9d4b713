// Who serves a model, told by the prefix of its id, and what the environment says about reaching each.

export const PROVIDERS = ["anthropic", "openai", "bedrock", "vertex", "foundry"] as const;
export type Provider = (typeof PROVIDERS)[number];

/** How to reach a provider, as the user gave it. */
export interface Connection {
  /** By default Anthropic. */
  provider?: Provider;
  baseUrl?: string;
  apiKey?: string;
  headers?: Record<string, string>;
  /** Of Bedrock or Vertex. */
  region?: string;
  /** Of Google Cloud. */
  project?: string;
  /** Of AWS. */
  profile?: string;
}

/** `name` is the id as its provider knows it. An id with no known prefix, such as `qwen3:8b`, is for the Messages API. */
export function splitModelId(id: string): { provider: Provider | "vscode"; name: string } {
  const prefix = [...PROVIDERS, "vscode" as const].find((known) => id.startsWith(`${known}:`));
  return { provider: prefix ?? "anthropic", name: prefix ? id.slice(prefix.length + 1) : id };
}

export const modelId = (provider: Provider, name: string): string =>
  provider === "anthropic" ? name : `${provider}:${name}`;

/** One `Name: value` a line. A line with no colon is kept as a name, so that it is reported. */
export function parseHeaders(text = ""): Record<string, string> {
  const lines = text.split("\n").filter((line) => line.trim());
  const pairs = lines.map((line) => line.split(":")).map(([name = "", ...value]) => [name, value.join(":")]);
  return Object.fromEntries(pairs.map((pair) => pair.map((part) => part.trim())));
}

export const foundryUrl = (resource: string): string => `https://${resource}.services.ai.azure.com/anthropic`;

/** The variables are those that the provider's own SDK reads. */
export function environmentConnection(provider: Provider, env: NodeJS.ProcessEnv): Connection {
  const read = (...names: string[]) => names.map((name) => env[name]?.trim()).find(Boolean);
  const header = (name: string, value: string | undefined) => (value ? { [name]: value } : {});
  const resource = read("ANTHROPIC_FOUNDRY_RESOURCE");
  const connections: Record<Provider, Connection> = {
    anthropic: {
      baseUrl: read("ANTHROPIC_BASE_URL"),
      apiKey: read("ANTHROPIC_API_KEY", "ANTHROPIC_AUTH_TOKEN"),
      headers: header("anthropic-workspace-id", read("ANTHROPIC_WORKSPACE_ID")),
    },
    openai: {
      baseUrl: read("OPENAI_BASE_URL"),
      apiKey: read("OPENAI_API_KEY"),
      headers: {
        ...header("openai-organization", read("OPENAI_ORG_ID")),
        ...header("openai-project", read("OPENAI_PROJECT_ID")),
      },
    },
    bedrock: {
      baseUrl: read("ANTHROPIC_BEDROCK_BASE_URL"),
      apiKey: read("AWS_BEARER_TOKEN_BEDROCK"),
      region: read("AWS_REGION", "AWS_DEFAULT_REGION"),
    },
    vertex: {
      baseUrl: read("ANTHROPIC_VERTEX_BASE_URL"),
      region: read("CLOUD_ML_REGION"),
      project: read("ANTHROPIC_VERTEX_PROJECT_ID", "GOOGLE_CLOUD_PROJECT"),
    },
    foundry: {
      baseUrl: read("ANTHROPIC_FOUNDRY_BASE_URL") ?? (resource && foundryUrl(resource)),
      apiKey: read("ANTHROPIC_FOUNDRY_API_KEY"),
    },
  };
  const connection = connections[provider];
  const custom = { anthropic: "ANTHROPIC_CUSTOM_HEADERS", openai: "OPENAI_CUSTOM_HEADERS" }[provider as string];
  // Those headers are for ANTHROPIC_BASE_URL. Only where there is none can they be meant for a cloud's gateway.
  const forCloud = connection.baseUrl && !connections.anthropic.baseUrl && !connections.anthropic.apiKey;
  const lines = read(custom ?? (forCloud ? "ANTHROPIC_CUSTOM_HEADERS" : ""));
  return { ...connection, provider, headers: { ...connection.headers, ...parseHeaders(lines) } };
}

/** Whether the user has said anything about this provider. */
export const isConfigured = ({ baseUrl, apiKey, region, project, profile }: Connection): boolean =>
  Boolean(baseUrl || apiKey || region || project || profile);

/** The values that must reach no log, chat or model. */
export function secretsOf({ apiKey, headers = {} }: Connection): string[] {
  const secret = Object.entries(headers).filter(([name]) => /auth|key|token|secret|cookie|pass/i.test(name));
  return [apiKey?.trim() ?? "", ...secret.map(([, value]) => value.replace(/^(Bearer|Basic) +/i, ""))].filter(Boolean);
}
