import { appendFileSync } from "node:fs";
import { expect, test, vi } from "vitest";
import { startChat, type TestChat } from "../support/chat";
import { call, hold, say, summary } from "../support/fake-api";
import { occurrences, talk } from "../support/work";

const MOMENTS = ["just begun", "requested", "streaming", "written, a step under way", "applied"] as const;

/** What the user does, and whether the summary may still be applied afterwards. */
const ACTIONS: Record<string, [act: (chat: TestChat) => unknown, survives: boolean]> = {
  stop: [({ chat }) => chat.stop(), false],
  cancel: [({ chat }) => chat.memory.cancel(), false],
  rewind: [
    ({ chat }) => chat.changes.rewind(chat.changes.prompts()[1]?.id ?? 0, { conversation: true, code: true }),
    false,
  ],
  "leave the chat": [(chat) => chat.reload(), false],
  "switch model": [({ chat }) => chat.choose({ model: "claude-sonnet-5-6" }), true],
  "queue a message": [(chat) => chat.start("Queued words."), true],
};

const CASES = Object.keys(ACTIONS).flatMap((action) => MOMENTS.map((moment) => [action, moment] as const));

test.each(CASES)("%s when a background summary is %s leaves a whole, valid chat", async (action, moment) => {
  const [act, survives] = ACTIONS[action] ?? [];
  const [head, rest, step, nextStep] = [hold(), Promise.withResolvers<void>(), hold(), hold()];
  const chat = await startChat({ api: { summaries: [head.reply], chunkSize: 20 }, settings: { compaction: "manual" } });
  await chat.turn("First rule.", ...talk(6));
  await chat.turn("Second rule.", ...talk(6));
  Object.assign(chat.settings, { compaction: "automatic", autocompactPercent: 45 });
  const { ended } = await chat.start("Third rule.", step.reply, nextStep.reply);
  const advance = [
    () => chat.until(() => chat.chat.status().summarising),
    () => chat.api.waitFor(({ kind }) => kind === "summary"),
    () => {
      head.release({ ...summary({ goal: "The summary's goal." }), stall: rest.promise });
      return chat.until(() => chat.rows("summarising")[0]?.text);
    },
    () => {
      const { cost } = chat.chat.status();
      rest.resolve();
      return chat.until(() => chat.chat.status().cost > cost);
    },
    () => {
      step.release(call("list_files"));
      return chat.until(() => chat.rows("card").length > 0 || chat.api.steps.length === 0);
    },
  ];
  for (const next of advance.slice(0, MOMENTS.indexOf(moment) + 1)) await next();
  const appliedAlready = chat.rows("card").length > 0;
  await act?.(chat);
  chat.settings.autocompactPercent = 0;
  head.release(summary({ goal: "The summary's goal." }));
  rest.resolve();
  for (const held of [step, nextStep]) held.release(say("Done."));
  await ended;
  await chat.settled();
  chat.api.steps.length = 0;

  const { text } = await chat.nextRequest();
  expect(text.includes("The summary's goal.")).toBe(action !== "rewind" && (survives || appliedAlready));
  const said = ["First rule.", "Second rule.", "Third rule.", "Queued words."].map((words) => occurrences(text, words));
  expect(said).toEqual(action === "rewind" ? [1, 0, 0, 0] : [1, 1, 1, action === "queue a message" ? 1 : 0]);
  expect(chat.rows("summarising")).toEqual([]);
  expect(chat.api.refusals()).toEqual([]);
});

test("Stop while the notes are read between two steps sends no queued message, and begins no summary", async () => {
  const chat = await startChat({ files: { "NOTES.md": "# Notes\n" }, settings: { compaction: "manual" } });
  await chat.turn("First rule.", ...talk(12));
  const step = hold();
  const { ended } = await chat.start("Second rule.", step.reply);
  await chat.api.waitFor(({ text }) => text.includes("Second rule."));
  await chat.start("Queued words.");
  Object.assign(chat.settings, { compaction: "automatic", autocompactPercent: 45 });
  appendFileSync(chat.path("NOTES.md"), "- A line of the user's.\n");
  vi.spyOn(chat.host.workspace, "readText").mockImplementationOnce(async () => {
    chat.chat.stop();
    return chat.read("NOTES.md");
  });
  step.release(call("list_files"));
  expect(await ended).toEqual({ kind: "stopped" });
  expect(chat.chat.status()).toMatchObject({ queue: [{ text: "Queued words." }], summarising: false });
});
