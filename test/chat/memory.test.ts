import { expect, test } from "vitest";
import { startChat } from "../support/chat";
import { call, hold, say, summary, together } from "../support/fake-api";
import { blocksIn, bulkFiles, occurrences, prose, readAll, talk, workAndCompact } from "../support/work";

const FIRST = summary({ goal: "Wrong goal.", decisions: ["Use Redis.", "Retry twice."], open: ["Flaky test."] });

test("an edited summary is what the model gets from then on, also after a reload", async () => {
  const chat = await startChat();
  await workAndCompact(chat, FIRST);
  await chat.turn("More.");
  const { memory } = chat.chat;
  const edited = memory
    .summaryText(chat.card.id)
    .replace("Wrong goal.", "Right goal.")
    .replace("Use Redis.", "Use Postgres.")
    .replace("- D2: Retry twice.", "- No ORM.");
  await memory.editSummary(chat.card.id, `\uFEFF${edited.replaceAll("\n", "\r\n")}`);
  await chat.reload();
  expect(chat.card).toMatchObject({
    edited: true,
    carried: [{ id: "D1", text: "Use Postgres." }, { id: "P1" }],
  });
  expect(chat.chat.memory.items().at(-1)).toEqual({ id: "D3", text: "No ORM.", byUser: true });
  const { text } = await chat.nextRequest();
  expect(text).toMatch(/corrected by the user[\s\S]*Right goal\./);
  expect(text).not.toMatch(/Wrong goal|Redis|Retry twice/);
  expect(chat.api.refusals()).toEqual([]);
});

test("a carried item can be saved to the notes, and stays retired through the next summary", async () => {
  const chat = await startChat();
  await workAndCompact(chat, FIRST);
  await chat.chat.memory.saveToNotes("P1");
  await chat.chat.memory.retire("D1");
  expect(chat.events.findLast(({ type }) => type === "card")).toMatchObject({
    row: { carried: [{ id: "D2" }, { id: "P1" }] },
  });
  await workAndCompact(chat);
  expect(chat.read("NOTES.md")).toMatch(/Open problems\s+- (\[ \] )?Flaky test\./);
  expect((await chat.nextRequest()).text).not.toContain("Redis");
  expect(chat.rows("card").map(({ state }) => state)).toEqual(["superseded", "in-force"]);
});

test("undo restores the exact earlier context, thinking aside, keeps later work, and is not redone by reflex", async () => {
  const chat = await startChat({ settings: { compaction: "manual" } });
  await chat.turn("Go.", ...talk(21));
  const before = await chat.nextRequest();
  await chat.turn("/compact");
  await chat.turn("Later work.");
  chat.settings.compaction = "automatic";
  chat.chat.memory.undo(chat.card.id);
  await chat.reload();
  const after = await chat.nextRequest();
  const expected = blocksIn(before).filter((block) => !block.includes('"thinking"'));
  expect(blocksIn(after).slice(0, expected.length)).toEqual(expected);
  expect(after.text).toContain("Later work.");
  expect(after.tokens).toBeGreaterThan(12_800);
  expect(chat.card.state).toBe("undone");
  expect(chat.requests("summary")).toHaveLength(1);
});

test("an undo that would not fit is refused", async () => {
  const chat = await startChat();
  await chat.turn("Go.", ...talk(32));
  await chat.settled();
  expect(() => chat.chat.memory.undo(chat.card.id)).toThrow(/only 16,000 fit/);
  expect(chat.card.state).toBe("in-force");
});

test("redo summarises the original messages with a focus, and a failed one leaves the old summary", async () => {
  const chat = await startChat();
  await chat.turn("Go.", say(prose("original", 1500)));
  await workAndCompact(chat, FIRST);
  chat.api.summaries.push(say(""), say(""), say(""));
  expect(await chat.chat.memory.redo(chat.card.id, "ports")).toMatchObject({ kind: "failed" });
  expect(chat.card).toMatchObject({ state: "in-force", summary: expect.stringContaining("Wrong goal.") });
  for (const goal of ["Second goal.", "Third goal."]) {
    chat.api.summaries.push(summary({ goal }));
    expect(await chat.chat.memory.redo(chat.card.id, "the ports")).toEqual({ kind: "done" });
    expect(chat.requests("summary").at(-1)?.text).toMatch(/The original part[\s\S]*focus on: the ports/);
  }
  await chat.reload();
  const { text } = await chat.nextRequest();
  expect(text).toContain("Third goal.");
  expect(text).not.toMatch(/Wrong goal|Second goal|Redis/);
  expect(chat.api.refusals()).toEqual([]);
});

