import { describe, expect, test } from "vitest";
import type { MediaType, RequestMessage } from "../../src/core/models/messages";
import { tableModel } from "../../src/core/models/model-table";
import { say } from "../support/fake-api";
import { clientOf, connect, filler, serve, through, user } from "./fixture";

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
  expect(await models.describe("team/small")).toMatchObject(expected);
  expect(await models.list()).toContainEqual(expect.objectContaining(expected));
  expect(await models.describe("claude-next")).toMatchObject({
    thinking: "adaptive",
    efforts: expect.arrayContaining(["max"]),
  });
  api.options.modelsApi = false;
  expect(await models.describe("team/small")).toMatchObject(expected);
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
  expect(await models.describe("claude-sonnet-4-20250514")).toMatchObject({ source: "table", thinking: "none" });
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

describe("a prompt that Ollama cuts and answers", () => {
  const running = (context_length: number) => ({ "/api/ps": { models: [{ name: "qwen3", context_length }] } });
  const counting = (input_tokens: number) => ({ ...say("Yes."), usage: { input_tokens } });
  const sized = (tokens: number) => ({ messages: [user(filler(tokens))] });

  async function ollama() {
    const { api, models } = await connect({ modelsApi: false, routes: running(8192), contextTokens: 100_000 });
    return { api, ...through(models, "qwen3") };
  }

  test.each([
    ["is halved", 4098],
    ["loses its oldest messages", 7900],
    ["loses most of its messages", 1500],
  ])("is an overflow when it %s", async (_, counted) => {
    const { api, send, failure } = await ollama();
    api.steps.push(counting(7000), counting(counted));
    await send(sized(7000));
    expect(await failure(sized(9000))).toMatchObject({ kind: "overflow", details: { limit: 8192 } });
  });

  test("is noticed in a first request, and when the model was loaded again with a smaller size", async () => {
    const { api, models, failure } = await ollama();
    await models.describe("qwen3");
    api.options.routes = running(2048);
    api.steps.push(counting(1026));
    expect(await failure(sized(6000))).toMatchObject({ kind: "overflow", details: { limit: 2048 } });
  });

  test("is not seen where a frugal tokenizer counts less than we do, or the chat was compacted", async () => {
    const { api, send } = await ollama();
    for (const tokens of [6000, 9000, 11_000, 2000]) {
      api.steps.push(counting(tokens * 0.7));
      expect((await send(sized(tokens))).stop).toBe("complete");
    }
  });
});

test("an image that the model does not take is left out, with a notice, also from a tool's result", async () => {
  const image = (mediaType: MediaType) => ({ type: "media", mediaType, base64: "AAAA" }) as const;
  const { api, models } = await local({ "/props": { default_generation_settings: {}, modalities: { vision: true } } });
  const messages: RequestMessage[] = [
    { role: "user", content: [image("image/png"), image("image/webp")] },
    { role: "assistant", content: [{ type: "tool_use", id: "a", name: "f", input: {} }] },
    { role: "user", content: [{ type: "tool_result", callId: "a", text: "b.pdf", media: [image("application/pdf")] }] },
  ];
  const notices: string[] = [];
  await through(models, "qwen3").send({ messages }, { onNotice: (text) => notices.push(text) });
  expect(JSON.stringify(api.requests[0]?.body).match(/(?<="media_type":")[^"]+/g)).toEqual(["image/png"]);
  expect(notices).toEqual(["image/webp", "application/pdf"].map((type) => expect.stringContaining(type)));
});
