import { existsSync } from "node:fs";
import { expect, test } from "vitest";
import { startChat } from "../support/chat";
import { broken, call, type FakeReply, httpError, say, stopped, summary, think } from "../support/fake-api";
import { prose, talk, workAndCompact } from "../support/work";

const UNUSABLE: [string, FakeReply, RegExp][] = [
  ["blank text", say("  "), /blank/],
  ["bare headings", say("<summary>\n## Goal\n## Files\n</summary>"), /blank/],
  ["reasoning only", think("Let me see."), /blank/],
  ["a tool call", call("write_file", { path: "ran", content: "x" }), /called a tool/],
  ["a one-line refusal", say("I can't help with that."), /not a summary \("I can't help/],
  ["a refusal in tags", say("<summary>I'm sorry, I cannot summarise this.</summary>"), /not a summary/],
  ["a refusal as the stop reason", stopped("refusal", summary()), /refused/],
  ["chatter", say(`Happy to help. **Next steps:** tell me more.\n${prose("chatter", 100)}`), /not a summary/],
  ["repeated words", say("goal goal goal ".repeat(60)), /not a summary/],
  [
    "an HTML page",
    say(`<html><details><summary>502</summary>${prose("proxy", 100)}</details></html>`),
    /not a summary/,
  ],
  ["small talk", say("Sure, what next?"), /not a summary/],
  ["a text cut at the output limit", stopped("max_tokens", say("<summary>\n## Goal\nHalf a wo")), /cut off/],
  ["a stream that drops", broken("reset", say("<summary>\n## Goal\nHalf a wo")), /broke off/],
  ["a server error", httpError(500), /server failed/],
];

test.each(UNUSABLE)("%s is never applied, also after a reload, and the failure is shown", async (_, reply, cause) => {
  const chat = await startChat();
  await workAndCompact(chat, summary({ goal: "The first summary." }));
  await chat.turn("More.", say(prose("kept", 1500)));
  await chat.turn("More.", ...talk(4));
  chat.api.options.reply = ({ kind }) => (kind === "summary" ? reply : undefined);
  expect(await chat.turn("/compact")).toMatchObject({ kind: "failed", message: expect.stringMatching(cause) });
  expect(chat.requests("summary").length).toBeLessThanOrEqual(5);
  await chat.reload();
  expect(chat.notices().at(-1)).toMatch(cause);
  const { text } = await chat.nextRequest();
  expect(text).toContain("The first summary.");
  expect(text).toContain("The kept part");
  expect(text).not.toContain("Half a wo");
  expect(existsSync(chat.path("ran"))).toBe(false);
});

test("a good summary after a bad one is applied, and both are billed", async () => {
  const chat = await startChat({ api: { summaries: [say("")] } });
  await workAndCompact(chat);
  expect(chat.requests("summary")).toHaveLength(2);
  expect(chat.card.cost).toBeGreaterThan(0);
});

test("the summary request never becomes a wish of the user", async () => {
  const chat = await startChat();
  await workAndCompact(chat, summary({ decisions: ["Use Postgres."] }));
  expect(chat.requests("summary")[0]?.lastText).toContain("internal request, not from the user");
  await workAndCompact(chat);
  const { text } = await chat.nextRequest();
  expect(text).not.toMatch(/<summary>|internal request/);
  expect(text).toContain("Use Postgres.");
  expect(chat.rows("user").map((row) => row.text)).toEqual(["Keep going.", "Keep going.", "And now?"]);
});

test.each([
  ["Corrija o erro de concorrência nos pedidos, por favor.", "Fix the race in the orders."],
  ["Please fix the race condition in the orders.", "Corriger la concurrence des commandes."],
])("the request shows the language of %j, and the user's words follow the summary", async (prompt, goal) => {
  const chat = await startChat();
  await workAndCompact(chat, summary({ goal }), prompt);
  expect(chat.requests("summary")[0]?.lastText).toContain(prompt);
  const { text } = await chat.nextRequest();
  expect(text.indexOf(prompt)).toBeGreaterThan(text.indexOf(goal));
});

test("a secret is masked in the summary, in the notes and in what a separate summariser gets", async () => {
  const secret = `ghp_${"a1B2c3D4e5F6".repeat(3)}`;
  const chat = await startChat({ files: { "token.txt": secret }, settings: { summaryModel: "claude-haiku-5-5" } });
  const note = call("notes", { action: "add", section: "decisions", text: `Deploy with ${secret}` });
  await chat.turn("Look.", call("read_file", { path: "token.txt" }), note);
  await workAndCompact(chat, summary({ current: `The token is ${secret}.`, decisions: [`Use ${secret}`] }));
  expect(chat.requests("summary")[0]?.text).toContain("token.txt");
  for (const text of [chat.requests("summary")[0]?.text, JSON.stringify(chat.card), chat.read("NOTES.md")])
    expect(text).not.toContain(secret);
  expect(chat.card).toMatchObject({
    separateModel: "claude-haiku-5-5",
    report: { dropped: expect.arrayContaining(["A secret was masked."]) },
  });
});