test.each(["1. Run the tests.\n2. Redis.\n3. Nothing says.", "Next we run the tests; Redis is settled."])(
  "a check sees only its compaction, and shows the answer %j as it is",
  async (answer) => {
    const chat = await startChat();
    await chat.turn("Go.", together(say(prose("original", 1500)), call("list_files")));
    await workAndCompact(chat, FIRST);
    await chat.turn("Later work.");
    chat.api.steps.push(say(answer));
    await chat.chat.memory.check(chat.card.id);
    expect(chat.api.requests.at(-1)?.text).toContain("Use Redis.");
    expect(chat.api.requests.at(-1)?.text).not.toMatch(/The original part|Later work/);
    await chat.reload();
    expect(chat.card.check).toBe(answer);
    expect((await chat.nextRequest()).text).not.toContain(answer);
  },
);

test("a preview calls no model, and comes close to the real size and cost", async () => {
  const chat = await startChat();
  expect(await chat.chat.memory.preview()).toBeUndefined();
  await chat.turn("Go.", ...talk(16));
  const preview = await chat.chat.memory.preview();
  expect(chat.requests("summary")).toEqual([]);
  expect(preview?.stays.map(({ label }) => label)).toContain("Your messages and the replies");
  chat.api.summaries.push(summary({ current: prose("state", 700) }));
  await chat.turn("/compact");
  expect((preview?.tokensAfter ?? 0) / chat.card.tokensAfter).toBeCloseTo(1, 0.5);
  expect((preview?.cost ?? 0) / chat.card.cost).toBeCloseTo(1, 0);
});

test("pins outlast compactions, one made late brings its text back, and one too large is refused", async () => {
  const chat = await startChat({ files: bulkFiles(2, 1200) });
  await chat.turn("Go.", ...readAll(2), say("The port is 4000."));
  const [first, second] = chat.rows("tool").map(({ id }) => id ?? 0);
  const answer = chat.rows("assistant")[0]?.id ?? 0;
  chat.chat.memory.pin(first ?? 0, true);
  expect(() => chat.chat.memory.pin(second ?? 0, true)).toThrow(/Unpin something/);
  await workAndCompact(chat);
  chat.chat.memory.pin(answer, true);
  expect((await chat.nextRequest()).text).toContain("The port is 4000.");
  await workAndCompact(chat);
  await chat.reload();
  const { text } = await chat.nextRequest();
  expect([occurrences(text, "The file0 part holds line 60 "), occurrences(text, "The port is 4000.")]).toEqual([1, 1]);
  expect(chat.chat.status().pins[0]?.tokens).toBeGreaterThan(1000);
  chat.chat.memory.pin(first ?? 0, false);
  await workAndCompact(chat);
  expect((await chat.nextRequest()).text).not.toContain("The file0 part");
});

test("a pin made while a finished summary waits for its step is in the next request", async () => {
  const chat = await startChat();
  await chat.turn("Go.", together(say("The port is 4000."), call("list_files")));
  await chat.turn("More.", ...talk(8));
  const step = hold();
  chat.settings.autocompactPercent = 20;
  const { ended } = await chat.start("Again.", step.reply, say("Done."));
  await chat.until(() => chat.chat.status().summaryReady);
  chat.chat.memory.pin(chat.rows("assistant")[0]?.id ?? 0, true);
  step.release(call("list_files"));
  await ended;
  expect(chat.rows("card")).toHaveLength(1);
  expect(occurrences(chat.requests("step").at(-1)?.text ?? "", "The port is 4000.")).toBe(1);
});

