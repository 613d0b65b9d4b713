import { describe, expect, test } from "vitest";
import type { RequestMessage } from "../../src/core/models/messages";
import { modelId } from "../../src/core/models/providers";
import { modelsAt } from "../../src/core/models/router";
import { filler, through, user } from "../models/fixture";
import { SLOW, startLlama } from "./llama-server";

describe.each(["anthropic", "openai"] as const)("over %s's protocol", (provider) => {
  const id = modelId(provider, "tiny");
  const client = async (contextTokens: number) =>
    through(modelsAt({ provider, baseUrl: await startLlama(contextTokens) }));

  test("llama-server needs no key, and tells its size and its overflows", SLOW, async () => {
    const { models, send, failure } = await client(4096);
    const model = await models.describe(id);
    expect(model).toMatchObject({ contextTokens: 4096, source: "server" });
    expect(await models.list()).toMatchObject([{ id, contextTokens: 4096 }]);

    const { kind, details } = await failure({ model, messages: [user(filler(1000))] });
    expect({ kind, limit: details.limit }).toEqual({ kind: "overflow", limit: 4096 });
    expect(details.counted).toBeGreaterThan(5000);
    expect((await send({ model, maxTokens: 0 })).content).toEqual([]);
  });

  test("its calls can be answered, and its count of the context grows with the history", SLOW, async () => {
    const { models, send } = await client(32_768);
    const model = await models.describe(id);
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

  test("an image is left out for its text-only model, and its refusal of one is understood", SLOW, async () => {
    const { models, send, failure } = await client(4096);
    const model = await models.describe(id);
    const messages: RequestMessage[] = [
      { role: "user", content: [{ type: "media", mediaType: "image/png", base64: "AAAA" }] },
    ];
    const notices: string[] = [];
    await send({ model, messages, maxTokens: 20 }, { onNotice: (text) => notices.push(text) });
    expect(notices).toEqual([expect.stringContaining("image/png")]);
    expect((await failure({ model: { ...model, media: undefined }, messages })).kind).toBe("media");
  });
});
