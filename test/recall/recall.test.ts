import { rmSync } from "node:fs";
import * as fc from "fast-check";
import { describe, expect, test } from "vitest";
import * as z from "zod/mini";
import { estimateTokens } from "../../src/core/base/tokens";
import type { EntryBody } from "../../src/core/journal/entries";
import { agentFolder, chatFolder } from "../../src/core/journal/folders";
import type { Journal } from "../../src/core/journal/journal";
import { recallTool } from "../../src/core/recall/recall-tool";
import { assistant, compaction, result, user } from "../journal/entry-builders";
import { journalWith } from "../journal/journal-with";
import { tempFolder } from "../support/folder";
import { callRecall } from "./call-recall";

const chatWith = (...bodies: EntryBody[]) => journalWith(tempFolder(), bodies);
const find = (journal: Journal, query: string, budget?: number) => callRecall(journal, { query }, budget);
const idsIn = (output: string) => [...output.matchAll(/^\[id (\S+)\]/gm)].map(([, id]) => id);
const times = (count: number, make: (index: number) => EntryBody) => Array.from({ length: count }, (_, i) => make(i));

describe.each([
  ["a short chat", 5],
  ["a chat where every word is common", 6000],
])("in %s", (_name, size) => {
  const noise = times(size, (i) => result(`cache ${i} of the retry, with limit_${i} on a queue`));

  test("the whole phrase comes first, even across a line break", async () => {
    const journal = chatWith(result("ok\nnot ok: Retry cache\n  queue timed out, trace 7f3a"), ...noise);
    const output = await find(journal, "retry cache queue");
    expect(idsIn(output)[0]).toBe("2");
    expect(output).toContain("trace 7f3a");
  });

  test("without the phrase, the entry with most of the words comes first", async () => {
    const journal = chatWith(assistant("For the queue we retry with jitter."), user("jitter"), ...noise);
    expect(idsIn(await find(journal, "what about jitter retry queue?"))[0]).toBe("2");
  });

  test("a whole identifier comes before longer ones that contain it, and part of one is found", async () => {
    const journal = chatWith(result("set\nlimit_ now"), ...noise);
    expect(idsIn(await find(journal, "limit_"))[0]).toBe("2");
    expect(await find(journal, "imit")).toContain("limit_");
  });

  test("earlier calls and results of recall do not crowd out the original", async () => {
    const call = { type: "tool_use", id: "c", name: "recall", input: { query: "flaky mutex" } } as const;
    const echoes = times(size, (i) =>
      i % 2 ? result(`${i} flaky mutex`, { tool: "recall" }) : assistant(`Try ${i}: flaky mutex?`, call),
    );
    const journal = chatWith(result("the flaky mutex is in pool.ts"), ...echoes, assistant(call));
    const output = await find(journal, "flaky mutex");
    expect(idsIn(output)[0]).toBe("2");
    expect(output).not.toMatch(/\] recall|"query"/);
  });

  test("much talk about an error does not hide the error", async () => {
    const journal = chatWith(result("E1234 at line 9"), ...times(size, (i) => assistant(`Try ${i} for E1234.`)));
    expect(await find(journal, "E1234")).toContain("at line 9");
  });
});

test("finds thinking, call inputs, attachments, summaries and output that was never sent", async () => {
  const journal = chatWith(
    assistant({ type: "reasoning", text: "alpha1 is the cause", provider: "anthropic", data: { signature: "sig" } }),
    assistant({ type: "tool_use", id: "c", name: "write_file", input: { content: 'say "beta2"\nnext' } }),
    compaction("gamma3 was settled"),
  );
  const full = journal.blobs.put(`${"filler\n".repeat(50_000)}delta4 failed\n${"filler\n".repeat(50_000)}`);
  journal.append(result("filler", { full }), 0);
  const pasted = journal.blobs.put("start epsilon5 end");
  journal.append({ ...user("see"), attachments: [{ kind: "text", label: "log", text: "start", full: pasted }] }, 0);
  for (const [index, query] of ["alpha1", 'say "beta2" next', "gamma3", "delta4", "epsilon5"].entries())
    expect(idsIn(await find(journal, query))).toEqual([String(index + 2)]);

  const offset = Number(/offset (\d+)/.exec(await find(journal, "delta4"))?.[1]);
  expect(await callRecall(journal, { id: 5, offset }, 300)).toContain("delta4 failed");
  expect(await callRecall(journal, { id: 5, query: "delta4" })).toContain("delta4 failed");
  rmSync(journal.blobs.pathOf(full));
  expect(await callRecall(journal, { id: 5 })).toContain("filler");
});