test.each([
  ["from", /The early part[\s\S]*Summary as of[\s\S]*Second\./, "The late part"],
  ["upTo", /Summary as of[\s\S]*First\.[\s\S]*Second\.[\s\S]*The late part/, "The early part"],
] as const)("summarising %s a prompt leaves the other side as it is", async (side, kept, gone) => {
  const chat = await startChat({ files: { "AGENTS.md": "Use pnpm." } });
  await chat.turn("First.", together(say(prose("early", 2000)), call("list_files")));
  await chat.turn("Second.", together(say(prose("late", 2000)), call("list_files")));
  await chat.chat.memory.compact({ [side]: chat.rows("user")[1]?.id });
  await chat.reload();
  const { text } = await chat.nextRequest();
  expect(text).toMatch(kept);
  expect(text).not.toContain(gone);
  expect(occurrences(text, "Use pnpm.")).toBe(1);
});

test("the report names the largest items, tells the two kinds of excess apart, and charts the reductions", async () => {
  const chat = await startChat({
    files: bulkFiles(14, 11_000),
    api: { contextTokens: 1_000_000 },
    settings: { compaction: "manual" },
  });
  await chat.turn("Go.", ...readAll(14));
  const { memory } = chat.chat;
  expect(memory.report().largest[0]).toMatchObject({ label: expect.stringContaining("read_file"), category: "output" });
  expect(memory.report().advice[0]).toMatchObject({
    level: "warning",
    text: expect.stringMatching(/^Past your window by [\d,]+ /),
  });
  chat.settings.contextLimit = 100_000;
  expect(memory.report().advice[0]).toMatchObject({
    level: "error",
    text: expect.stringMatching(/^Past the model's limit by/),
  });
  memory.clearOutput();
  expect(memory.report().history.filter(({ mark }) => mark)).toMatchObject([{ step: 15, mark: "clearing" }]);
});

test("the report gives a pin and a call readable names, and counts the pin once", async () => {
  const chat = await startChat({ files: bulkFiles(1, 1200) });
  await chat.turn("Go.", ...readAll(1));
  const id = chat.rows("tool")[0]?.id ?? 0;
  chat.chat.memory.pin(id, true);
  await workAndCompact(chat);
  await chat.turn("Write.", call("write_file", { path: "new.txt", content: prose("new", 900) }));
  const { largest } = chat.chat.memory.report();
  expect(largest.filter(({ pinned }) => pinned)).toMatchObject([{ id, label: "Pins", category: "messages" }]);
  expect(largest.map(({ label }) => label)).toContain("Call: write_file");
});

test("what the model sees is the exact next request", async () => {
  const chat = await startChat();
  await chat.start("Go.", ...talk(2), hold().reply);
  await chat.api.waitFor(() => chat.api.requests.length === 3);
  expect(JSON.parse(await chat.chat.memory.nextRequest())).toEqual(chat.api.requests[2]?.body);
});

test("a hand-off is the model's draft with the carried items, and adds nothing to the chat", async () => {
  const chat = await startChat();
  await workAndCompact(chat, FIRST);
  chat.api.steps.push(say("<prompt>Finish the order service.</prompt>"));
  expect(await chat.chat.memory.handoff("the tests")).toMatch(/^Finish the order service\.[\s\S]*D1: Use Redis\./);
  expect((await chat.nextRequest()).text).not.toContain("Finish the order service.");
});

test("a large chat that was idle for over an hour offers to resume from a summary", async () => {
  const chat = await startChat({
    files: bulkFiles(9, 11_000),
    api: { contextTokens: 1_000_000 },
    settings: { autocompact: "500k" },
  });
  await chat.turn("Go.", ...readAll(9));
  await chat.reload();
  expect(chat.chat.status().resumeOffer).toBeUndefined();
  chat.clock.advance(61 * 60_000);
  await chat.reload();
  expect(chat.chat.status().resumeOffer?.fullCost).toBeCloseTo((chat.chat.status().usage.tokens * 5) / 1e6);
  chat.chat.dismissResumeOffer();
  expect((await chat.nextRequest()).text).toContain("The file0 part");
});

test("after two compactions and a reload every message is there once, with both cards and the task as title", async () => {
  const chat = await startChat();
  await workAndCompact(chat, summary(), "Fix the race.");
  await chat.turn("Long.", ...talk(40, 10));
  await workAndCompact(chat);
  const before = chat.rows();
  await chat.reload();
  expect(chat.rows()).toEqual(before);
  expect(new Set(before.map(({ key }) => key)).size).toBe(before.length);
  expect([chat.rows("assistant").length, chat.rows("card").length, chat.chat.status().title]).toEqual([
    55,
    2,
    "Fix the race.",
  ]);
});
