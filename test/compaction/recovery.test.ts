import { expect, test } from "vitest";
import { startChat } from "../support/chat";
import { call, hold, httpError, OVERFLOW_WORDINGS, type OverflowWording, say, summary } from "../support/fake-api";
import { bulkFiles, prose, read, readAll, talk, workAndCompact } from "../support/work";

test.each(Object.keys(OVERFLOW_WORDINGS) as OverflowWording[])(
  "an overflow worded as by %s reduces, retries and teaches the limit",
  async (overflow) => {
    const chat = await startChat({ api: { contextTokens: 128_000, enforcedLimit: 12_000, overflow } });
    expect(await chat.turn("Never rename orders.", ...talk(60, 300))).toEqual({ kind: "done" });
    expect(chat.api.refusals().length).toBeLessThanOrEqual(2);
    await chat.reload();
    expect(chat.chat.status().usage.limitSource).toBe("error");
    expect(chat.chat.status().usage.limit).toBeLessThan(12_000);
    expect((await chat.nextRequest()).text).toContain("Never rename orders.");
  },
);

test("an 8,000-token model works through many windows", async () => {
  const chat = await startChat({ files: bulkFiles(12, 700), api: { contextTokens: 8000 } });
  const steps = readAll(12).flatMap((step) => [step, ...talk(3, 200)]);
  expect(await chat.turn("Never rename orders.", ...steps)).toEqual({ kind: "done" });
  expect(chat.api.refusals()).toEqual([]);
  expect(chat.rows("card").filter(({ failure }) => !failure).length).toBeGreaterThan(2);
  expect(chat.requests("step").every(({ text }) => text.includes("Never rename orders."))).toBe(true);
});

test.each(["/compact", "Go on."])(
  "after a switch to a small model, %s summarises in pieces that fit",
  async (prompt) => {
    const chat = await startChat({
      api: { contextTokens: 200_000, models: { small: { contextTokens: 20_000, maxReplyTokens: 2000 } } },
    });
    await chat.turn("Never rename orders.", ...talk(60, 900), say("The newest answer."));
    await chat.chat.choose({ model: "small" });
    chat.api.summaries.push(summary({ decisions: ["From the first piece."] }));
    expect(await chat.turn(prompt)).toEqual({ kind: "done" });
    expect(chat.requests("summary").length).toBeGreaterThan(3);
    expect((await chat.nextRequest()).text).toMatch(
      /From the first piece[\s\S]*Never rename orders[\s\S]*The newest answer/,
    );
    expect(chat.api.refusals()).toEqual([]);
  },
);

test.each([{ contextTokens: 20_000 }, { contextTokens: 1_000_000, enforcedLimit: 20_000 }])(
  "one paste larger than the window ends in a working chat, and recall has the rest (%o)",
  async (api) => {
    const chat = await startChat({ api });
    const paste = `Fix this.\n${prose("head", 25_000)}\nneedle_4711\n${prose("tail", 25_000)}`;
    expect(await chat.turn(paste, call("recall", { query: "needle_4711" }))).toEqual({ kind: "done" });
    expect(chat.requests("step").at(-1)?.text).toContain("Fix this.");
    expect(chat.requests("step").at(-1)?.results[0]).toContain("needle_4711");
    expect(chat.rows("user")[0]?.text).toBe(paste);
  },
);

test("with a summariser that keeps failing, the history is compacted without it, and the card says so", async () => {
  const chat = await startChat();
  await workAndCompact(
    chat,
    summary({ goal: "The last good summary.", decisions: ["Use Postgres."] }),
    "Never rename orders.",
  );
  chat.api.options.reply = ({ kind }) => (kind === "summary" ? httpError(500) : undefined);
  expect(await chat.turn("Go.", ...talk(30))).toEqual({ kind: "done" });
  expect(chat.card.failure).toMatch(/server failed/);
  expect((await chat.nextRequest()).text).toMatch(/The last good summary[\s\S]*Use Postgres[\s\S]*Never rename orders/);
  expect(chat.api.refusals()).toEqual([]);
});

test("when the rules alone do not fit, the message names them and no request is sent", async () => {
  const chat = await startChat({ files: { "AGENTS.md": prose("rule", 19_000) } });
  const end = await chat.turn("Hello.");
  expect(end).toMatchObject({
    kind: "failed",
    message: expect.stringMatching(/prompt is too long, and automatic compaction failed: .*AGENTS\.md/),
  });
  expect(chat.api.requests).toEqual([]);
});

