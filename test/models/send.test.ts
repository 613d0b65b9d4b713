import * as fc from "fast-check";
import { describe, expect, onTestFinished, test, vi } from "vitest";
import { requestJson } from "../../src/core/models/anthropic/request-body";
import type { Bill, RequestMessage } from "../../src/core/models/messages";
import { tableModel } from "../../src/core/models/model-table";
import { broken, call, cutCall, say, stopped, summary, think, together } from "../support/fake-api";
import { sendEvents } from "../support/fake-api/front";
import { clientOf, connect, filler, KEY, requestOf, serve, user } from "./fixture";

const promptTokens = ({ input, cacheRead, cacheWrite }: Bill) => input + cacheRead + cacheWrite;
const cached = (messages: RequestMessage[], lifetime: "5m" | "1h" = "5m") => ({
  messages,
  cache: { lifetime, at: messages.at(-1)?.content.slice(-1) ?? [] },
});
const streaming = (events: object[]) => serve((_, response) => sendEvents(response, events).end());

describe("a reply", () => {
  test("streams thinking, text and calls, and can be sent back as it came", async () => {
    const first = together(think("Look first."), say("日本語 😀 text"), call("read_file", { path: "a.ts" }, "toolu_1"));
    const { api, send } = await connect({ steps: [first], chunkSize: 3 });
    const streamed = { text: [] as string[], thinking: [] as string[] };
    const reply = await send({ effort: "high" }, { onDelta: (field, text) => streamed[field].push(text) });

    expect(streamed).toEqual({ thinking: ["Loo", "k f", "irs", "t."], text: ["日本語", " 😀 ", "tex", "t"] });
    expect(reply).toMatchObject({
      stop: "complete",
      content: [{ type: "reasoning", text: "Look first." }, ...first.content.slice(1)],
    });
    expect(api.requests[0]?.body).toMatchObject({
      thinking: { type: "adaptive", display: "summarized" },
      output_config: { effort: "high" },
    });
    const result: RequestMessage = {
      role: "user",
      content: [{ type: "tool_result", callId: "toolu_1", text: "" }],
    };
    await send({ messages: [user("Hello"), { role: "assistant", content: reply.content }, result] });
    expect(api.refusals()).toEqual([]);
  });

  test("from a model without thinking or effort is asked for without them", async () => {
    const { send } = await connect({ thinks: false });
    const reply = await send({ model: tableModel("claude-haiku-4-5"), effort: "high", tools: [], system: "" });
    expect(reply.content).toEqual([{ type: "text", text: "Done." }]);
  });

  test("loses its blank text, which could not be sent back", async () => {
    const { send } = await connect({ binding: false, steps: [together(say("\n\n"), call("read_file"))] });
    expect((await send()).content.map(({ type }) => type)).toEqual(["tool_use"]);
  });

  test("is put together from overlapping blocks that open without input", async () => {
    const start = (index: number) => ({
      type: "content_block_start",
      index,
      content_block: { type: "tool_use", id: `c${index}`, name: "f" },
    });
    const json = (index: number, partial_json: string) => ({
      type: "content_block_delta",
      index,
      delta: { type: "input_json_delta", partial_json },
    });
    const url = await streaming([
      { type: "message_start", message: { usage: { input_tokens: 7, cache_read_input_tokens: 90, output_tokens: 0 } } },
      ...[start(0), json(0, '{"a"'), start(1), start(2), json(1, '{"b":2}'), json(0, ":1}")],
      { type: "message_delta", delta: { stop_reason: "tool_use" }, usage: { output_tokens: 12, input_tokens: null } },
      { type: "message_stop" },
    ]);
    expect(await clientOf(url).send()).toMatchObject({
      content: [{ input: { a: 1 } }, { input: { b: 2 } }, { input: {} }],
      bill: { input: 7, cacheRead: 90, cacheWrite: 0, output: 12 },
    });
  });

  test.each(["reset", "early-end", "stream-error"] as const)(
    "that breaks (%s) is an error, with its cost",
    async (fault) => {
      const { failure } = await connect({ steps: [broken(fault, say(filler(400)))] });
      const error = await failure();
      expect(error.kind).toBe(fault === "stream-error" ? "overloaded" : "transient");
      expect(error.details.bill?.input).toBeGreaterThan(0);
    },
  );

  test("ends at once when it is stopped, and the server sees the client go", async () => {
    const { api, failure } = await connect({ steps: [{ ...say(filler(400)), stall: new Promise(() => {}) }] });
    const stop = new AbortController();
    const error = await failure({}, { signal: stop.signal, onDelta: () => stop.abort() });
    expect(error.details.bill?.output).toBeGreaterThan(10);
    await vi.waitFor(() => expect(api.requests[0]?.abandoned).toBe(true), 10_000);
  });
});

describe("a call whose input does not parse", () => {
  const cut = cutCall("write_file", '{"path":"a.ts","content":"hal');

  test("is kept, in a reply that is marked as cut off", async () => {
    const { send } = await connect({ binding: false, steps: [cut] });
    const reply = await send();
    expect(reply.stop).toBe("length");
    expect(reply.content).toEqual([expect.objectContaining({ name: "write_file", input: {} })]);
  });

  test.each([cut, cutCall("write_file", "[1]")])("is an error when the server calls it whole", async (reply) => {
    const { failure } = await connect({ steps: [stopped("tool_use", reply)] });
    expect(await failure()).toMatchObject({ kind: "transient", message: expect.stringContaining("write_file") });
  });

  test("is left out when the context ran out", async () => {
    const { send } = await connect({ binding: false, steps: [stopped("model_context_window_exceeded", cut)] });
    expect((await send()).content).toEqual([]);
  });
});

