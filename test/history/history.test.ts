import { existsSync, mkdirSync, readdirSync, readFileSync, statSync, truncateSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import MarkdownIt from "markdown-it";
import { expect, test } from "vitest";
import { exportChat } from "../../src/core/chat/export-chat";
import { deleteChat, renameChat } from "../../src/core/journal/change-chat";
import { agentFolder, chatFolder } from "../../src/core/journal/folders";
import { JOURNAL_FILE } from "../../src/core/journal/journal";
import { listChats } from "../../src/core/journal/list-chats";
import { lockChat } from "../../src/core/journal/lock";
import { assistant, compaction, result, user } from "../journal/entry-builders";
import { journalWith } from "../journal/journal-with";
import { tempFolder } from "../support/folder";

function twoChats() {
  const home = tempFolder();
  const older = journalWith(chatFolder(home, "older"), [user("Fix the\n cart"), assistant("It needs a Mutex.")]);
  const newer = journalWith(chatFolder(home, "newer"), [user("在庫を直して")], { workspace: "/other", at: 2000 });
  const ids = async (filter?: Parameters<typeof listChats>[1]) => (await listChats(home, filter)).map(({ id }) => id);
  return { home, older, newer, ids };
}

test("lists chats newest first, by workspace and by what was said", async () => {
  const { home, ids } = twoChats();
  expect(await listChats(home)).toEqual([
    { id: "newer", title: "在庫を直して", workspace: "/other", updatedAt: 2000 },
    { id: "older", title: "Fix the cart", workspace: "/project", updatedAt: 1000 },
  ]);
  expect(await ids({ workspace: "/project" })).toEqual(["older"]);
  expect(await ids({ query: "CART mutex" })).toEqual(["older"]);
  expect(await ids({ query: "在庫" })).toEqual(["newer"]);
  expect(await ids({ query: ".*" })).toEqual([]);
  expect(await listChats(join(home, "missing"))).toEqual([]);
});

test("a cut journal, an emptied listing and stray files hide no chat and delete nothing", async () => {
  const { home, older, newer, ids } = twoChats();
  await listChats(home);
  const file = join(older.folder, JOURNAL_FILE);
  const size = statSync(file).size - 20;
  truncateSync(file, size);
  writeFileSync(join(newer.folder, "listing.json"), "");
  writeFileSync(join(home, "chats", ".DS_Store"), "");
  mkdirSync(chatFolder(home, "empty"));
  expect((await listChats(home)).map(({ title }) => title).sort()).toEqual(["Fix the cart", "在庫を直して"]);
  expect(await ids({ query: "cart" })).toEqual(["older"]);
  expect(statSync(file).size).toBe(size);
});

test("a new name shows at once, and outlasts later choices", async () => {
  const { home, newer } = twoChats();
  await listChats(home);
  await renameChat(home, "older", " Cart\nrace ");
  newer.append({ type: "choice", title: "Stock" }, 0);
  newer.append({ type: "choice", mode: "auto" }, 0);
  expect((await listChats(home)).map(({ title }) => title)).toEqual(["Cart race", "Stock"]);
  await expect(renameChat(home, "older", " ")).rejects.toThrow("cannot be empty");
});

test("deleting removes all parts of one chat, but not while it is open", async () => {
  const { home, older } = twoChats();
  older.blobs.put("output");
  journalWith(agentFolder(older.folder, "a1"), []).close();
  older.close();
  const lock = lockChat(older.folder);
  await expect(deleteChat(home, "older")).rejects.toThrow(`process ${process.pid}`);
  await expect(renameChat(home, "older", "x")).rejects.toThrow("is open in");
  expect(existsSync(older.blobs.folder)).toBe(true);
  if ("release" in lock) lock.release();
  await deleteChat(home, "older");
  expect(readdirSync(join(home, "chats"))).toEqual(["newer"]);
});

test.each(["", ".", "..", "../chats", "older/..", "/", "a\\..", "older\0", "missing"])(
  "refuses the id %j",
  async (id) => {
    const { home } = twoChats();
    for (const act of [() => deleteChat(home, id), () => renameChat(home, id, "x"), () => exportChat(home, id)])
      await expect(act()).rejects.toThrow(/is not a chat id|There is no chat/);
    expect(readdirSync(join(home, "chats")).sort()).toEqual(["newer", "older"]);
  },
);

test("a chat from a newer version is listed, but neither renamed nor exported", async () => {
  const text = '{"id":1,"type":"chat","at":5,"format":99,"workspace":"/project"}\n';
  const home = tempFolder({ [`chats/future/${JOURNAL_FILE}`]: text });
  expect(await listChats(home)).toHaveLength(1);
  await expect(renameChat(home, "future", "x")).rejects.toThrow("newer version");
  await expect(exportChat(home, "future")).rejects.toThrow("newer version");
  expect(readFileSync(join(home, "chats/future", JOURNAL_FILE), "utf8")).toBe(text);
});

test("the export has every message once, with the cards in place and the task as its title", async () => {
  const home = tempFolder();
  const journal = journalWith(chatFolder(home, "chat"), [
    { type: "choice", title: "Task" },
    user("m1"),
    assistant("m2"),
    { ...compaction("m3"), parts: [{ kind: "dialogue", text: "m1" }] },
    { type: "queued", text: "m4" },
    { ...user("m4"), origin: "steer", queued: 6 },
    result("m5\n```\n</details>", { facts: { agent: "a1" }, target: "echo <b>" }),
    compaction("before the edit"),
    { ...compaction("m7"), type: "revision", target: 9 },
    user("rewound"),
    { type: "rewind", to: 11 },
    { type: "queued", text: "m8" },
  ]);
  journalWith(agentFolder(journal.folder, "a1"), [assistant("m6")]);
  const markdown = await exportChat(home, "chat");
  expect(markdown).toMatch(/^# Task\n/);
  expect(markdown.match(/\bm\d\b|Compacted chat/g)?.join(" ")).toBe(
    "m1 m2 Compacted chat m3 m4 m5 m6 Compacted chat m7 m8",
  );
  expect(markdown).not.toMatch(/rewound|before the edit|<b>/);
  expect(markdown).toContain("````\nm5\n```\n</details>\n````");
});

test.each([
  "<!-- open",
  "a <details> b",
  "<script>",
  "```js\nopen",
  "~~~\nopen",
  "- item\n\n  ```\n  open",
  "`a\n<div> b`",
  "![](http://127.0.0.1/seen)",
  "[end]: http://127.0.0.1",
])("%j stays inside its message in the export", async (text) => {
  const home = tempFolder();
  const notice = { type: "notice", level: "info", text } as const;
  journalWith(chatFolder(home, "chat"), [
    user(text),
    assistant(text),
    compaction(text),
    notice,
    user("**the** [end] `<b>`"),
  ]);
  const page = MarkdownIt({ html: true }).render(await exportChat(home, "chat"));
  expect(page).toMatch(/<h2>User<\/h2>\n<p><strong>the<\/strong> \[end] <code>&lt;b&gt;<\/code><\/p>\n$/);
  expect(page.match(/<(!--|details|script|div|img)/g)).toEqual(["<details"]);
});
