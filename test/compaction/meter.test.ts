import { randomBytes } from "node:crypto";
import { readdirSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { parseWindowSize } from "../../src/core/base/window-size";
import { Chat } from "../../src/core/chat/chat";
import type { PromptAttachment } from "../../src/core/chat/view";
import { startChat } from "../support/chat";
import { call, say, together } from "../support/fake-api";
import { talk, workAndCompact } from "../support/work";

const image = (bytes: number): PromptAttachment => ({
  kind: "image",
  label: "shot.png",
  mediaType: "image/png",
  base64: randomBytes(bytes).toString("base64"),
  width: 1120,
  height: 840,
});

test("the meter drops at once after a compaction, as an estimate that each chat keeps through a reload", async () => {
  const chat = await startChat({ settings: { compaction: "manual" } });
  await chat.turn("Go.", ...talk(24));
  expect(chat.chat.status().usage).toMatchObject({
    estimated: false,
    tokens: expect.toSatisfy((tokens) => tokens > 13_000),
  });
  await chat.turn("/compact");
  const { usage } = chat.chat.status();
  expect(usage).toMatchObject({ estimated: true, tokens: chat.card.tokensAfter });
  expect(Object.values(usage.categories).reduce((sum, tokens) => sum + tokens)).toBe(usage.tokens);
  expect(Chat.create(chat.host).status().usage.tokens).toBeLessThan(usage.tokens);
  await chat.reload();
  expect(chat.chat.status().usage.tokens).toBe(usage.tokens);
  chat.settings.compaction = "automatic";
  expect((await chat.nextRequest()).tokens / usage.tokens).toBeCloseTo(1, 0);
  expect(chat.requests("summary")).toHaveLength(1);
});

test.each([
  { usage: { input_tokens: 1000, cache_read_input_tokens: 9000, cache_creation_input_tokens: 0 } },
  { usage: { input_tokens: 1000, cache_read_input_tokens: 9000, cache_creation_input_tokens: 0 }, repeatUsage: true },
])("the meter shows the last request's size, not a running total (%#)", async (report) => {
  const chat = await startChat();
  for (const prompt of ["One.", "Two."]) await chat.turn(prompt, { ...say("Yes."), ...report });
  expect(chat.chat.status().usage.tokens).toBeCloseTo(10_000, -2.2);
  expect(chat.chat.status().cacheHitRate).toBeCloseTo(0.9);
  expect(chat.requests("summary")).toEqual([]);
});

test("Japanese is estimated as closely as English", async () => {
  const chat = await startChat({ api: { contextTokens: 100_000 } });
  await chat.turn("Hello.");
  await chat.start("注文の更新で競合状態が起きるため、楽観的ロックを使います。".repeat(300), new Promise(() => {}));
  const { tokens } = await chat.api.waitFor(({ tokens }) => tokens > 5000);
  expect(Math.abs(chat.chat.status().usage.tokens / tokens - 1)).toBeLessThan(0.15);
});

test("a large screenshot counts for its tokens; too many bytes shed old images, each stored once", async () => {
  const chat = await startChat({ api: { contextTokens: 100_000, maxBytes: 4_000_000 } });
  await chat.turn({ text: "See.", attachments: [image(2_000_000)] });
  expect(chat.chat.status().usage.tokens).toBeLessThan(4000);
  for (let n = 0; n < 20; n++)
    expect(await chat.turn({ text: "And.", attachments: [image(100_000)] })).toEqual({ kind: "done" });
  expect(chat.requests("summary")).toEqual([]);
  expect(chat.requests("step").at(-1)?.text).toContain("[Image no longer sent: shot.png]");
  expect(JSON.stringify(chat.requests("step").at(-1)?.body.messages.at(-1))).toContain('"image"');
  await workAndCompact(chat);
  expect(readdirSync(join(chat.host.home, "chats", chat.chat.id, "blobs"))).toHaveLength(21);
});

test("compaction starts at exactly the mark that the meter shows", async () => {
  const chat = await startChat();
  await chat.turn("Go.", ...talk(6));
  const reporting = (input_tokens: number) => ({
    ...together(say("Hm."), call("list_files")),
    usage: { input_tokens, cache_read_input_tokens: 0, cache_creation_input_tokens: 0, output_tokens: 1 },
  });
  const start = chat.chat.status().usage.start ?? 0;
  let [shown, summarising] = [0, false];
  const look = () => {
    [shown, summarising] = [chat.chat.status().usage.tokens, chat.chat.status().summarising];
    return say("Done.");
  };
  chat.api.summaries.push(new Promise(() => {}));
  await chat.turn("Probe.", reporting(start - 500), look);
  const added = shown - (start - 500);
  await chat.turn("Just under.", reporting(start - added - 3), look);
  expect([shown < start, summarising]).toEqual([true, false]);
  await chat.turn("Just over.", reporting(start - added + 3), look);
  expect([shown >= start, summarising]).toEqual([true, true]);
});

test.each([
  ["auto", "auto"],
  [" AUTO ", "auto"],
  ["500k", 500_000],
  ["1M", 1_000_000],
  ["0.5m", 500_000],
  ["200000", 200_000],
  ["200,000", 200_000],
  ["200", 200_000],
  ["２００Ｋ", 200_000],
])("the window size %j is %j", (text, size) => expect(parseWindowSize(text)).toBe(size));

test.each(["", "big", "-200k", "99k", "2M", "5000", "200kb"])("the window size %j is refused, by name", (text) => {
  expect(() => parseWindowSize(text)).toThrow(`"${text}"`);
});

test("the variable wins over the flag, the flag over a model's own value, and that over the setting", async () => {
  const autocompact: { environment?: string; flag?: string } = {};
  const chat = await startChat({ api: { contextTokens: 1_000_000 }, host: { autocompact } });
  const usage = () => chat.chat.status().usage;
  await chat.chat.refresh();
  expect(usage()).toMatchObject({
    window: 100_000,
    start: 80_000,
    hard: false,
    windowSource: "default",
    limit: 968_000,
  });
  await chat.turn("/autocompact 500k");
  expect(chat.settings.autocompact).toBe("500k");
  expect(usage()).toMatchObject({ window: 500_000, start: 460_000, hard: true, windowSource: "setting" });
  chat.settings.autocompactByModel = { [chat.settings.model]: "400k" };
  expect(usage()).toMatchObject({ window: 400_000, windowSource: "model-setting" });
  autocompact.flag = "300";
  expect(usage()).toMatchObject({ window: 300_000, windowSource: "flag" });
  autocompact.environment = "1M";
  chat.settings.maxReplyTokens = 100_000;
  expect(usage()).toMatchObject({ window: 900_000, windowSource: "limit" });
  await chat.turn("/autocompact 200k");
  expect(chat.notices().at(-1)).toContain("saved, but is not in force");
});

test("the percentage can only lower the start, and a bad size is an error that changes nothing", async () => {
  const chat = await startChat({ api: { contextTokens: 1_000_000 }, settings: { autocompactPercent: 95 } });
  await chat.chat.refresh();
  expect(chat.chat.status().usage.start).toBe(80_000);
  chat.settings.autocompactPercent = 50;
  expect(chat.chat.status().usage.start).toBe(50_000);
  expect(await chat.turn("/autocompact 50k")).toMatchObject({
    kind: "failed",
    message: expect.stringContaining("100k to 1M"),
  });
  expect(chat.settings.autocompact).toBe("auto");
  chat.settings.autocompact = "huge";
  expect(await chat.turn("Hello.")).toMatchObject({ kind: "failed", message: expect.stringContaining('"huge"') });
});

test.each([
  ["auto", true],
  ["100k", false],
])("with the window %s and a slow summary, running past it is %s", async (autocompact, past) => {
  const chat = await startChat({
    api: { contextTokens: 1_000_000, summaries: [new Promise(() => {})] },
    settings: { autocompact },
  });
  const { ended } = await chat.start("Go.", ...talk(34, 5000));
  await Promise.race([ended, chat.until(() => chat.chat.status().activity === "waiting")]);
  expect(chat.requests("step").some(({ tokens }) => tokens > 100_000)).toBe(past);
});
