import { existsSync } from "node:fs";
import { expect, test } from "vitest";
import { anthropicModels } from "../../src/core/models/anthropic";
import type { Answer, Ask } from "../../src/core/tools/ask";
import { startChat } from "../support/chat";
import { broken, call, cutCall, hold, httpError, say, stopped, summary, think, together } from "../support/fake-api";
import { bulkFiles, prose, read, readAll, talk, workAndCompact } from "../support/work";

const write = (path: string) => call("write_file", { path, content: "x" });

test("a reply streams, with adaptive thinking and caching, and its row takes the live one's place", async () => {
  const chat = await startChat({ api: { chunkSize: 4 } });
  await chat.turn("Hello.", together(think("Hm."), say("Good morning.")));
  expect(chat.api.requests[0]?.body).toMatchObject({
    model: "claude-opus-5-6",
    thinking: { type: "adaptive", display: "summarized" },
  });
  expect(chat.events.flatMap((event) => (event.type === "append" ? event.text : []))).toEqual([
    "Hm.",
    "Good",
    " mor",
    "ning",
    ".",
  ]);
  expect(chat.events).toContainEqual({
    type: "row",
    replaces: "live-1",
    row: expect.objectContaining({ text: "Good morning.", thinking: "Hm." }),
  });
  expect((await chat.nextRequest()).usage?.cache_read_input_tokens).toBeGreaterThan(1000);
});

test.each([
  httpError(500),
  httpError(504),
  httpError(409),
  httpError(529),
  httpError(429),
  broken("reset"),
  broken("early-end"),
  broken("stream-error", write("ran")),
])("a passing failure is retried with back-off, and nothing of it is kept (%#)", async (failure) => {
  const chat = await startChat();
  expect(await chat.turn("Hello.", failure, failure)).toEqual({ kind: "done" });
  const [first = 0, second = 0] = chat.clock.skipped;
  expect(second).toBeGreaterThan(first);
  expect(chat.rows().map(({ kind }) => kind)).toEqual(["user", "assistant"]);
  expect(existsSync(chat.path("ran"))).toBe(false);
});

test.each([
  [httpError(401), /API key/, "set-key"],
  [httpError(402), /credit/, "continue"],
  [httpError(429, "Limit reached", { code: "enforced_spend_limit_reached" }), /spending limit/, "continue"],
  [httpError(403), /not available/, "select-model"],
  [httpError(404), /not available/, "select-model"],
  [httpError(400, "This model requires 30-day data retention."), /retention/, "use-alternative-model"],
  [stopped("refusal", write("ran")), /declined/, "select-model"],
])("a lasting failure is named once, with a way on, and the prompt is kept (%#)", async (failure, message, action) => {
  const chat = await startChat();
  expect(await chat.turn("Hello.", failure)).toMatchObject({ kind: "failed", message: expect.stringMatching(message) });
  expect(chat.rows("notice")[0]?.actions).toContain(action);
  expect(chat.api.requests).toHaveLength(1);
  expect(await chat.chat.resume()).toEqual({ kind: "done" });
  expect(chat.api.requests[1]?.lastText).toBe("Hello.");
  expect(existsSync(chat.path("ran"))).toBe(false);
});

test("retries are bounded, and a server that is not there is reported soon", async () => {
  const chat = await startChat({ api: { reply: () => httpError(500) } });
  expect(await chat.turn("Hello.")).toMatchObject({ kind: "failed" });
  expect(chat.api.requests).toHaveLength(10);
  await chat.api.close();
  chat.host.models = anthropicModels({ apiKey: "dummy", baseUrl: chat.api.url });
  chat.clock.skipped.length = 0;
  expect(await chat.chat.resume()).toMatchObject({ message: expect.stringContaining("Cannot reach") });
  expect(chat.clock.skipped.length).toBeLessThan(5);
});

test.each([
  cutCall("write_file", '{"path":"ran","content":"half'),
  stopped("max_tokens", write("ran")),
  stopped("model_context_window_exceeded", write("ran")),
  stopped("schema_enforcement_failed", write("ran")),
  stopped("pause_turn", say("Half")),
  stopped("server_timeout", say("Half")),
  stopped("max_tokens", think("Only thinking")),
])("a reply that is not whole runs no call, and the turn goes on (%#)", async (reply) => {
  const chat = await startChat();
  await chat.turn("Hello.", ...talk(8));
  expect(await chat.turn("Go.", reply, say("Whole."))).toEqual({ kind: "done" });
  expect(existsSync(chat.path("ran"))).toBe(false);
  expect(chat.rows("assistant").at(-1)?.text).toBe("Whole.");
  expect(chat.api.refusals()).toEqual([]);
});