test("fixed parts that leave no room pause automatic compaction, with one notice that names them", async () => {
  const chat = await startChat({ files: { "AGENTS.md": prose("rule", 11_000) } });
  expect(await chat.turn("Go.", ...talk(60, 200))).toMatchObject({
    kind: "paused",
    message: expect.stringContaining("AGENTS.md"),
  });
  expect(chat.requests("summary").length).toBeLessThanOrEqual(4);
  expect(await chat.chat.resume()).toEqual({ kind: "done" });
  expect(chat.notices().filter((text) => text.includes("paused"))).toHaveLength(1);
  expect(chat.api.refusals()).toEqual([]);
});

test("a summary that is longer than what it replaces is discarded", async () => {
  const chat = await startChat();
  await chat.turn("Go.", ...talk(3));
  chat.api.options.reply = ({ kind }) => (kind === "summary" ? summary({ current: prose("long", 3000) }) : undefined);
  expect(await chat.turn("/compact")).toMatchObject({
    kind: "failed",
    message: expect.stringContaining("longer than"),
  });
  expect(chat.rows("card")).toEqual([]);
});

test("reading the same files window after window stops, naming them", async () => {
  // Steps so large that, however slow the summaries, it stops before the limit of 20 repeats of one call.
  const chat = await startChat({ files: bulkFiles(1, 1300) });
  chat.api.options.reply = ({ kind }) =>
    kind === "step" ? { content: [...say(prose("again", 1600)).content, ...read("f0.txt").content] } : undefined;
  const end = await chat.turn("Go.");
  expect(end).toMatchObject({ kind: "paused", message: expect.stringMatching(/not moving.*read_file f0\.txt/) });
  expect(chat.rows("notice").at(-1)?.actions).toContain("new-chat");
});

test("a rate limit on tokens is waited out, with no compaction", async () => {
  const chat = await startChat();
  const limited = httpError(429, "too many tokens per minute", { retryAfterMs: 7000 });
  expect(await chat.turn("Go.", ...talk(6), limited)).toEqual({ kind: "done" });
  expect(chat.clock.skipped).toEqual([7000]);
  expect([...chat.rows("card"), ...chat.rows("clearing")]).toEqual([]);
});

test("a 400 in unknown words keeps a compaction that helps", async () => {
  const chat = await startChat({ files: bulkFiles(5) });
  chat.api.options.reply = ({ tokens }) => (tokens > 8000 ? httpError(400, "that is rather a lot for me") : undefined);
  expect(await chat.turn("Go.", ...readAll(5))).toEqual({ kind: "done" });
  expect(chat.rows("clearing")[0]?.trigger).toBe("overflow");
  expect(chat.api.refusals()).toEqual([]);
});

test.each(["the moon is in the wrong phase", "<html><body>400 Bad Request</body></html>"])(
  "one 400 that says %j is sent again, and changes nothing",
  async (message) => {
    const chat = await startChat({ files: bulkFiles(7), api: { contextTokens: 1_000_000 } });
    await chat.turn("Go.", ...readAll(7));
    const { window } = chat.chat.status().usage;
    expect(await chat.turn("More.", httpError(400, message))).toEqual({ kind: "done" });
    const [refused, resent] = chat.api.requests.slice(-2);
    expect(resent?.body).toEqual(refused?.body);
    expect([chat.chat.status().usage.window, chat.notices(), chat.rows("clearing")]).toEqual([window, [], []]);
  },
);

test("a guessed limit is announced, yields to a setting, and expires", async () => {
  const chat = await startChat({ files: bulkFiles(7), api: { contextTokens: 1_000_000 } });
  await chat.turn("Go.", ...readAll(7));
  const refusal = httpError(400, "that is rather a lot for me");
  await chat.turn("More.", refusal, refusal);
  await chat.reload();
  const source = () => chat.chat.status().usage.limitSource;
  expect([source(), ...chat.notices()]).toEqual([
    "error",
    expect.stringMatching(/named no limit.*next hour.*contextLimit/),
  ]);
  chat.settings.contextLimit = 200_000;
  expect(source()).toBe("setting");
  chat.settings.contextLimit = 0;
  chat.clock.advance(61 * 60_000);
  expect(source()).toBe("server");
});

