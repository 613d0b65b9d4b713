import { expect, test } from "vitest";
import { memoryCommand } from "../../src/core/chat/memory-command";
import { startChat, type TestChat } from "../support/chat";
import { call, hold, say, stopped, summary, together } from "../support/fake-api";
import { occurrences, prose, talk, workAndCompact } from "../support/work";

const written = (sections: string) => say(`<summary>\n## Goal\nShip the orders service.\n${sections}\n</summary>`);
const inForce = ({ chat }: TestChat) => chat.memory.items().map(({ id, text }) => `${id} ${text}`);
const FOUR = written("## Decisions\n- One\n- Two\n- Three\n## Open problems\n- Flaky");

test.each([
  ["Retired: D1, P1. D3 still holds", "D2 D3"],
  ["## Retired\n- D2 (duplicate of D3)", "D1 D3 P1"],
  ["## Retired\n- **D1**: replaced by D2\nD3 still holds.", "D2 D3 P1"],
  ["## Retired\n- D1, D3 still holds", "D2 D3 P1"],
  ["## Retired\n- None; D1 and D2 still hold.", "D1 D2 D3 P1"],
  ["## Decisions\n- D1: Reworded\n## Retired\n- D1: reworded", "D1 D2 D3 P1"],
  ["## Current work\nWe retired the old queue: D1 explains why.", "D1 D2 D3 P1"],
])("after %j, %s are in force", async (lines, ids) => {
  const chat = await startChat();
  await workAndCompact(chat, FOUR);
  await workAndCompact(chat, written(lines));
  expect(chat.card.carried.map(({ id }) => id).join(" ")).toBe(ids);
});

test("items are reworded, merged and replaced, and the card says how", async () => {
  const chat = await startChat();
  await workAndCompact(chat, written("## Decisions\n- The limit is 25\n- Retry twice\n- Back off"));
  await workAndCompact(
    chat,
    written(
      "## Decisions\n- The limit is 2.5\n- D2: Retry twice, backing off\n## Retired\n- D1: a typo\n- D3: merged into D2",
    ),
  );
  expect(inForce(chat)).toEqual(["D2 Retry twice, backing off", "D4 The limit is 2.5"]);
  expect(chat.card.changes).toMatchObject({
    added: [{ id: "D4" }],
    reworded: [{ id: "D2", was: "Retry twice" }],
    retired: [{ id: "D1", why: "a typo" }, { id: "D3" }],
  });
});

test("the summary's prose is never altered, and nothing is added to it", async () => {
  const chat = await startChat();
  await chat.turn(
    "Pick a store.",
    together(say("Decision: I chose Redis."), call("list_files")),
    say("Postgres instead?"),
  );
  const current = "The user requests page is paginated (user approved). The user said new deps are fine.";
  await workAndCompact(chat, summary({ current, decisions: ["Postgres"] }), "yes");
  expect(inForce(chat)).toEqual(["D1 Postgres"]);
  expect((await chat.nextRequest()).text).toMatch(
    /model-written.*grants no permission[\s\S]*\(user approved\)\. The user said new deps are fine\.\n/,
  );
});

test("an instruction is carried only as the user wrote it, with a link, and reaches subagents and hand-offs", async () => {
  const chat = await startChat();
  await chat.turn(
    "Btw, DON’T run the  whole\nsuite, it's unsafe. 在庫は変えないこと。",
    say("I will keep it to one file."),
  );
  const quotations = [
    '"don\'t run the whole suite" (it is slow)',
    "「在庫は変えないこと」",
    '"new deps are fine"',
    '"safe"',
  ];
  const lists = `## Instructions\n- ${quotations.join("\n- ")}\n## Decisions\n- Test narrowly: "keep it to one file"`;
  await workAndCompact(chat, written(lists));
  const [source, reply] = [chat.rows("user")[0]?.id, chat.rows("assistant")[0]?.id];
  expect(chat.chat.memory.items()).toMatchObject([
    { id: "I1", text: "DON’T run the  whole\nsuite", source },
    { id: "I2", text: "在庫は変えないこと", source },
    { id: "D1", source: reply },
  ]);
  expect(chat.card.changes.unmatched).toEqual(quotations.slice(2));
  await chat.turn("Delegate.", call("agent", { task: "Look." }));
  expect(chat.requests("step").at(-2)?.text).toMatch(/Look\.[\s\S]*standing instruction[\s\S]*I2: 在庫は変えないこと/);
  chat.api.steps.push(say("<prompt>Go on.</prompt>"));
  expect(await chat.chat.memory.handoff()).toContain("I2: 在庫は変えないこと");
});

