// Servers and gateways that stream in their own ways.
import type { ServerResponse } from "node:http";
import { json } from "node:stream/consumers";
import { describe, expect, onTestFinished, test, vi } from "vitest";
import type { RequestMessage } from "../../src/core/models/messages";
import { tableModel } from "../../src/core/models/model-table";
import { modelsAt } from "../../src/core/models/router";
import { call, httpError } from "../support/fake-api";
import { sendEvents } from "../support/fake-api/front";
import { sendJson } from "../support/fake-api/respond";
import { connect, serve, through, user } from "./fixture";
import { responsesAt } from "./providers";

type Events = (object | string)[];
// biome-ignore lint/suspicious/noExplicitAny: the tests look into bodies of three protocols.
type Body = Record<string, any>;

const START = { type: "message_start", message: { usage: { input_tokens: 50 } } };
const opens = (content_block: object) => ({ type: "content_block_start", index: 0, content_block });
const ends = (stop_reason: string) => ({ type: "message_delta", delta: { stop_reason }, usage: { output_tokens: 3 } });
const chunk = (delta: object, finish_reason?: string) => ({ choices: [{ delta, finish_reason }] });
const calls = (...tool_calls: object[]) => chunk({ tool_calls });
const fn = (name: string | undefined, json: string) => ({ function: { name, arguments: json } });
const HELLO = {
  anthropic: [START, opens({ type: "text", text: "Hello" }), ends("end_turn"), { type: "message_stop" }],
  openai: [chunk({ content: "Hello" }), chunk({}, "stop"), "[DONE]"],
};

/** A server that never ends a stream by itself. */
async function server(protocol: "anthropic" | "openai" | "responses", answer: (body: Body) => Events | object) {
  const [bodies, responses]: [Body[], ServerResponse[]] = [[], []];
  const baseUrl = await serve(async (request, response) => {
    if (request.method !== "POST") return sendJson(response, 404, {});
    const body = (await json(request)) as Body;
    const answered = answer(body);
    bodies.push(body);
    responses.push(response);
    if (Array.isArray(answered)) sendEvents(response, answered).flushHeaders();
    else sendJson(response, 400, answered);
  });
  const port = protocol === "responses" ? responsesAt(baseUrl) : modelsAt({ provider: protocol, baseUrl });
  return { bodies, responses, ...through(port, protocol === "anthropic" ? "claude-opus-5-6" : "openai:gpt-5.5") };
}

function fakeClock(): (seconds: number) => Promise<unknown> {
  vi.useFakeTimers({ toFake: ["setInterval", "clearInterval"] });
  onTestFinished(() => void vi.useRealTimers());
  return (seconds) => vi.advanceTimersByTimeAsync(seconds * 1000);
}

/** Resolves when the stream has got as far as its first text. `vi.waitFor` would move the fake clock. */
function firstText() {
  let onDelta = () => {};
  const arrived = new Promise<void>((resolve) => {
    onDelta = resolve;
  });
  return { arrived, onDelta };
}

describe.each(["anthropic", "openai"] as const)("over %s's protocol", (protocol) => {
  const begun = HELLO[protocol].slice(0, protocol === "anthropic" ? 2 : 1);

  test("a whole reply is not held up by a connection that stays open, which is then closed", async () => {
    fakeClock();
    const { send, responses } = await server(protocol, () => HELLO[protocol]);
    expect((await send()).content).toEqual([{ type: "text", text: "Hello" }]);
    await vi.waitFor(() => expect(responses[0]?.destroyed).toBe(true), 10_000);
  });

  test("a reply that lacks only its last event is whole", async () => {
    const pass = fakeClock();
    const { send } = await server(protocol, () => HELLO[protocol].slice(0, -1));
    const { arrived, onDelta } = firstText();
    const reply = send({}, { onDelta });
    await arrived;
    await pass(3);
    expect((await reply).stop).toBe("complete");
  });

  test("a call that is announced and not sent is worth another try", async () => {
    const ending =
      protocol === "anthropic" ? [ends("tool_use"), { type: "message_stop" }] : [chunk({}, "tool_calls"), "[DONE]"];
    const { failure } = await server(protocol, () => [...begun, ...ending]);
    expect(await failure()).toMatchObject({ kind: "transient", message: expect.stringContaining("sent none") });
  });

  test("a stream of pings is shown as a wait, and given up after 3 minutes, then after 6", async () => {
    const pass = fakeClock();
    const { failure, responses } = await server(protocol, () => begun);
    for (const minutes of [3, 6]) {
      const shown: (string | undefined)[] = [];
      const { arrived, onDelta } = firstText();
      const failed = failure({}, { onDelta, onProgress: (text) => shown.push(text) });
      await arrived;
      for (let passed = 0; passed < minutes * 60; passed += 30) {
        sendEvents(responses.at(-1) as ServerResponse, [protocol === "anthropic" ? { type: "ping" } : chunk({})]);
        await pass(30);
      }
      expect(await failed).toMatchObject({ kind: "transient", message: expect.stringContaining(`${minutes} minutes`) });
      expect([shown[0], shown.at(-1)]).toEqual(["Waiting for the model: nothing for 0:15", undefined]);
    }
  });

  test("a local model may be silent for most of an hour", async () => {
    const pass = fakeClock();
    const { send, responses, models } = await server(protocol, () => begun);
    const { arrived, onDelta } = firstText();
    const reply = send({ model: await models.describe("qwen3") }, { onDelta });
    await arrived;
    await pass(50 * 60);
    sendEvents(responses[0] as ServerResponse, HELLO[protocol].slice(begun.length));
    expect((await reply).stop).toBe("complete");
  });
});

