import { expect, test } from "vitest";
import { endpointOf } from "../../src/core/models/endpoint";
import type { RequestMessage } from "../../src/core/models/messages";
import { startChat } from "../support/chat";
import { httpError, OVERFLOW_WORDINGS, type OverflowWording, say, think, together } from "../support/fake-api";
import { clientOf, connect, filler, KEY, serve, user } from "./fixture";

test.each([
  ["auth", httpError(401)],
  ["billing", httpError(402)],
  ["billing", httpError(400, "Your credit balance is too low to access the API.")],
  ["billing", httpError(429, "Limit reached.", { code: "enforced_spend_limit_reached" })],
  ["unavailable", httpError(403)],
  ["unavailable", httpError(404, "model: claude-opus-5-6")],
  ["retention", httpError(400, "This model requires 30-day data retention.")],
  ["transient", httpError(408)],
  ["transient", httpError(409)],
  ["too-large", httpError(413)],
  ["too-large", httpError(400, "messages.0.content.0: image exceeds 10 MB maximum")],
  ["rate", httpError(429, "Too many tokens per minute: your prompt is too long for the rate limit.")],
  ["transient", httpError(500)],
  ["overflow", httpError(500, "prompt too long; exceeded max context length by 12 tokens")],
  ["transient", httpError(504)],
  ["overloaded", httpError(529)],
  ["overloaded", httpError(529, "Try again.", { code: "compaction_unavailable" })],
  ["invalid", httpError(400, "messages: text content blocks must be non-empty")],
])("an error is classed as %s, after one attempt (%#)", async (kind, reply) => {
  const { api, failure } = await connect({ steps: [reply] });
  expect(await failure()).toMatchObject({ kind, message: expect.stringContaining(reply.error?.message ?? "?") });
  expect(api.requests).toHaveLength(1);
});

test.each(Object.keys(OVERFLOW_WORDINGS) as OverflowWording[])(
  "an overflow as %s words it gives its figures",
  async (overflow) => {
    const { api, failure } = await connect({ overflow, enforcedLimit: 8192 });
    const { kind, details } = await failure({ messages: [user(filler(9000))], maxTokens: 500 });
    const counted = api.requests[0]?.tokens ?? 0;
    const full = { limit: 8192, counted, excess: counted - 8192 };
    const withReply = { ...full, excess: full.excess + 500 };
    const expected: Partial<Record<OverflowWording, object>> = {
      anthropic: full,
      "llama.cpp": full,
      "input-plus-output": withReply,
      openrouter: withReply,
      ollama: { excess: full.excess },
    };
    expect(kind).toBe(overflow === "unfamiliar" ? "invalid" : "overflow");
    expect(details).toEqual(expected[overflow] ?? {});
  },
);

test("figures are found inside a gateway's wrapping, in any letter case", async () => {
  const message =
    'litellm.ContextWindowExceededError: {"message":"Prompt is too long: 210,000 tokens > 200,000 maximum"}';
  const { failure } = await connect({ steps: [httpError(400, message)] });
  expect((await failure()).details).toEqual({ limit: 200_000, counted: 210_000, excess: 10_000 });
});

test("thinking behind an edited history is a binding error", async () => {
  const { send, failure } = await connect({ steps: [together(think("Hm."), say("Yes."))] });
  const reply: RequestMessage = { role: "assistant", content: (await send()).content };
  expect((await failure({ messages: [user("Edited"), reply, user("Go on")] })).kind).toBe("binding");
});

test.each([
  [{ "retry-after": "7" }, 7000],
  [{ "retry-after": "7", "retry-after-ms": "250" }, 250],
  [{ "retry-after": "soon" }, undefined],
  [{ "retry-after": "7", "x-should-retry": "false" }, Infinity],
  [{}, undefined],
])("the wait is read from %j", async (headers, retryAfterMs) => {
  const url = await serve((_, response) => response.writeHead(429, headers).end("<html>Slow down</html>"));
  expect(await clientOf(url).failure()).toMatchObject({ kind: "rate", details: { retryAfterMs } });
});

test("a refusal that the server asks to have retried is a passing one", async () => {
  const url = await serve((_, response) => response.writeHead(400, { "x-should-retry": "true" }).end("{}"));
  expect((await clientOf(url).failure()).kind).toBe("transient");
});

test("a key that the server echoes is masked", async () => {
  const { failure } = await connect({ steps: [httpError(401, `Incorrect key: ${KEY}`)] });
  expect((await failure()).message).toContain("Incorrect key: [secret masked]");
});

test("a server that wants a key says so when none is set", async () => {
  const { api } = await connect({ apiKey: KEY });
  expect(await clientOf(api.url, "").failure()).toMatchObject({
    kind: "auth",
    message: expect.stringContaining("none is set"),
  });
});

