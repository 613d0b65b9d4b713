import { once } from "node:events";
import { createServer, type RequestListener } from "node:http";
import type { AddressInfo } from "node:net";
import { onTestFinished, vi } from "vitest";
import { anthropicModels } from "../../src/core/models/anthropic";
import type { RequestMessage } from "../../src/core/models/messages";
import { tableModel } from "../../src/core/models/model-table";
import { ModelError, type ModelPort, type ModelRequest, type SendOptions } from "../../src/core/models/port";
import { type FakeApiOptions, startFakeApi } from "../support/fake-api";

export const KEY = "dummy-key-for-loopback";

export const user = (text: string): RequestMessage => ({ role: "user", content: [{ type: "text", text }] });

/** About `tokens` tokens. */
export const filler = (tokens: number): string => "word ".repeat(tokens);

export const requestOf = (fields: Partial<ModelRequest> = {}): ModelRequest => ({
  model: tableModel("claude-opus-5-6"),
  system: "You are a coding agent.",
  tools: [{ name: "read_file", description: "Reads a file.", input_schema: { type: "object" } }],
  messages: [user("Hello")],
  maxTokens: 1000,
  ...fields,
});

/** Until the test finishes. */
export function setEnv(variables: NodeJS.ProcessEnv): void {
  onTestFinished(() => void vi.unstubAllEnvs());
  for (const [name, value] of Object.entries(variables)) vi.stubEnv(name, value);
}

export const clientOf = (baseUrl: string, apiKey = KEY) => through(anthropicModels({ baseUrl, apiKey }));

/** Sends to the model `id` as `models` describes it, or else to the default model as the table has it. */
export function through(models: ModelPort, id?: string) {
  async function send(fields?: Partial<ModelRequest>, options?: Partial<SendOptions>) {
    const request = requestOf({ ...(id && { model: await models.describe(id) }), ...fields });
    return models.send(request, { signal: new AbortController().signal, ...options });
  }
  /** The error that the request ends in. */
  async function failure(...args: Parameters<typeof send>): Promise<ModelError> {
    const outcome: unknown = await send(...args).catch((error: unknown) => error);
    if (outcome instanceof ModelError) return outcome;
    throw new Error(`Expected a ModelError, but got ${String(outcome)}`);
  }
  return { models, send, failure };
}

export async function connect(options?: FakeApiOptions) {
  const api = await startFakeApi(options);
  onTestFinished(api.close);
  return { api, ...clientOf(api.url) };
}

/** A server for what the fake API would never do. Gives its address. */
export async function serve(listener: RequestListener): Promise<string> {
  const server = createServer(listener);
  await once(server.listen(0, "127.0.0.1"), "listening");
  onTestFinished(() => server.close().closeAllConnections());
  return `http://127.0.0.1:${(server.address() as AddressInfo).port}`;
}