test("two blocks under one index are two calls", async () => {
  const block = (id: string, partial_json: string) => [
    opens({ type: "tool_use", id, name: "f", input: {} }),
    { type: "content_block_delta", index: 0, delta: { type: "input_json_delta", partial_json } },
  ];
  const events = [
    START,
    ...block("a", '{"n":1}'),
    ...block("b", '{"n":2}'),
    ends("tool_use"),
    { type: "message_stop" },
  ];
  const { send } = await server("anthropic", () => events);
  expect((await send()).content).toMatchObject([{ input: { n: 1 } }, { input: { n: 2 } }]);
});

test.each<[string, object[]]>([
  [
    "one index",
    [
      { index: 0, id: "a", ...fn("f", '{"n":1}') },
      { index: 0, id: "b", ...fn("f", '{"n":2}') },
    ],
  ],
  ["no index or id", [fn("f", '{"n"'), fn(undefined, ":1}"), fn("f", ""), fn(undefined, '{"n":2}')]],
  [
    "one id",
    [
      { id: "a", ...fn("f", '{"n":1}') },
      { id: "a", ...fn("f", '{"n":2}') },
    ],
  ],
  [
    "id and name in every piece",
    [
      ["a", '{"n"'],
      ["b", '{"n":2}'],
      ["a", ":1}"],
      ["a", ""],
    ].map(([id, json = ""]) => ({ id, ...fn("f", json) })),
  ],
  ["objects for arguments", [1, 2].map((n) => ({ index: n, function: { name: "f", arguments: { n } } }))],
])("two calls that are sent with %s both arrive", async (_, deltas) => {
  const { send } = await server("openai", () => [...deltas.map((delta) => calls(delta)), chunk({}, "stop"), "[DONE]"]);
  expect((await send()).content).toMatchObject([1, 2].map((n) => ({ name: "f", input: { n } })));
});

test.each<["openai" | "responses", string, Events]>([
  ["openai", "transient", [chunk({ content: "Hal" }), "[DONE]"]],
  ["openai", "transient", [chunk({ content: "Hal" }, "error"), "[DONE]"]],
  ["openai", "transient", ["{broken"]],
  ["openai", "rate", [{ error: { code: 429, message: "Slow down" } }]],
  ["responses", "billing", [{ type: "error", code: "insufficient_quota", message: "No money" }]],
  ["responses", "overflow", [{ type: "response.failed", response: { error: { code: "context_length_exceeded" } } }]],
])("a failure inside a stream of %s is %s (%#)", async (protocol, kind, events) => {
  expect((await (await server(protocol, () => events)).failure()).kind).toBe(kind);
});

test("a large call is streamed eagerly, and shows its progress", async () => {
  const { api, send } = await connect({ steps: [call("write_file", { content: "word ".repeat(700) })] });
  const shown: (string | undefined)[] = [];
  await send({ maxTokens: 5000 }, { onProgress: (text) => shown.push(text) });
  expect(api.requests[0]?.body.tools).toMatchObject([{ eager_input_streaming: true }]);
  expect(shown).toEqual([...[1, 2, 3].map((size) => `Writing a call to write_file: ${size} kB`), undefined]);
});

