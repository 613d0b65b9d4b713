import { cpSync, readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { Chat } from "../../src/core/chat/chat";
import { exportChat } from "../../src/core/chat/export-chat";
import { type EntryBody, FORMAT } from "../../src/core/journal/entries";
import { chatFolder, chatIds } from "../../src/core/journal/folders";
import { storedEntries } from "../stress/scratch";
import { startChat } from "../support/chat";
import { call } from "../support/fake-api";

const SAMPLES = join(import.meta.dirname, "samples");

/** This does not compile while a kind is missing. */
const KINDS = Object.keys({
  assistant: 0,
  chat: 0,
  check: 0,
  checkpoint: 0,
  choice: 0,
  clearing: 0,
  compaction: 0,
  context: 0,
  dequeued: 0,
  limit: 0,
  memory: 0,
  notice: 0,
  pin: 0,
  plan: 0,
  queued: 0,
  result: 0,
  revision: 0,
  rewind: 0,
  shed: 0,
  spend: 0,
  summarising: 0,
  undo: 0,
  user: 0,
} satisfies Record<Exclude<EntryBody["type"], "change">, 0>);

test("the sample of the current format has every kind of entry, and the docs describe each", () => {
  const kinds = storedEntries(chatFolder(SAMPLES, `format-${FORMAT}`)).map(({ type }) => type);
  expect([...new Set(kinds)].sort()).toEqual(KINDS);
  const docs = readFileSync("docs/journal.md", "utf8");
  expect(KINDS.filter((kind) => !docs.includes(`| \`${kind}\` |`))).toEqual([]);
});

test.each(chatIds(SAMPLES))("the sample %s opens, shows, exports, goes on and rewinds", async (id) => {
  const run = await startChat();
  cpSync(chatFolder(SAMPLES, id), chatFolder(run.host.home, id), { recursive: true });
  run.chat = await Chat.open(run.host, id);
  expect(run.chat.status()).toMatchObject({ title: "Sample chat", queue: [], changedFiles: 1, pins: [{}] });
  expect(run.rows("card").map(({ state }) => state)).toContain("undone");
  expect(run.rows("card").find(({ edited }) => edited)?.check).toContain("refunds");
  expect(run.notices().join()).not.toContain("damaged");
  expect(run.chat.agentRows("a1").rows.at(-1)).toMatchObject({ text: "There are no other limits." });

  const markdown = await exportChat(run.host.home, id);
  const prompts = run.rows("user").map(({ text }) => text);
  expect(prompts).toHaveLength(6);
  expect(markdown.match(/(?<=^## User\n\n).*/gm)).toEqual(prompts);

  expect(await run.turn("Go on.", call("recall", { query: "b: order 77" }))).toEqual({ kind: "done" });
  const request = run.requests("step").at(-1);
  for (const text of ["在庫は変えないこと", "The limit is 5.", "Ask about refunds."])
    expect(request?.text).toContain(text);
  expect(request?.text).not.toContain("Delete the logs.");
  expect(request?.results[0]).toContain("order 77 was reserved");

  // The sample's folder is gone, so the chat goes on in this one, where its edit is found and taken back.
  const cart = join(run.host.workspace.root, "cart.js");
  writeFileSync(cart, "export const limit = 5;\n");
  await run.chat.changes.rewind(run.chat.changes.prompts()[0]?.id ?? 0, { conversation: true, code: true });
  expect(readFileSync(cart, "utf8")).toBe("export const limit = 1;\n");
  expect(run.rows("user")).toEqual([]);
});
