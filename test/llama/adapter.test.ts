import { expect, test } from "vitest";
import type { RequestMessage } from "../../src/core/models/messages";
import { clientOf, filler, user } from "../models/fixture";
import { SLOW, startLlama } from "./llama-server";

test("llama-server needs no key, and tells its size and its overflows", SLOW, async () => {
  const { models, send, failure } = clientOf(await startLlama(4096), "");
  const model = await models.describe("tiny");
  expect(model).toMatchObject({ contextTokens: 4096, source: "server" });
  expect(await models.list()).toEqual([model]);

  const { kind, details } = await failure({ model, messages: [user(filler(1000))] });
  expect({ kind, limit: details.limit }).toEqual({ kind: "overflow", limit: 4096 });
  expect(details.counted).toBeGreaterThan(5000);
  expect((await send({ model, maxTokens: 0 })).content).toEqual([]);
});

test("its calls can be answered, and its count of the context grows with the history", SLOW, async () => {
  const { models, send } = clientOf(await startLlama(32_768), "");
  const model = await models.describe("tiny");
  const messages = [user("Hello")];
  const sizes: number[] = [];
  let calls = 0;
  while (sizes.length < 20) {
    const { content, bill } = await send({ model, messages: [...messages], maxTokens: 400 });
    sizes.push(bill.input + bill.cacheRead);
    const results = content.flatMap((block): RequestMessage["content"] =>
      block.type === "tool_use" ? [{ type: "tool_result", callId: block.id, text: "ok" }] : [],
    );
    calls += results.length;
    if (content.length > 0) messages.push({ role: "assistant", content });
    messages.push({ role: "user", content: [...results, ...user(filler(100)).content] });
  }
  expect(calls).toBeGreaterThan(0);
  expect(sizes.slice(1).filter((size, at) => size < (sizes[at] ?? 0) + 500)).toEqual([]);
});