test("a redirect is reported and not followed, so the key stays where it was meant to go", async () => {
  const { api } = await connect();
  const url = await serve((request, response) => response.writeHead(307, { location: api.url + request.url }).end());
  expect(await clientOf(url).failure()).toMatchObject({ kind: "invalid", message: expect.stringContaining(api.url) });
  expect(api.requests).toEqual([]);
});

test("a server that is down is unreachable, and one that hangs up is worth another try", async () => {
  const { api, failure } = await connect();
  await api.close();
  expect(await failure()).toMatchObject({ kind: "unreachable", message: expect.stringContaining(api.url) });
  const rude = await serve((request) => request.socket.destroy());
  expect((await clientOf(rude).failure()).kind).toBe("transient");
});

test("a web page at the base URL is not taken for a broken reply", async () => {
  const url = await serve((_, response) =>
    response.writeHead(200, { "content-type": "text/html" }).end("<p>Sign in</p>"),
  );
  expect(await clientOf(url).failure()).toMatchObject({
    kind: "invalid",
    message: expect.stringContaining("base URL"),
  });
});

test.each([
  [{}, "No API key is set"],
  [{ baseUrl: "localhost:11434" }, "must begin with http://"],
  [{ baseUrl: "http://me:secret@localhost" }, "cannot hold a user name"],
  [{ baseUrl: "http://localhost", apiKey: "dummy…key" }, "Enter it again"],
])("the connection %j is refused before anything is sent", (connection, message) => {
  expect(() => endpointOf(connection)).toThrow(message);
});

test("a prompt that the server silently cut to its context size is an overflow", async () => {
  const { models, failure } = await connect({
    contextTokens: 8192,
    steps: [{ ...say("Yes."), usage: { input_tokens: 8192 } }],
  });
  expect(await failure({ model: await models.describe("qwen3") })).toMatchObject({
    kind: "overflow",
    details: { limit: 8192 },
  });
});

test("a kept connection that the server has closed is replaced without an error of its own", async () => {
  const used = new Set<unknown>();
  const url = await serve(({ socket }, response) => {
    if (used.has(socket)) socket.destroy();
    else response.writeHead(402).end();
    used.add(socket);
  });
  const { failure } = clientOf(url);
  for (let times = 0; times < 3; times++) expect((await failure()).kind).toBe("billing");
});

test.each([
  ["the prompt is longer than the context length currently available to the model; shorten the prompt", {}],
  ["the input length exceeds the context length", {}],
  ["Your input exceeds the context window of this model.", {}],
  ["The input token count (9000) exceeds the maximum number of tokens allowed (8192).", { limit: 8192, counted: 9000 }],
  [
    "'max_tokens' is too large: 1000. This model's maximum context length is 8192 tokens and your request has 8000 input tokens",
    { limit: 8192, counted: 8000 },
  ],
])("%j is an overflow", async (message, details) => {
  const { failure } = await connect({ steps: [httpError(400, message)] });
  expect(await failure()).toMatchObject({ kind: "overflow", details });
});

test.each([
  [httpError(500, "image input is not supported - hint: if this is unexpected, you may need to provide the mmproj")],
  [httpError(400, "Failed to load image or audio file")],
  [httpError(404, "No endpoints found that support image input")],
  [httpError(400, "messages[1]: unknown variant `image_url`, expected `text`")],
])("a refused image is told apart, if the request has one (%#)", async (refusal) => {
  const { failure } = await connect({ reply: () => refusal });
  const content = [{ type: "media", mediaType: "image/png", base64: "AAAA" } as const];
  expect((await failure({ messages: [{ role: "user", content }] })).kind).toBe("media");
  expect((await failure()).kind).not.toBe("media");
});

test("only a refusal that names a field of the request is marked as malformed", async () => {
  const { failure } = await connect({
    steps: [httpError(400, "messages.3: bad"), httpError(400, "Rejected by policy.")],
  });
  expect([(await failure()).details.malformed, (await failure()).details.malformed]).toEqual([true, undefined]);
});

test("a chat whose image is refused drops it with a notice, at the first refusal, and goes on", async () => {
  const refusal = httpError(500, "image input is not supported");
  const chat = await startChat({
    api: { reply: ({ body }) => (JSON.stringify(body.messages).includes('"type":"image"') ? refusal : undefined) },
  });
  const image = { kind: "image", label: "a.png", mediaType: "image/png", base64: "AAAA", width: 1, height: 1 } as const;
  expect(await chat.turn({ text: "See.", attachments: [image] })).toEqual({ kind: "done" });
  expect(await chat.turn("And now?")).toEqual({ kind: "done" });
  expect(chat.requests("step")).toHaveLength(3);
  expect(chat.notices()).toEqual([expect.stringContaining("image")]);
});