test("an empty reply is pointed out, and leaves the chat valid", async () => {
  const chat = await startChat();
  await chat.turn("Hello.", stopped("end_turn"));
  expect(chat.notices()).toEqual([expect.stringContaining("without a reply")]);
  await chat.turn("Again.", stopped("stop_sequence", say("Yes.")));
  expect(chat.api.refusals()).toEqual([]);
});

test("bad input, an unknown tool and a repeated call id come back as results that the model can act on", async () => {
  const chat = await startChat();
  await chat.turn(
    "Go.",
    together(call("read_file", { file: "a" }, "same"), call("teleport", {}, "same")),
    call("list_files", {}, "same"),
  );
  expect(chat.requests("step")[1]?.results).toEqual([
    "Bad input for read_file. path: expected string.",
    'There is no tool "teleport".',
  ]);
  expect(chat.api.refusals()).toEqual([]);
});

test("neighbouring reads run together, a write keeps its place, and one step's output is capped", async () => {
  const chat = await startChat({ files: bulkFiles(6) });
  await chat.turn("Go.", together(...readAll(6), write("f0.txt"), read("f0.txt")));
  const states = chat.events.flatMap((event) =>
    event.type === "row" && event.row.kind === "tool" ? event.row.state : [],
  );
  expect(states.slice(0, 7)).toEqual([...Array(6).fill("running"), "done"]);
  const [first, second] = chat.requests("step");
  expect(second?.results.at(-1)).toBe("x");
  expect((second?.tokens ?? 0) - (first?.tokens ?? 0)).toBeLessThan(4000);
});

test("long output is cut around its errors, and its pointer leads to the rest", async () => {
  const log = `${prose("early", 4000)}\nError: needle\n${prose("late", 4000)}\nlast line`;
  const chat = await startChat({ files: { "log.txt": log } });
  await chat.turn(
    "Go.",
    call("run_command", { command: `node -e "process.stdout.write(fs.readFileSync('log.txt'))"` }),
  );
  const id = chat.rows("tool")[0]?.id ?? 0;
  expect(chat.requests("step")[1]?.results[0]).toMatch(
    new RegExp(`recall id ${id}\\][\\s\\S]*Error: needle[\\s\\S]*last line`),
  );
  expect(chat.chat.textOf(id)).toContain(log);
});