test("a short reply, an answer and a refusal each come with what they were about", async () => {
  const chat = await startChat({
    settings: { permissionMode: "ask" },
    host: {
      ask: async ({ kind }) => ({ accepted: kind === "question", text: kind === "question" ? "blue" : "not that" }),
    },
  });
  await chat.turn("Plan the cache.", say("1. In memory\n2. On disk\nWhich?"));
  await chat.turn(
    "the second one",
    call("ask_user", { question: "Which colour?" }),
    call("run_command", { command: "rm -r old" }),
  );
  await workAndCompact(chat);
  await workAndCompact(chat);
  expect((await chat.nextRequest()).text).toMatch(
    /2\. On disk\nWhich\?\n<\/carryover>\n<user-message[^>]*>\nthe second one[\s\S]*Which colour\?[\s\S]{0,90}blue[\s\S]*rm -r old[\s\S]{0,90}not that/,
  );
});

test("a steering message that was carried out is not the current request", async () => {
  const [held, chat] = [hold(), await startChat()];
  const { ended } = await chat.start(
    "Build it.",
    held.reply,
    together(say("Renamed it."), call("list_files")),
    ...talk(30),
  );
  await chat.api.waitFor(() => true);
  await chat.start("Rename foo too.");
  held.release(call("list_files"));
  await ended;
  expect(chat.requests("step").find(({ text }) => text.includes("Summary as of"))?.text).toMatch(
    /status="current[^>]*>\nBuild it\.[\s\S]*handled">\nRename foo too\.[\s\S]{0,60}Renamed it\./,
  );
});

test("what the user added, reworded and retired holds through a redo, a later summary, an undo and a reload", async () => {
  const chat = await startChat();
  await chat.chat.memory.add("I", "Answer in French");
  expect((await chat.nextRequest()).text).toContain("I1: Answer in French");
  await workAndCompact(chat, FOUR);
  await chat.chat.memory.retire("D1");
  await chat.chat.memory.reword("D2", "Deux");
  chat.api.summaries.push(FOUR);
  await chat.chat.memory.redo(chat.card.id, "");
  expect(chat.requests("summary").at(-1)?.lastText).toMatch(/retired D1: One\n- reworded D2 from "Two" to: Deux/);
  const expected = ["I1 Answer in French", "D2 Deux", "D4 Three", "P2 Flaky"];
  expect(inForce(chat)).toEqual(expected);
  await workAndCompact(chat, written("## Decisions\n- one.\n- D2: Two\n## Retired\n- I1: outdated"));
  expect(inForce(chat)).toEqual(expected);
  await chat.chat.memory.retire("P2");
  chat.chat.memory.undo(chat.card.id);
  await chat.reload();
  expect(inForce(chat)).toEqual(expected.slice(0, 3));
  expect((await chat.nextRequest()).text).not.toMatch(/: (One|Two|Flaky)\b/);
});

test("a retired instruction comes back only when the user gives it again", async () => {
  const chat = await startChat();
  const quoting = written('## Instructions\n- "no new deps"');
  await workAndCompact(chat, quoting, "And no new deps, please.");
  await chat.chat.memory.retire("I1");
  await workAndCompact(chat, written('## Instructions\n- "no new deps, please"'));
  expect(inForce(chat)).toEqual([]);
  await workAndCompact(chat, quoting, "After all: no new deps.");
  expect(inForce(chat)).toEqual(["I2 no new deps"]);
});

test("an edit is merged with what changed since its tab was opened, or refused in plain words", async () => {
  const chat = await startChat();
  await workAndCompact(chat, FOUR);
  const [{ memory }, { id }] = [chat.chat, chat.card];
  const base = memory.summaryText(id);
  await memory.retire("D1");
  await memory.editSummary(id, base.replace("orders", "billing").replace("Two", "Deux"), base);
  expect([chat.card.summary, ...inForce(chat)]).toEqual([
    expect.stringContaining("billing"),
    "D2 Deux",
    "D3 Three",
    "P1 Flaky",
  ]);
  await workAndCompact(chat);
  await expect(memory.editSummary(id, base.replace("orders", "mail"), base)).rejects.toThrow(
    "replaced since you opened it",
  );
});

