import { expect, test } from "vitest";
import { call, hold, say, think, together } from "../support/fake-api";
import type { Block } from "../support/fake-api/wire";
import { connect, filler } from "./fixture";

const user = (...content: object[]) => ({ role: "user", content });
const assistant = (...content: object[]) => ({ role: "assistant", content });
const text = (text: string, fields = {}) => ({ type: "text", text, ...fields });
const use = (id: string) => ({ type: "tool_use", id, name: "f", input: {} });
const result = (id: string, fields = {}) => ({ type: "tool_result", tool_use_id: id, content: "ok", ...fields });
const hi = user(text("Hi"));
const mark = (ttl?: string) => ({ cache_control: { type: "ephemeral", ttl } });

async function post(url: string, messages: object[], fields = {}) {
  const body = JSON.stringify({ model: "m", max_tokens: 100, messages, ...fields });
  const response = await fetch(`${url}/v1/messages`, { method: "POST", body });
  return (await response.json()) as {
    content: Block[];
    stop_reason: string;
    usage: Record<string, number>;
    error?: { message: string };
  };
}

test.each<[string, object[], object?]>([
  ["without `tool_result` blocks", [hi, assistant(use("a")), hi]],
  ["without `tool_result` blocks", [hi, assistant(use("a")), user(text("First"), result("a"))]],
  ["unexpected `tool_use_id`", [user(result("a"))]],
  ["a single result", [hi, assistant(use("a")), user(result("a"), result("a"))]],
  ["must be unique", [hi, assistant(use("a")), user(result("a")), assistant(use("a")), user(result("a"))]],
  ["must be non-empty", [user(text(""))]],
  ["non-whitespace", [user(text(" \n"))]],
  ["non-empty content", [user()]],
  ["if `is_error` is true", [hi, assistant(use("a")), user(result("a", { content: "", is_error: true }))]],
  ["prefill", [hi, assistant(text("So"))]],
  ["cannot be `thinking`", [hi, assistant({ type: "thinking", thinking: "", signature: "x" }), hi]],
  ["Invalid `signature`", [hi, assistant({ type: "thinking", thinking: "", signature: "x" }, text("So")), hi]],
  ["no low surrogate", [hi, assistant({ ...use("a"), input: { path: "\ud83d" } }), user(result("a"))]],
  ["Extra inputs", [user(text("Hi", { tokens: 1 }))]],
  ["maximum of 4", [user(...Array(5).fill(text("Hi", mark())))]],
  ["must not come after", [user(text("a", mark()), text("b", mark("1h")))]],
  ["too many images", [user(...Array(101).fill({ type: "image", source: { data: "" } }))]],
  ["prompt is too long", [user(text(filler(20_000)))]],
  ["output tokens", [hi], { max_tokens: 10_001 }],
  ["max_tokens: 0", [hi], { max_tokens: 0, stream: true }],
  ["Sampling", [hi], { temperature: 0 }],
  ["forced tool use", [hi], { tool_choice: { type: "any" } }],
  ["compaction: Extra inputs", [hi], { compaction: { type: "summarize" } }],
])("the fake API refuses with %j", async (message, messages, fields) => {
  const { api } = await connect();
  expect((await post(api.url, messages, fields)).error?.message).toContain(message);
  expect(api.refusals()).toHaveLength(1);
});

test("thinking may be left out at either end, but not in the middle, and is dropped for another model", async () => {
  const { api } = await connect({ reply: ({ tokens }) => together(think(`At ${tokens}.`), say("Yes.")) });
  const replies: Block[][] = [];
  const history = (without?: number) => [
    hi,
    ...replies.flatMap((content, at) => [assistant(...content.slice(at === without ? 1 : 0)), hi]),
  ];
  while (replies.length < 3) replies.push((await post(api.url, history())).content);

  const errorOf = async (messages: object[], fields = {}) => (await post(api.url, messages, fields)).error?.message;
  expect(await errorOf(history(0))).toBeUndefined();
  expect(await errorOf(history(2))).toBeUndefined();
  expect(await errorOf(history(1))).toContain("bound to a different conversation");
  expect(await errorOf(history(), { system: "Changed" })).toContain("bound to a different conversation");
  expect(await errorOf(history(), { system: "Changed", model: "other" })).toBeUndefined();
  expect(await errorOf([hi, assistant({ ...replies[0]?.[0], thinking: "Cut" }, text("Yes.")), hi])).toContain(
    "cannot be modified",
  );
});

test("a breakpoint looks back 20 positions, and a run of calls or results is one", async () => {
  const { api } = await connect();
  const readAfter = async (name: string, later: object[]) => {
    const opening = text(`${name} ${filler(600)}`);
    await post(api.url, [user({ ...opening, ...mark() })]);
    return (await post(api.url, [user(opening), ...later, user(text("End", mark()))])).usage.cache_read_input_tokens;
  };
  const ids = Array.from({ length: 30 }, (_, n) => `c${n}`);
  expect(await readAfter("near", Array(18).fill(hi))).toBeGreaterThan(600);
  expect(await readAfter("far", Array(19).fill(hi))).toBe(0);
  expect(await readAfter("calls", [assistant(...ids.map(use)), user(...ids.map((id) => result(id)))])).toBeGreaterThan(
    600,
  );
});

test("a reply is cut at the output limit, or where the context ends", async () => {
  const { api } = await connect({ reply: () => call("f", { text: filler(500) }) });
  expect((await post(api.url, [hi])).stop_reason).toBe("max_tokens");
  expect((await post(api.url, [user(text(filler(19_950)))])).stop_reason).toBe("model_context_window_exceeded");
});

test("a held summary does not hold up steps", async () => {
  const held = hold();
  const { api } = await connect({ summaries: [held.reply] });
  const pending = post(api.url, [user(text("Answer in <summary> tags."))]);
  await api.waitFor(({ kind }) => kind === "summary");
  expect((await post(api.url, [hi])).stop_reason).toBe("end_turn");
  held.release(say("Late."));
  expect((await pending).content).toEqual([text("Late.")]);
});