test.each([
  ["steps", { maxSteps: 3 }, talk(5, 10), /after 3 steps/],
  ["spend", { maxSpend: 0.05 }, talk(6), /maxSpend/],
  ["spinning", {}, Array(6).fill(read("missing.ts")), /same call failed 5 times \(read_file missing\.ts\)/],
  ["repeats", {}, Array(25).fill(call("list_files")), /same result 20 times \(list_files/],
  ["cut replies", {}, Array(5).fill(stopped("max_tokens", say("Half"))), /cut off/],
])("the limit on %s pauses with a reason, and the turn can go on", async (_, settings, steps, reason) => {
  const chat = await startChat({ settings });
  expect(await chat.turn("Go.", ...steps)).toMatchObject({ kind: "paused", message: expect.stringMatching(reason) });
  expect(chat.rows("notice")[0]?.actions).toContain("continue");
  expect(await chat.chat.resume()).toEqual({ kind: "done" });
  expect(chat.api.refusals()).toEqual([]);
});

test("a test that keeps failing between edits is not spinning", async () => {
  const chat = await startChat();
  const rounds = Array.from({ length: 7 }, (_, n) => [write(`${n}.ts`), call("run_command", { command: "exit 1" })]);
  expect(await chat.turn("Go.", ...rounds.flat())).toEqual({ kind: "done" });
});

test("with nobody to ask a call is refused; 'always' saves a rule; a mode switch keeps the cache", async () => {
  const chat = await startChat({ settings: { permissionMode: "ask" } });
  await chat.turn("Go.", write("ran"));
  expect(chat.requests("step")[1]?.results[0]).toContain("nobody to ask");
  const asked: Ask[] = [];
  chat.host.ask = async (ask) => ({ accepted: asked.push(ask) > 0, always: true });
  await chat.reload();
  await chat.turn(
    "Again.",
    call("run_command", { command: "git --version" }),
    call("run_command", { command: "git --version" }),
  );
  expect(asked).toHaveLength(1);
  await chat.chat.choose({ mode: "plan" });
  expect((await chat.nextRequest()).usage?.cache_creation_input_tokens).toBeLessThan(100);
});

test("calls stay with their results, a manual compaction waits for them, and a reason for refusing is kept", async () => {
  const answer = Promise.withResolvers<Answer>();
  const chat = await startChat({
    files: bulkFiles(2),
    settings: { permissionMode: "ask" },
    host: { ask: () => answer.promise },
  });
  const { ended } = await chat.start("Go.", ...talk(6), together(read("f0.txt"), write("ran"), read("f1.txt")));
  await chat.until(() => chat.chat.status().activity === "asking");
  const compaction = await chat.start("/compact");
  expect(chat.chat.status().summarising).toBe(false);
  answer.resolve({ accepted: false, text: "not in the root folder" });
  expect(await Promise.all([ended, compaction.ended])).toEqual([{ kind: "done" }, { kind: "done" }]);
  await workAndCompact(chat);
  expect((await chat.nextRequest()).text).toMatch(/refusing a call">\nnot in the root folder/);
  expect(chat.api.refusals()).toEqual([]);
});

test("the answer to a question is stored as the user's", async () => {
  const chat = await startChat({ host: { ask: async () => ({ accepted: true, text: "Postgres" }) } });
  await chat.turn("Go.", call("ask_user", { question: "Which database?", choices: ["Postgres", "SQLite"] }));
  expect(chat.requests("step")[1]?.lastText).toBe("Postgres");
  expect(chat.rows("user")[1]).toMatchObject({ origin: "answer", text: "Postgres" });
});

test("signed thinking is left out whole after a compaction and a model switch, and is never refused twice", async () => {
  const chat = await startChat();
  const thoughtful = () => together(think("Signed thought."), ...talk(1));
  await chat.turn("Go.", ...Array.from({ length: 6 }, thoughtful));
  await chat.turn("/compact");
  expect((await chat.nextRequest()).text).not.toContain("Signed thought.");
  await chat.turn("More.", thoughtful());
  await chat.chat.choose({ model: "claude-sonnet-5-6" });
  await chat.turn(
    "More.",
    thoughtful(),
    httpError(
      400,
      "messages.1.content.0: Invalid `signature` in `thinking` block. The block is bound to a different conversation.",
    ),
  );
  expect(chat.requests("step").at(-1)?.text).not.toContain("Signed thought.");
  expect(chat.notices()).toEqual([]);
  expect(chat.api.refusals()).toEqual([]);
});

test("a message typed during a run steers the next step, and can be taken back before that", async () => {
  const held = hold();
  const chat = await startChat();
  const { ended } = await chat.start("Go.", held.reply);
  await chat.api.waitFor(() => true);
  await chat.start("Use tabs.");
  await chat.start("Never mind.");
  expect(chat.chat.unqueue(chat.chat.status().queue[1]?.id ?? 0)).toEqual({ text: "Never mind." });
  held.release(call("list_files"));
  await ended;
  await chat.reload();
  expect(chat.requests("step")[1]?.lastText).toBe("Use tabs.");
  expect(chat.rows("user").map(({ origin }) => origin)).toEqual(["prompt", "steer"]);
  expect(chat.chat.status().queue).toEqual([]);
});

test("Stop keeps the text that was shown, and a queued message survives it and a reload", async () => {
  const chat = await startChat({ api: { chunkSize: 2 } });
  const { ended } = await chat.start("Go.", { ...say("One two three four five six"), stall: new Promise(() => {}) });
  await chat.until(() => chat.rows("assistant")[0]?.text);
  await chat.start("Queued.");
  chat.chat.stop();
  expect(await ended).toEqual({ kind: "stopped" });
  await chat.reload();
  expect((await chat.nextRequest("Next.")).text).toMatch(/\nOn.*\nQueued\.\nNext\.$/);
});

test("an overloaded model gives way to the fallback chain, but a summary never to a smaller window", async () => {
  const models = { small: { contextTokens: 15_000 }, large: { contextTokens: 40_000 } };
  const chat = await startChat({ api: { models }, settings: { fallbackModels: ["small", "large"] } });
  await chat.turn("Go.", ...talk(6));
  chat.api.options.reply = ({ body }) => (body.model === chat.settings.model ? httpError(529) : undefined);
  expect((await chat.nextRequest()).body.model).toBe("small");
  chat.api.summaries.push(summary());
  expect(await chat.turn("/compact")).toEqual({ kind: "done" });
  expect(new Set(chat.requests("summary").map(({ body }) => body.model))).toEqual(
    new Set([chat.settings.model, "large"]),
  );
});

test("the agent is reminded of its notes after long work and before a compaction, and hears of the user's edits", async () => {
  const chat = await startChat({ api: { contextTokens: 40_000 } });
  await chat.turn("Go.", ...talk(61, 10), ...talk(24, 900));
  const reminders = chat
    .requests("step")
    .map(({ lastText }) => lastText)
    .filter((text) => text.includes("not in the notes"));
  expect(reminders.map((text) => text.includes("compacted soon"))).toEqual([false, true]);
  await chat.settled();
  await chat.host.workspace.change(chat.path("NOTES.md"), undefined, "## Decisions\n- Port 4000\n");
  expect((await chat.nextRequest()).lastText).toContain("Port 4000");
});
