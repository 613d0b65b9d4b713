import { join } from "node:path";
import { expect, test } from "vitest";
import type { RequestMessage } from "../../src/core/models/messages";
import type { ModelPort } from "../../src/core/models/port";
import { startChat } from "../support/chat";
import { broken, call, type FakeApiOptions, say, think, together } from "../support/fake-api";
import { CLOUD } from "../support/fake-api/clouds";
import { tempFolder } from "../support/folder";
import { connect, filler, KEY, setEnv, through, user } from "./fixture";
import { responsesAt, startProviders } from "./providers";

const MODELS = {
  "Chat Completions": "openai:qwen3",
  Responses: "openai:gpt-5.5",
  Bedrock: "bedrock:global.anthropic.claude-opus-5-6",
  Vertex: "vertex:claude-opus-5-6",
  Foundry: "foundry:claude-opus-5-6",
};

async function chatWithAll(api: FakeApiOptions = {}) {
  const chat = await startChat({
    files: { "a.txt": "the quiet river\n" },
    api: { binding: false, contextTokens: 1_000_000, models: { qwen3: {} }, ...api },
  });
  const providers = await startProviders(chat.api.url);
  const own = responsesAt(providers.fronts.openai.url);
  const portOf = (id: string): ModelPort => (id === MODELS.Responses ? own : providers.models);
  chat.host.models = {
    list: async () => [],
    describe: (id) => portOf(id).describe(id),
    send: (request, options) => portOf(request.model.id).send(request, options),
  };
  return { chat, ...providers };
}

async function providers(options?: FakeApiOptions) {
  const { api } = await connect({ contextTokens: 1_000_000, ...options });
  return { api, ...(await startProviders(api.url)) };
}

test.each(Object.entries(MODELS))("%s runs a chat through tools, an overflow and compaction", async (_, model) => {
  const { chat, refusals } = await chatWithAll({ enforcedLimit: 24_000, binding: !model.startsWith("openai:") });
  chat.settings.model = model;
  const look = together(think("Look first."), call("read_file", { path: "a.txt" }), call("list_files"));
  expect(await chat.turn("What is in a.txt?", look, say("A river."))).toMatchObject({ kind: "done" });
  expect(chat.requests("step").at(-1)?.results[0]).toContain("the quiet river");

  for (let part = 0; chat.rows("card").length < 2; part++) {
    expect(part).toBeLessThan(30);
    expect(await chat.turn(`Part ${part}`, say(filler(2500)))).toMatchObject({ kind: "done" });
    await chat.settled();
  }
  expect(chat.card.failure).toBeUndefined();
  expect(chat.chat.status().usage.limitSource).toBe("error");
  expect(chat.api.refusals()).toEqual([expect.stringContaining("prompt is too long")]);
  expect(refusals()).toEqual([]);
});

test("a chat moves through every provider, and each gets only its own reasoning and keys", async () => {
  const { chat, fronts, models, refusals } = await chatWithAll();
  const route = [...Object.values(MODELS), "claude-opus-5-6", MODELS.Responses, MODELS["Chat Completions"]];
  for (const [at, model] of route.entries()) {
    chat.settings.model = model;
    const id = model.startsWith("openai:") ? `functions.read_file:${at}` : `toolu_${at}${"x".repeat(50)}`;
    const step = together(think(`Thought ${at}`), call("read_file", { path: "a.txt" }, id));
    expect(await chat.turn(`Turn ${at}`, step, say("Read."))).toMatchObject({ kind: "done" });
  }
  expect([...refusals(), ...chat.api.refusals()]).toEqual([]);
  const sent = (front: keyof typeof fronts) => JSON.stringify(fronts[front].requests);
  expect(sent("openai")).toContain("sealed Thought 1");
  expect(sent("openai")).toContain('reasoning_content\\":\\"Thought 0');
  expect(sent("bedrock")).not.toMatch(/Thought [01]/);
  for (const front of ["openai", "bedrock", "vertex", "foundry"] as const) {
    expect(sent(front)).not.toMatch(/dummy-anthropic|x-stainless/);
    expect(sent(front).includes(KEY)).toBe(front === "openai");
  }
  expect(models.keys()).toEqual(
    expect.arrayContaining([KEY, "dummy-anthropic-key-1", "dummy-anthropic-header-1", "dummy-anthropic-token-1"]),
  );
});

test("a fallback model is not sent another provider's reasoning, nor a message that held nothing else", async () => {
  const { api, models } = await providers();
  const foreign = { type: "reasoning", text: "Hm.", provider: "openai", data: { id: "rs_1" } } as const;
  const messages: RequestMessage[] = [user("One"), { role: "assistant", content: [foreign] }, user("Two")];
  await through(models, "claude-opus-5-6").send({ messages });
  expect(api.requests[0]?.body.messages).toHaveLength(1);
});

test.each([
  [MODELS.Bedrock, "AWS_BEARER_TOKEN_BEDROCK"],
  [MODELS.Foundry, "ANTHROPIC_FOUNDRY_API_KEY"],
])("%s takes a key in %s, and says when it is wrong", async (id, variable) => {
  const { models } = await providers();
  setEnv({ [variable]: "dummy-wrong-key-1" });
  expect(await through(models, id).failure()).toMatchObject({
    kind: "auth",
    message: expect.stringContaining("API key"),
  });
  setEnv({ [variable]: CLOUD.token });
  expect((await through(models, id).send()).stop).toBe("complete");
});

test.each([
  [MODELS.Bedrock, "AWS_SHARED_CREDENTIALS_FILE", "aws sso login"],
  [MODELS.Vertex, "GOOGLE_APPLICATION_CREDENTIALS", "gcloud auth"],
  [MODELS.Foundry, "PATH", "az login"],
])("%s says how to sign in, and works once that is done", async (id, variable, advice) => {
  const { models } = await providers();
  const signedIn = process.env[variable];
  setEnv({ [variable]: join(tempFolder(), "missing") });
  expect(await through(models, id).failure()).toMatchObject({ kind: "auth", message: expect.stringContaining(advice) });
  setEnv({ [variable]: signedIn });
  expect((await through(models, id).send()).stop).toBe("complete");
});

test("Bedrock's own wordings are understood, also in the middle of a stream", async () => {
  const { models } = await providers({ overflow: "bedrock", enforcedLimit: 1000, steps: [broken("stream-error")] });
  const { failure, send } = through(models, MODELS.Bedrock);
  expect((await failure()).kind).toBe("rate");
  expect((await failure({ messages: [user(filler(2000))] })).kind).toBe("overflow");
  expect((await through(models, "bedrock:nonsense").failure()).kind).toBe("unavailable");
  expect((await send({ maxTokens: 0 })).bill.input).toBeGreaterThan(0);
});

test("the list holds every provider that is set up, and VS Code's models need the editor", async () => {
  const { models } = await providers({ models: { qwen3: {} } });
  const ids = (await models.list()).map(({ id }) => id);
  expect(ids).toEqual(expect.arrayContaining(["qwen3", "openai:qwen3", MODELS.Bedrock, MODELS.Vertex, MODELS.Foundry]));
  await expect(models.describe("vscode:copilot/auto")).rejects.toThrow("only in the editor");
});
