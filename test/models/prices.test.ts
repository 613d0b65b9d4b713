import { expect, test } from "vitest";
import { formatSpending } from "../../src/core/chat/spending";
import { catalogueModel } from "../../src/core/models/catalogue";
import { endpointOf } from "../../src/core/models/endpoint";
import { costOf } from "../../src/core/models/model-table";
import type { Connection } from "../../src/core/models/providers";
import { ModelRouter } from "../../src/core/models/router";
import { startChat } from "../support/chat";
import { call, say } from "../support/fake-api";
import { connect, filler, through, user } from "./fixture";

// The catalogue is only looked up here: no address is contacted.
const priceOf = async (id: string, connection: Connection = {}) =>
  (await catalogueModel(id, endpointOf({ apiKey: "dummy", ...connection }))).price;

test.each<[string, Connection, number | undefined]>([
  ["claude-sonnet-5", {}, 2],
  ["claude-opus-5", {}, 5],
  ["claude-3-5-haiku-20241022", {}, 0.8],
  ["anthropic/claude-opus-5.6", { baseUrl: "https://gateway.invalid" }, 4],
  ["bedrock:global.anthropic.claude-opus-5", { provider: "bedrock" }, 5],
  ["bedrock:us.anthropic.claude-opus-5-6", { provider: "bedrock" }, 4.4],
  ["bedrock:us.anthropic.claude-sonnet-4-5-20250929-v1:0", { provider: "bedrock" }, 3.3],
  ["vertex:claude-sonnet-4-5@20250929", { provider: "vertex" }, 3],
  ["openai:gpt-5", { provider: "openai" }, 1.25],
  ["openai:openai/gpt-5", { provider: "openai", baseUrl: "https://gateway.invalid" }, 1.25],
  ["company-model", { baseUrl: "https://gateway.invalid" }, undefined],
])("%s at %j costs %s dollars for a million tokens of input", async (id, connection, dollars) => {
  expect((await priceOf(id, connection))?.input.toFixed(4)).toBe(dollars?.toFixed(4));
});

test("a request is priced by model, cache lifetime and prompt length", async () => {
  const tokens = { input: 1e4, cacheRead: 1e4, cacheWrite: 1e4, output: 1e4 };
  const cents = async (id: string, lifetime: "5m" | "1h", cacheRead = 1e4) =>
    100 * costOf({ ...tokens, cacheRead }, await priceOf(id), lifetime);
  expect(await cents("claude-opus-5-6", "5m")).toBeCloseTo(4 + 0.2 + 5 + 20, 6);
  expect(await cents("claude-opus-5-6", "1h")).toBeCloseTo(4 + 0.2 + 8 + 20, 6);
  expect(await cents("claude-haiku-5-5", "5m")).toBeCloseTo(0.1 + 0.01 + 0.125 + 0.5, 6);
  expect(await cents("claude-haiku-5-5", "5m", 1e5)).toBeCloseTo(0.5 + 0.5 + 0.625 + 2.5, 6);
  expect(await cents("claude-sonnet-4-5", "1h", 2e5)).toBeCloseTo(6 + 12 + 12 + 22.5, 6);
});

test("the user's own price wins, and a server's list fills a gap", async () => {
  const listing = { data: [{ id: "listed", pricing: { prompt: "0.000002", completion: "0.000008" } }] };
  const { api } = await connect({ modelsApi: false, routes: { "/v1/models": listing } });
  const models = new ModelRouter({
    connection: () => ({ baseUrl: api.url }),
    prices: () => ({ "claude-opus-5-6": { input: 1e6, output: 0 } }),
  });
  const { bill } = await through(models, "claude-opus-5-6").send();
  expect(bill.cost).toBe(bill.input);
  expect((await models.describe("listed")).price).toMatchObject({ input: 2, output: 8 });
  expect((await models.describe("constructor")).price).toBeUndefined();
});

test("a model that Ollama runs is free, whatever its name", async () => {
  const routes = { "/api/ps": { models: [{ name: "deepseek-r1:8b", context_length: 8192 }] } };
  const { models } = await connect({ modelsApi: false, routes });
  expect(await models.describe("deepseek-r1:8b")).toMatchObject({ price: { input: 0, output: 0 }, local: true });
});

test.each([-1e9, 0, "many"])(
  "an input count of %j gives no negative bill, and does not make a request free",
  async (count) => {
    const usage = { input_tokens: count as number, output_tokens: -5 };
    const { send } = await connect({ steps: [{ ...say("Yes."), usage }] });
    const { bill } = await send({ messages: [user(filler(1000))] });
    expect(Math.min(bill.input, bill.output)).toBe(0);
    expect(bill.cost).toBeGreaterThan(0.004);
  },
);

test("a model with no known price says so, and its turn is limited in tokens", async () => {
  const chat = await startChat({ settings: { model: "company-model", maxTurnTokens: 3000 } });
  const step = (path: string) => ({ ...call("list_files", { path }), usage: { input_tokens: 2000 } });
  const end = await chat.turn("Look", step("a"), step("b"), step("c"));
  expect(end).toMatchObject({ kind: "paused", message: expect.stringContaining("maxTurnTokens") });
  expect(chat.requests("step")).toHaveLength(2);
  await chat.reload();
  expect(formatSpending(chat.chat.status())).toBe("price unknown");
});