test("finds what subagents saw, and reads it by its id", async () => {
  const journal = chatWith(user("go"));
  const agent = journalWith(agentFolder(journal.folder, "a1"), [assistant("zeta6 is in pool.ts")]);
  agent.append(result("cut", { full: agent.blobs.put("cut eta7") }), 0);
  expect(idsIn(await find(journal, "zeta6"))).toEqual(["a1/2"]);
  expect(idsIn(await find(journal, "eta7"))).toEqual(["a1/3"]);
  expect(await callRecall(journal, { id: "a1/2" })).toContain("is in pool.ts");
});

test("finds Japanese, as a phrase and by its words", async () => {
  const journal = chatWith(user("在庫の更新には楽観ロックを使うこと。"), user("ログの形式は変えない。"));
  expect(idsIn(await find(journal, "楽観ロック"))).toEqual(["2"]);
  expect(idsIn(await find(journal, "ロックと在庫について"))).toEqual(["2"]);
});

test("shows the whole path for a file name, and finds a path however it was written", async () => {
  const path = `packages/${"deeply-nested/".repeat(12)}stock.ts`;
  const journal = chatWith(
    assistant(`I changed ${path} today.`),
    result("Edited.", { tool: "edit_file", target: "src/cart.ts" }),
    result(String.raw`at C:\work\src\till.ts:3`),
  );
  expect(await find(journal, "stock.ts")).toContain(path);
  expect(await find(journal, "/home/me/src/cart.ts")).toContain("edit_file src/cart.ts");
  expect(idsIn(await find(journal, String.raw`C:\work\src\till.ts`))).toEqual(["4"]);
});

test("does not match how the journal is encoded", async () => {
  const journal = chatWith(
    user("hello"),
    assistant({ type: "reasoning", text: "hm", provider: "anthropic", data: { signature: "xyzzy" } }),
  );
  for (const query of ["origin", "xyzzy", "coding agent"]) expect(await find(journal, query)).toBe("No match.");
});

test("takes a query as text, never as a pattern or a flag", async () => {
  const journal = chatWith(user("run with --files and (a+)+$ or .* here"), user("aaa anything"));
  for (const query of ["--files", "(a+)+$", ".*"]) expect(idsIn(await find(journal, query))).toEqual(["2"]);
  await expect(find(journal, " \0 ")).rejects.toThrow("Give a query or an id");
  await expect(find(journal, "x".repeat(2000))).rejects.toThrow("at most 1000");
});

test("finds any text by itself", async () => {
  const unit = fc.oneof(
    fc.constantFrom(..."\\\"'`\n\t .*[]{}()|^$-/bné日😀"),
    fc.string({ unit: "grapheme", maxLength: 1 }),
  );
  const texts = await fc.sample(fc.string({ unit, minLength: 1, maxLength: 12 }), { seed: 7, numRuns: 80 });
  for (const text of texts.filter((each) => each.trim()))
    expect(idsIn(await find(chatWith(user(`<< ${text} >>`)), text)), JSON.stringify(text)).toEqual(["2"]);
});

test("leaves rewound entries and their subagents out of a search, and marks them when read", async () => {
  const journal = chatWith(user("use redis"), user("use memcached"), result("ok", { facts: { agent: "a1" } }));
  journalWith(agentFolder(journal.folder, "a1"), [assistant("use varnish")]);
  journal.append({ type: "rewind", to: 3 }, 0);
  expect(idsIn(await find(journal, "use"))).toEqual(["2"]);
  expect(await callRecall(journal, { id: 3 })).toMatch(/rewound.*\nuse memcached/);
});

