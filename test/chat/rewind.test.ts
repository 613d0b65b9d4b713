import { existsSync, writeFileSync } from "node:fs";
import { expect, test, vi } from "vitest";
import { Chat } from "../../src/core/chat/chat";
import { startChat } from "../support/chat";
import { call, say } from "../support/fake-api";
import { workAndCompact } from "../support/work";

const edit = (from: string, to: string) => call("edit_file", { path: "a.ts", old_text: from, new_text: to });

async function twoTurns() {
  const chat = await startChat({ files: { "a.ts": "\uFEFFone\r\n" } });
  await chat.turn("First.", edit("one", "two"));
  await chat.turn("Second.", edit("two", "three"), call("write_file", { path: "new.ts", content: "x" }));
  return { chat, second: chat.chat.changes.prompts()[1]?.id ?? 0 };
}

test.each([
  [true, true],
  [true, false],
  [false, true],
])("a rewind of conversation %s and code %s restores just that", async (conversation, code) => {
  const { chat, second } = await twoTurns();
  await chat.chat.changes.rewind(second, { conversation, code });
  await chat.reload();
  const { text } = await chat.nextRequest();
  expect(chat.read("a.ts")).toBe(code ? "\uFEFFtwo\r\n" : "\uFEFFthree\r\n");
  expect(existsSync(chat.path("new.ts"))).toBe(!code);
  expect(text.includes("Second.")).toBe(!conversation);
  expect(text.includes("undid your edits")).toBe(!conversation);
  expect(chat.api.refusals()).toEqual([]);
});

test("a later edit by the user is never overwritten unasked", async () => {
  const { chat, second } = await twoTurns();
  writeFileSync(chat.path("a.ts"), "mine");
  expect(await chat.chat.changes.rewind(second, { conversation: true, code: true })).toEqual({ conflicts: ["a.ts"] });
  expect([chat.read("a.ts"), chat.read("new.ts"), chat.rows("user").length]).toEqual(["mine", "x", 2]);
  const result = await chat.chat.changes.rewind(second, { conversation: true, code: true, overwrite: true });
  expect(result).toEqual({ restored: ["a.ts", "new.ts"], prompt: expect.objectContaining({ text: "Second." }) });
});

test("changed files are listed with their originals, and can be reverted one by one", async () => {
  const { chat } = await twoTurns();
  const { changes } = chat.chat;
  expect(changes.files()).toMatchObject([
    { label: "a.ts", created: false },
    { label: "new.ts", created: true },
  ]);
  expect(changes.original(chat.path("a.ts"))).toBe("one\r\n");
  await changes.revert(chat.path("a.ts"));
  expect(chat.read("a.ts")).toBe("\uFEFFone\r\n");
  expect(chat.chat.status().changedFiles).toBe(1);
});

test("what a command writes during a revert can still be rewound, and the revert is not taken for its work", async () => {
  const { chat } = await twoTurns();
  const { changes } = chat.chat;
  const { workspace } = chat.host;
  const command = `node -e "console.log(6 * 7); setInterval(() => fs.existsSync('go') && process.exit(), 20)"`;
  const { ended } = await chat.start("Third.", call("run_command", { command }));
  await chat.until(() => chat.rows("tool").at(-1)?.output.includes("42"));
  // Stands in for the command, at a moment between the revert's two snapshots.
  vi.spyOn(workspace, "label").mockImplementationOnce(() => {
    writeFileSync(chat.path("made.txt"), "");
    return "a.ts";
  });
  await changes.revert(chat.path("a.ts"));
  writeFileSync(chat.path("go"), "");
  await ended;
  expect(changes.files().map(({ label }) => label)).toEqual(["new.ts", "made.txt", "go"]);
  await changes.rewind(changes.prompts()[0]?.id ?? 0, { conversation: true, code: true });
  expect([chat.read("a.ts"), existsSync(chat.path("made.txt"))]).toEqual(["\uFEFFone\r\n", false]);
});

test("resending an early prompt sends what came before it, with no summary of later events", async () => {
  const chat = await startChat();
  for (const n of [1, 2, 3, 4]) await chat.turn(`Turn ${n}.`, say(`Answer ${n}.`));
  await workAndCompact(chat);
  await chat.chat.changes.rewind(chat.chat.changes.prompts()[3]?.id ?? 0, { conversation: true, code: false });
  const { text } = await chat.nextRequest("New turn 4.");
  expect(text).toMatch(/Turn 1\.[\s\S]*Answer 3\.\nNew turn 4\.$/);
  expect(text).not.toMatch(/Handover|Answer 4/);
  expect(chat.rows("card")).toEqual([]);
});

test("a chat has one writer and one loop, however it is opened or sent to", async () => {
  const chat = await startChat();
  const sent = await Promise.all([chat.start("One."), chat.start("Two.")]);
  await Promise.all(sent.map(({ ended }) => ended));
  expect(chat.rows("user").map(({ text }) => text)).toEqual(["One.", "Two."]);
  const other = await Chat.open(chat.host, chat.chat.id);
  expect(other.status().readOnly).toContain(`process ${process.pid}`);
  await expect(other.send({ text: "Three." })).rejects.toThrow(/read-only/);
  expect(other.rows()).toEqual(chat.chat.rows());
  await other.close();
  expect(chat.api.refusals()).toEqual([]);
});