describe("a field that a server refuses", () => {
  const history: RequestMessage[] = [
    user("Look"),
    { role: "assistant", content: [{ type: "tool_use", id: "toolu_1", name: "f", input: {} }] },
    { role: "user", content: [{ type: "tool_result", callId: "toolu_1", text: "Seen" }, ...user("Go on").content] },
  ];

  test.each<["anthropic" | "openai", string, (body: Body) => unknown]>([
    [
      "anthropic",
      "tools.0.custom.eager_input_streaming: Extra inputs are not permitted",
      (body) => !body.tools[0].eager_input_streaming,
    ],
    ["openai", "Unrecognized request argument supplied: stream_options", (body) => !body.stream_options],
    [
      "openai",
      "'max_tokens' is not supported with this model. Use 'max_completion_tokens' instead.",
      (body) => body.max_completion_tokens,
    ],
    [
      "openai",
      "The `reasoning_content` in the thinking mode must be passed back to the API.",
      (body) => "reasoning_content" in body.messages[2],
    ],
    [
      "openai",
      "Function call is missing a thought_signature in functionCall parts.",
      (body) => body.messages[2].tool_calls[0].extra_content,
    ],
    [
      "openai",
      "Tool call id was toolu_1 but must be a-z, A-Z, 0-9, with a length of 9.",
      (body) => body.messages[3].tool_call_id.length === 9,
    ],
    ["openai", "Unexpected role 'user' after role 'tool'", (body) => body.messages[4].role === "assistant"],
  ])("is sent in its other form from then on: %s, %s", async (protocol, message, suits) => {
    const { send, bodies } = await server(protocol, (body) => (suits(body) ? HELLO[protocol] : { message }));
    for (let times = 0; times < 2; times++) await send({ messages: history });
    expect(bodies).toHaveLength(3);
  });

  test("is reported if its other form is refused too", async () => {
    const refusal = httpError(400, "tools.0.eager_input_streaming: no");
    const { api, failure } = await connect({ reply: () => refusal });
    expect(await failure()).toMatchObject({ kind: "invalid", details: { malformed: true } });
    expect(api.requests).toHaveLength(2);
  });
});

test("Gemini's signature and OpenRouter's details go back as they came", async () => {
  const extra_content = { google: { thought_signature: "signed" } };
  const detail = (fields: object) => ({ reasoning_details: [{ type: "reasoning.text", index: 0, ...fields }] });
  const { send, bodies } = await server("openai", () => [
    chunk({ reasoning: "Hm", ...detail({ text: "Hm" }) }),
    chunk({ reasoning: ".", ...detail({ text: ".", signature: "s" }) }),
    calls({ id: "a", ...fn("f", "{}"), extra_content }),
    chunk({}, "tool_calls"),
    { usage: { prompt_tokens: 1000, completion_tokens: 10, prompt_tokens_details: { cached_tokens: 900 } } },
    "[DONE]",
  ]);
  const { content, bill } = await send();
  expect(bill).toMatchObject({ model: "openai:gpt-5.5", input: 100, cacheRead: 900, output: 10 });
  expect(bill.cost).toBeCloseTo((100 * 5 + 900 * 0.5 + 10 * 30) / 1e6, 9);
  await send({ messages: [user("Look"), { role: "assistant", content }] });
  expect(bodies[1]?.messages[2]).toMatchObject({
    ...detail({ text: "Hm.", signature: "s" }),
    tool_calls: [{ extra_content }],
  });
});

test.each([
  [
    "anthropic",
    [
      START,
      opens({ type: "server_tool_use", id: "s", name: "web_search" }),
      { type: "content_block_delta", index: 0, delta: { type: "input_json_delta", partial_json: "{}" } },
      opens({ type: "text", text: "It is 3." }),
      {
        type: "content_block_delta",
        index: 0,
        delta: { type: "citations_delta", citation: { url: "https://a.invalid", title: "A" } },
      },
      { ...ends("end_turn"), usage: { output_tokens: 3, server_tool_use: { web_search_requests: 2 } } },
      { type: "message_stop" },
    ],
  ],
  [
    "responses",
    [
      { type: "response.output_item.added", output_index: 2, item: { type: "message" } },
      { type: "response.output_text.delta", output_index: 2, delta: "It is 3." },
      {
        type: "response.output_item.done",
        output_index: 2,
        item: {
          type: "message",
          content: [
            { type: "output_text", annotations: [{ type: "url_citation", url: "https://a.invalid", title: "A" }] },
          ],
        },
      },
      { type: "response.completed", response: { output: [{ type: "web_search_call" }, { type: "web_search_call" }] } },
    ],
  ],
] as const)("a web search over %s gives its answer, its sources and its fee", async (protocol, events) => {
  const { send, bodies } = await server(protocol, () => [...events]);
  const { content, bill } = await send({ model: tableModel("unpriced"), tools: [], webSearch: true });
  expect(bodies[0]?.tools).toMatchObject([{ type: expect.stringMatching(/^web_search/) }]);
  expect(content).toMatchObject([{ text: "It is 3." }, { text: "\n\nSources:\n- A https://a.invalid" }]);
  expect(bill.cost).toBe(0.02);
});
