import { expect, test } from "vitest";
import type { Settings } from "../../src/core/base/settings";
import { modelId, type Provider } from "../../src/core/models/providers";
import { modelsAt } from "../../src/core/models/router";
import { startChat } from "../support/chat";
import { SLOW, startLlama } from "./llama-server";

const CONTEXT_TOKENS = 20_480;
const PROTOCOLS = ["anthropic", "openai"] as const;
const RULE = "Never touch migrations/.";

/** Nobody is there to approve, so a gibberish edit or command is refused. */
async function chatOnLlama(provider: Provider, settings: Partial<Settings> = {}) {
  const models = modelsAt({ provider, baseUrl: await startLlama(CONTEXT_TOKENS) });
  const chat = await startChat({
    host: { models },
    settings: { model: modelId(provider, "tiny"), permissionMode: "ask", ...settings },
  });
  /** Goes on until there have been this many compactions. A limit may pause a model so confused; no turn may fail. */
  async function talkUntil(cards: number): Promise<void> {
    for (let n = 0; chat.rows("card").length < cards; n++) {
      expect(n, chat.notices().join("\n")).toBeLessThan(60);
      const end = await chat.turn(`Part ${n}. ${"Keep the handler and its version field as they are. ".repeat(20)}`);
      expect(end.kind, chat.notices().at(-1)).not.toBe("failed");
      await chat.settled();
    }
  }
  return { chat, talkUntil };
}

test.each(PROTOCOLS)("%s: a chat lives through compactions and a reload, and keeps a pin", SLOW, async (provider) => {
  const { chat, talkUntil } = await chatOnLlama(provider);
  await chat.turn(RULE);
  chat.chat.memory.pin(chat.rows("user")[0]?.id ?? -1, true);
  await talkUntil(2);
  await chat.reload();
  await talkUntil(4);

  const { limit, reserve, limitSource, tokens } = chat.chat.status().usage;
  expect({ context: limit + reserve, limitSource }).toEqual({ context: CONTEXT_TOKENS, limitSource: "server" });
  expect(tokens).toBeLessThan(CONTEXT_TOKENS);
  expect(await chat.chat.memory.nextRequest()).toContain(RULE);
});

test.each(PROTOCOLS)("%s: a real overflow teaches a chat that expected more room", SLOW, async (provider) => {
  const { chat, talkUntil } = await chatOnLlama(provider, { contextLimit: 128_000 });
  await talkUntil(2);
  const { limit, limitSource } = chat.chat.status().usage;
  expect(limitSource).toBe("error");
  expect(limit).toBeLessThan(CONTEXT_TOKENS);
});