describe("usage", () => {
  test.each([
    ["counts cached tokens in", { usage: { input_tokens: 10_000, cache_read_input_tokens: 9000 } }],
    ["leaves cached tokens out", { usage: { input_tokens: 1000, cache_read_input_tokens: 9000 } }],
    ["leaves few cached tokens out", { usage: { input_tokens: 5500, cache_read_input_tokens: 4500 } }],
    ["repeats its usage event", { usage: { input_tokens: 1000, cache_read_input_tokens: 9000 }, repeatUsage: true }],
  ])("reads as the same context size from a server that %s", async (_, fields) => {
    const { send } = await connect({ steps: [{ ...say("Yes."), ...fields }] });
    const { bill } = await send({ messages: [user(filler(9000))] });
    expect(promptTokens(bill)).toBe(10_000);
    expect(bill.output).toBe(2);
  });

  test("is read by the server's own scale, when its tokens are much smaller than ours", async () => {
    const counted = (input_tokens: number, cache_read_input_tokens: number) => ({
      ...say("Yes."),
      usage: { input_tokens, cache_read_input_tokens },
    });
    const { send } = await connect({ steps: [counted(5000, 0), counted(5000, 5000)] });
    await send({ messages: [user(filler(1000))] });
    expect(promptTokens((await send({ messages: [user(filler(2000))] })).bill)).toBe(10_000);
  });
});

describe("the cache", () => {
  test("is renewed by a pre-warm, which writes nothing", async () => {
    let now = 0;
    const { api, send } = await connect({ now: () => now });
    const request = cached([user(filler(2000))]);
    const { cacheWrite } = (await send(request)).bill;
    now += 290_000;
    expect(await send({ ...request, maxTokens: 0 })).toMatchObject({
      content: [],
      bill: { cacheRead: cacheWrite, output: 0 },
    });
    now += 290_000;
    expect((await send(request)).bill).toMatchObject({ cacheRead: cacheWrite, cacheWrite: 0 });
    now += 310_000;
    expect((await send(request)).bill).toMatchObject({ cacheRead: 0, cacheWrite });
    expect(api.requests.map(({ kind }) => kind)).toEqual(["step", "warm", "step", "step"]);
  });

  test("keeps the system prompt when the messages are replaced, for an hour if asked", async () => {
    let now = 0;
    const { send } = await connect({ now: () => now });
    await send({ system: filler(1000), ...cached([user("One")], "1h") });
    now += 3_000_000;
    expect((await send({ system: filler(1000), ...cached([user("Two")], "1h") })).bill.cacheRead).toBeGreaterThan(1000);
  });
});

describe("a server summary", () => {
  test("comes back as text, billed from its iterations", async () => {
    const { api, send } = await connect({ summaries: [summary({ goal: "Fix the race." })] });
    const reply = await send({ serverSummary: "Hand over.", messages: [user(filler(1000))] });
    expect(reply).toMatchObject({
      stop: "complete",
      content: [{ type: "text", text: expect.stringContaining("Fix the race.") }],
    });
    expect(reply.bill).toMatchObject({ input: api.requests[0]?.tokens, output: api.requests[0]?.usage?.output_tokens });
    expect(api.requests[0]?.body.compaction).toEqual({ type: "summarize", instructions: "Hand over." });
  });

  test("that fails is empty, and still billed", async () => {
    const { send } = await connect({ summaries: [stopped("max_tokens", summary())] });
    const reply = await send({ serverSummary: "Hand over." });
    expect(reply).toMatchObject({ stop: "length", content: [] });
    expect(reply.bill.cost).toBeGreaterThan(0);
  });
});

describe("the request", () => {
  test("holds any text, with lone surrogates replaced and nothing else changed", () => {
    const unit = fc.constantFrom("\\", "u", "d83d", "\ud83d", "\ude00", '"', "\n", "語", "$&");
    return fc.assert(
      fc.property(fc.string({ unit }), (text) => {
        const block = { type: "tool_use", id: "a", name: "f", input: { [text]: text } } as const;
        const request = requestOf(cached([{ role: "assistant", content: [block] }, user(text)]));
        const [first, second] = JSON.parse(requestJson(request).toString()).messages;
        const clean = text.toWellFormed();
        expect(first.content[0].input).toEqual({ [clean]: clean });
        expect(second.content).toEqual([{ type: "text", text: clean, cache_control: { type: "ephemeral" } }]);
      }),
      { seed: 1, numRuns: 300 },
    );
  });

  test("takes no key and no header from the environment", async () => {
    onTestFinished(() => void vi.unstubAllEnvs());
    vi.stubEnv("ANTHROPIC_API_KEY", "dummy-from-environment");
    vi.stubEnv("ANTHROPIC_AUTH_TOKEN", "dummy-from-environment");
    vi.stubEnv("ANTHROPIC_CUSTOM_HEADERS", "x-api-key: dummy-from-environment\nauthorization: dummy-from-environment");
    const { api, send } = await connect();
    await clientOf(api.url, "").send();
    await send();
    expect(api.requests.map(({ headers }) => headers.authorization)).toEqual([undefined, `Bearer ${KEY}`]);
    expect(JSON.stringify(api.requests.map(({ headers }) => headers))).not.toContain("environment");
  });

  test.each(["/", "/v1", "/v1/", "/v1/messages", " \n"])(
    "reaches a base URL pasted with %j at its end",
    async (end) => {
      const { api } = await connect({ apiKey: KEY });
      expect((await clientOf(api.url + end, ` ${KEY}\n`).send()).stop).toBe("complete");
    },
  );
});