test("shows repeated output once, and stays within the budget", async () => {
  const padding = "設定を読み込む。".repeat(100);
  const journal = chatWith(
    ...times(20, () => result("same theta8")),
    ...times(50, (i) => result(`${i} iota9 ${padding}`)),
  );
  expect(idsIn(await find(journal, "theta8"))).toHaveLength(1);
  for (const budget of [100, 700, 50_000]) {
    const output = await find(journal, "iota9", budget);
    expect(output).toContain("iota9");
    expect(estimateTokens(output)).toBeLessThanOrEqual(Math.min(budget, 2000));
  }
});

test("pages through an entry without losing or splitting a character", async () => {
  const text = "行😀 line\n".repeat(500);
  const journal = chatWith(result(text));
  let read = "";
  for (let offset: number | undefined = 0; offset !== undefined;) {
    const page = await callRecall(journal, { id: "2", offset }, 300);
    expect(estimateTokens(page)).toBeLessThanOrEqual(300);
    const footer = /\n\[\d+ more characters: recall id 2 offset (\d+)\]$/.exec(page);
    read += page.slice(page.indexOf("\n") + 1, footer?.index);
    offset = footer ? Number(footer[1]) : undefined;
  }
  expect(read).toBe(text);
  await expect(callRecall(journal, { id: 2, offset: 10 ** 6 })).rejects.toThrow("has only");
});

test.each([99, -1, "x", "../2", "nobody/2"])("says that there is no entry %s", async (id) => {
  await expect(callRecall(chatWith(user("hello")), { id })).rejects.toThrow("There is no entry");
});

test("shows a hit with the question before it and the reply after it, but nothing rewound", async () => {
  const journal = chatWith(assistant("Shall it be Redis or Postgres?"), user("oops"));
  journal.append({ type: "rewind", to: 3 }, 0);
  for (const body of [user("the second one"), assistant("Postgres it is.")]) journal.append(body, 0);
  expect(await find(journal, "second one")).toBe(
    "[id 5] user\nthe second one\n  before (id 2, assistant): Shall it be Redis or Postgres?\n  after (id 6, assistant): Postgres it is.",
  );
});

test("searches and reads this folder's other chats, and no other folder's", async () => {
  const [home, root] = [tempFolder(), tempFolder()];
  const chat = (id: string, workspace: string, text: string) =>
    journalWith(chatFolder(home, id), [user(text)], { workspace });
  const own = chat("own", root, "what about the lease?");
  const earlier = chat("earlier", root, "the lease lasts 90 s");
  const agent = journalWith(agentFolder(earlier.folder, "a1"), []);
  agent.append(result("cut", { full: agent.blobs.put("cut kappa1") }), 0);
  chat("foreign", tempFolder(), "the lease lasts 5 s");
  chat("homeless", `${root}-deleted`, "the lease lasts 6 s");
  const recall = (input: object) => callRecall(own, input, 8000, root);

  expect(idsIn(await recall({ query: "lease" }))).toEqual(["2"]);
  const output = await recall({ query: "how long is a lease", other_chats: true });
  expect(output).toMatch(/^\[id earlier:2\] in "the lease lasts 90 s", [\d-]+: user\nthe lease lasts 90 s$/);
  expect(idsIn(await recall({ query: "kappa1", other_chats: true }))).toEqual(["earlier:a1/2"]);
  expect(await recall({ id: "earlier:a1/2" })).toContain("cut kappa1");
  await expect(recall({ id: "foreign:2" })).rejects.toThrow("no other chat foreign");
});

test("costs little in every request", () => {
  const { description, input } = recallTool(chatWith());
  const { properties } = z.toJSONSchema(input);
  expect(estimateTokens(description + JSON.stringify(properties))).toBeLessThan(125);
});
