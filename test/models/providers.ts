// Every provider on loopback, before one fake API. No credential chain is left free to look anywhere else.
import { chmodSync } from "node:fs";
import { delimiter, join } from "node:path";
import { onTestFinished } from "vitest";
import { endpointOf } from "../../src/core/models/endpoint";
import { responses } from "../../src/core/models/openai/responses";
import type { ModelPort } from "../../src/core/models/port";
import { environmentConnection } from "../../src/core/models/providers";
import { ModelRouter } from "../../src/core/models/router";
import { ServerModels } from "../../src/core/models/server-models";
import { CLOUD, startCloud } from "../support/fake-api/clouds";
import { startOpenAi } from "../support/fake-api/openai";
import { tempFolder } from "../support/folder";
import { KEY, setEnv } from "./fixture";

const NO_PROBING = {
  AWS_EC2_METADATA_DISABLED: "true",
  METADATA_SERVER_DETECTION: "none",
  AZURE_TOKEN_CREDENTIALS: "AzureCliCredential",
};

// These outlast each test, as a request of one that failed may still be on its way.
for (const name of Object.keys(process.env))
  if (/^(ANTHROPIC|OPENAI|AWS|AZURE|GOOGLE|GCLOUD|CLOUD_ML)_|_proxy$/i.test(name)) delete process.env[name];
Object.assign(process.env, NO_PROBING);

/** OpenAI's own protocol, which the product speaks only to OpenAI's own address. */
export function responsesAt(baseUrl: string): ModelPort {
  const endpoint = { ...endpointOf({ provider: "openai", baseUrl, apiKey: KEY }), official: true };
  return new ServerModels(endpoint, responses(endpoint));
}

export async function startProviders(apiUrl: string) {
  const fronts = {
    openai: await startOpenAi(apiUrl, KEY),
    bedrock: await startCloud("bedrock", apiUrl),
    vertex: await startCloud("vertex", apiUrl),
    foundry: await startCloud("foundry", apiUrl),
  };
  for (const front of Object.values(fronts)) onTestFinished(front.close);
  const token = { accessToken: CLOUD.token, expires_on: Math.floor(Date.now() / 1000) + 3600 };
  const home = tempFolder({
    "aws-credentials": `[default]\naws_access_key_id=${CLOUD.accessKey}\naws_secret_access_key=${CLOUD.secretKey}\n`,
    subject: "dummy-subject",
    az: `#!/bin/sh\necho '${JSON.stringify(token)}'\n`,
    "az.cmd": `@echo ${JSON.stringify(token)}\r\n`,
  });
  chmodSync(join(home, "az"), 0o755);
  const google = tempFolder({
    "google.json": JSON.stringify({
      type: "external_account",
      audience: "dummy",
      subject_token_type: "urn:ietf:params:oauth:token-type:jwt",
      token_url: `${fronts.vertex.url}/token`,
      credential_source: { file: join(home, "subject") },
    }),
  });
  const env = {
    ...NO_PROBING,
    ANTHROPIC_BASE_URL: apiUrl,
    ANTHROPIC_API_KEY: "dummy-anthropic-key-1",
    ANTHROPIC_CUSTOM_HEADERS: "X-Gateway-Key: dummy-anthropic-header-1\nAuthorization: Bearer dummy-anthropic-token-1",
    OPENAI_BASE_URL: `${fronts.openai.url}/v1`,
    OPENAI_API_KEY: KEY,
    ANTHROPIC_BEDROCK_BASE_URL: fronts.bedrock.url,
    AWS_REGION: CLOUD.region,
    AWS_SHARED_CREDENTIALS_FILE: join(home, "aws-credentials"),
    AWS_CONFIG_FILE: join(home, "none"),
    ANTHROPIC_VERTEX_BASE_URL: `${fronts.vertex.url}/v1`,
    ANTHROPIC_VERTEX_PROJECT_ID: CLOUD.project,
    GOOGLE_APPLICATION_CREDENTIALS: join(google, "google.json"),
    ANTHROPIC_FOUNDRY_BASE_URL: fronts.foundry.url,
    PATH: home + delimiter + process.env.PATH,
  };
  setEnv(env);
  const models = new ModelRouter({
    connection(provider) {
      const connection = environmentConnection(provider, process.env);
      if (!connection.baseUrl) throw new Error("The test has ended.");
      return connection;
    },
    prices: () => ({}),
  });
  return { env, fronts, models, refusals: () => Object.values(fronts).flatMap(({ refusals }) => refusals) };
}