test("a 400 that no compaction helps is shown, and the chat is left as it was", async () => {
  const chat = await startChat({ files: bulkFiles(3) });
  await chat.turn("Go.", ...readAll(3));
  chat.api.options.reply = () => httpError(400, "the moon is in the wrong phase");
  expect(await chat.turn("More.")).toMatchObject({ kind: "failed", message: expect.stringContaining("wrong phase") });
  const sizes = chat.api.requests.slice(4).map(({ tokens }) => tokens);
  expect(new Set(sizes).size).toBe(3);
  expect(sizes).toEqual([sizes[0], sizes[0], expect.any(Number), expect.any(Number)]);
  chat.api.options.reply = undefined;
  expect((await chat.nextRequest()).text).toContain("The file0 part");
});

test("a 413 with no images sheds text, and the same body is never sent again", async () => {
  const chat = await startChat({ files: bulkFiles(8), api: { maxBytes: 40_000 } });
  expect(await chat.turn("Go.", ...readAll(8))).toEqual({ kind: "done" });
  const refused = chat.api.requests.filter(({ refusal }) => refusal).map(({ bytes }) => bytes);
  expect(refused.length).toBeGreaterThan(0);
  expect(new Set(refused).size).toBe(refused.length);
});

test("Stop ends a summary that hangs at once, and its late reply is ignored", async () => {
  const late = hold();
  const chat = await startChat({ api: { summaries: [late.reply] } });
  await chat.turn("Go.", ...talk(6));
  const { ended } = await chat.start("/compact");
  await chat.api.waitFor(({ kind }) => kind === "summary");
  chat.chat.stop();
  expect(await ended).toEqual({ kind: "stopped" });
  late.release(summary({ goal: "Too late." }));
  expect((await chat.nextRequest()).text).not.toContain("Too late.");
  expect([...chat.rows("card"), ...chat.rows("summarising")]).toEqual([]);
  expect(chat.notices()).toEqual([expect.stringContaining("cancelled")]);
});

test.each([summary(), say("")])(
  "messages sent during a compaction are queued, and arrive once and in order (%#)",
  async (reply) => {
    const late = hold();
    const chat = await startChat({ api: { summaries: [late.reply, reply, reply] } });
    await chat.turn("Go.", ...talk(6));
    const { ended } = await chat.start("/compact");
    await chat.start("one");
    await chat.start("two");
    expect(chat.chat.status().queue.map(({ text }) => text)).toEqual(["one", "two"]);
    late.release(reply);
    await ended;
    expect(chat.requests("step").at(-1)?.text).toMatch(/Done\.\none\ntwo$/);
    expect(chat.rows("user").map(({ text }) => text)).toEqual(["Go.", "one", "two"]);
  },
);

test("with automatic compaction off, a full context says so, and /compact still works", async () => {
  const chat = await startChat({ settings: { compaction: "manual" } });
  expect(await chat.turn("Go.", ...talk(32))).toMatchObject({
    kind: "failed",
    message: expect.stringContaining("automatic compaction is off"),
  });
  expect(chat.requests("summary")).toEqual([]);
  chat.settings.compaction = "off";
  expect(await chat.turn("/compact")).toMatchObject({ kind: "failed", message: expect.stringContaining("turned off") });
  chat.settings.compaction = "manual";
  await chat.turn("/compact");
  expect(await chat.chat.resume()).toEqual({ kind: "done" });
});

test("with too little to compact, or nothing new, no model is called", async () => {
  const chat = await startChat();
  await chat.turn("Hello.");
  await chat.turn("/compact");
  await workAndCompact(chat);
  await chat.turn("/compact");
  expect(chat.notices()).toEqual([
    expect.stringContaining("too little"),
    expect.stringContaining("Nothing has happened"),
  ]);
  expect(chat.requests("summary")).toHaveLength(1);
});

test("the server's own compaction writes the summary when it is chosen", async () => {
  const chat = await startChat({ settings: { summariser: "server" } });
  await workAndCompact(chat, summary({ decisions: ["Use Postgres."] }));
  expect(chat.requests("summary").map(({ body }) => body.compaction?.instructions)).toEqual([
    expect.stringContaining("## Open problems"),
  ]);
  expect(chat.card.carried).toEqual([{ id: "D1", text: "Use Postgres." }]);
  await chat.nextRequest();
  expect(chat.api.refusals()).toEqual([]);
});
