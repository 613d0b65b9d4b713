import { expect, test } from "vitest";
import { tableModel } from "../../src/core/models/model-table";
import { clientOf, connect, serve } from "./fixture";

const local = async (routes: Record<string, unknown>) => await connect({ modelsApi: false, routes });

test("limits, name and abilities come from the Models API, once", async () => {
  const small = { name: "Small", contextTokens: 8000, maxReplyTokens: 2000, thinks: false };
  const { api, models } = await connect({ models: { "team/small": small } });
  const expected = {
    id: "team/small",
    name: "Small",
    contextTokens: 8000,
    maxReplyTokens: 2000,
    source: "server",
    thinking: "none",
    efforts: [],
  };
  expect(await models.describe("team/small")).toEqual(expected);
  expect(await models.list()).toContainEqual(expected);
  expect(await models.describe("claude-next")).toMatchObject({
    thinking: "adaptive",
    efforts: expect.arrayContaining(["max"]),
  });
  api.options.modelsApi = false;
  expect(await models.describe("team/small")).toEqual(expected);
});

test("without a Models API the table answers, and then a low guess", async () => {
  const { models } = await local({});
  expect(await models.describe("global.anthropic.claude-opus-5-6")).toMatchObject({
    contextTokens: 1_000_000,
    source: "table",
  });
  expect(await models.describe("claude-haiku-4-5-20251001")).toMatchObject({
    contextTokens: 200_000,
    thinking: "none",
  });
  expect(await models.describe("claude-sonnet-4-20250514")).toMatchObject({ source: "guess", thinking: "none" });
  expect(await models.describe("qwen3")).toMatchObject({ contextTokens: 32_768, source: "guess" });
  expect(await models.list()).toContainEqual(tableModel("claude-opus-5-6"));
});

test.each([
  ["llama.cpp's /props", { "/props": { default_generation_settings: { n_ctx: 16_384 } } }],
  ["llama.cpp's list", { "/v1/models": { data: [{ id: "qwen3", meta: { n_ctx: 16_384, n_ctx_train: 262_144 } }] } }],
  [
    "OpenRouter's list",
    {
      "/v1/models": {
        data: [
          { id: "other", context_length: 1 },
          { id: "qwen3", context_length: 16_384 },
        ],
      },
    },
  ],
  ["Ollama's running models", { "/api/ps": { models: [{ name: "qwen3:latest", context_length: 16_384 }] } }],
  [
    "LM Studio's loaded models",
    {
      "/props": { error: "Unexpected endpoint or method." },
      "/api/v1/models": {
        models: [
          {
            key: "qwen3",
            max_context_length: 262_144,
            loaded_instances: [{ id: "qwen3:2", config: { context_length: 16_384 } }],
          },
        ],
      },
    },
  ],
])("the context size is learned from %s", async (_, routes) => {
  const { models } = await local(routes);
  expect(await models.describe("qwen3")).toMatchObject({
    contextTokens: 16_384,
    maxReplyTokens: 4096,
    source: "server",
  });
});

test("a model that Ollama has not loaded is loaded, to learn its size", async () => {
  const running: object[] = [];
  const url = await serve((request, response) => {
    if (request.method === "POST" && request.url === "/api/generate")
      running.push({ name: "qwen3:8b", context_length: 4096 });
    response.writeHead(request.url?.startsWith("/api/") ? 200 : 404, { "content-type": "application/json" });
    response.end(JSON.stringify({ models: running }));
  });
  expect((await clientOf(url).models.describe("qwen3:8b")).contextTokens).toBe(4096);
});

test("a guess is replaced once the first request has loaded the model", async () => {
  const { api, models, send } = await local({});
  const model = await models.describe("qwen3");
  api.options.routes = {
    "/api/v1/models": {
      models: [{ key: "qwen3", loaded_instances: [{ id: "qwen3", config: { context_length: 8192 } }] }],
    },
  };
  await send({ model });
  expect((await models.describe("qwen3")).contextTokens).toBe(8192);
});

test("a server that never answers, or a bad address, leaves the table", async () => {
  const silent = await serve(() => {});
  for (const url of [silent, "no address"])
    expect(await clientOf(url).models.describe("claude-opus-5-6")).toEqual(tableModel("claude-opus-5-6"));
});

test("listing with a wrong key says so", async () => {
  const { models } = await connect({ apiKey: "another-dummy-key" });
  await expect(models.list()).rejects.toMatchObject({ kind: "auth" });
});