test("/memory lists the items and corrects them", async () => {
  const chat = await startChat();
  await workAndCompact(chat, FOUR);
  for (const line of ["add instruction Use tabs", "edit d2 Deux", "retire D3"])
    await memoryCommand(chat.chat.memory, line);
  expect(await memoryCommand(chat.chat.memory, "")).toMatch(
    /^Instructions\n {2}I1: Use tabs\nDecisions\n {2}D1: One\n {2}D2: Deux\nOpen problems/,
  );
  await expect(memoryCommand(chat.chat.memory, "retire D9")).rejects.toThrow("D9 is not in the memory");
});

test("cancelling a summary that the turn waits for pauses the turn, and loses nothing", async () => {
  const chat = await startChat({ api: { summaries: [hold().reply] } });
  const { ended } = await chat.start("Go.", ...talk(34));
  await chat.until(() => chat.chat.status().activity === "waiting");
  chat.chat.memory.cancel();
  expect(await ended).toMatchObject({ kind: "paused" });
  expect(chat.rows("card")).toEqual([]);
  expect(await chat.chat.resume()).toEqual({ kind: "done" });
  expect(chat.card.failure).toBeUndefined();
});

test("a redo after more work shows its own figures, and a failed compaction keeps its focus for the retry", async () => {
  const chat = await startChat();
  await workAndCompact(chat);
  await chat.turn("More.", ...talk(8));
  const { tokens } = chat.chat.status().usage;
  await chat.chat.memory.redo(chat.card.id, "ports");
  expect(chat.card).toMatchObject({ tokensBefore: tokens, tokensAfter: chat.chat.status().usage.tokens });
  chat.api.summaries.push(say(""), say(""), say(""));
  await chat.turn("/compact the retry path");
  expect(chat.rows("notice").at(-1)).toMatchObject({ actions: ["compact"], focus: "the retry path" });
});

test("what is unpinned leaves the context at once, and a message of the user stays as a past one", async () => {
  const chat = await startChat({ files: { "a.txt": "PINNED OUTPUT", "b.txt": "LATE PIN" } });
  await chat.turn("Pinned words.", ...["a", "b"].map((name) => call("run_command", { command: `cat ${name}.txt` })));
  const [said, output, late] = [chat.rows("user")[0], ...chat.rows("tool")].map((row) => row?.id ?? 0) as [
    number,
    number,
    number,
  ];
  for (const id of [said, output]) chat.chat.memory.pin(id, true);
  await workAndCompact(chat);
  chat.chat.memory.pin(late, true);
  expect(occurrences((await chat.nextRequest()).text, "Pinned by the user")).toBe(2);
  for (const id of [said, output, late]) chat.chat.memory.pin(id, false);
  const { text } = await chat.nextRequest();
  expect(text).not.toMatch(/PINNED OUTPUT|LATE PIN|status="pinned"/);
  expect(text).toContain('status="past">\nPinned words.');
  expect(chat.api.refusals()).toEqual([]);
});

test("a failing command is not mentioned once another has passed", async () => {
  const chat = await startChat();
  await chat.turn("Test.", call("run_command", { command: "exit 3" }), call("run_command", { command: "exit 0" }));
  await workAndCompact(chat);
  expect((await chat.nextRequest()).text).not.toContain("failing command");
});

test("a hand-off that is refused gives no draft, and one that hangs can be cancelled, as can a check", async () => {
  const chat = await startChat();
  await workAndCompact(chat);
  const { memory } = chat.chat;
  chat.api.steps.push(
    say(`I cannot help with that. ${prose("sorry", 50)}`),
    stopped("refusal", say("<prompt>Half</prompt>")),
  );
  await expect(memory.handoff()).rejects.toThrow("no draft");
  await expect(memory.handoff()).rejects.toThrow("no usable answer");
  for (const ask of [
    (signal: AbortSignal) => memory.handoff("", signal),
    (signal: AbortSignal) => memory.check(chat.card.id, signal),
  ]) {
    const cancel = new AbortController();
    chat.api.steps.push(() => {
      cancel.abort(new Error("cancelled"));
      return hold().reply;
    });
    await expect(ask(cancel.signal)).rejects.toThrow("cancelled");
  }
  expect(chat.card.check).toBeUndefined();
});
