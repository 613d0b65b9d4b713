import { expect, test } from "vitest";
import type { Answer } from "../../src/core/tools/ask";
import { startChat } from "../support/chat";
import { call } from "../support/fake-api";
import { bulkFiles, extendsRequest, prose, readAll, talk, workAndCompact } from "../support/work";

const MINUTE = 60_000;

test("between reductions requests only grow at the end, and the summary is read from cache and billed", async () => {
  const chat = await startChat({ files: bulkFiles(25, 1200), api: { contextTokens: 40_000 } });
  const note = (n: number) => call("notes", { action: "add", section: "next", text: `Step ${n}` });
  await chat.turn("Go.", ...readAll(25).flatMap((step, n) => [step, note(n)]));
  await workAndCompact(chat);
  await chat.reload();
  await chat.turn("More.", ...talk(2));
  const steps = chat.requests("step");
  const breaks = steps.slice(1).filter((request, at) => !extendsRequest(request, steps[at] ?? request));
  expect(chat.rows("clearing")).toHaveLength(1);
  expect(breaks).toHaveLength(2);
  const [summary] = chat.requests("summary");
  expect((summary?.usage?.cache_read_input_tokens ?? 0) / (summary?.tokens ?? 1)).toBeGreaterThan(0.95);
  expect(chat.card.cost).toBeGreaterThan(0);
});

test("a reloaded chat sends the same bytes, and hits the same cache", async () => {
  const chat = await startChat({ files: { ...bulkFiles(10), "AGENTS.md": "Use pnpm." } });
  await workAndCompact(chat);
  await chat.turn("Go.", ...readAll(10));
  await chat.settled();
  const before = await chat.chat.memory.nextRequest();
  await chat.reload();
  expect(await chat.chat.memory.nextRequest()).toBe(before);
  expect((await chat.nextRequest()).usage?.cache_creation_input_tokens).toBeLessThan(100);
});

test("a second clearing does not pay again for what the first one left", async () => {
  const chat = await startChat({ files: bulkFiles(45), api: { contextTokens: 40_000 } });
  await chat.turn("Go.", ...talk(6), ...readAll(45));
  const steps = chat.requests("step");
  const [first, second] = steps.filter((request, at) => request.tokens < (steps[at - 1]?.tokens ?? 0));
  expect(second?.usage?.cache_read_input_tokens).toBeGreaterThan(5000);
  expect(first?.usage?.cache_read_input_tokens).toBeLessThan(2500);
});

test("clearing leaves a stub that recall can follow, and spares unseen results and pins", async () => {
  const chat = await startChat({ files: bulkFiles(9) });
  await chat.turn("Go.", ...readAll(2));
  const [first, pinned] = chat.rows("tool");
  chat.chat.memory.pin(pinned?.id ?? 0, true);
  await chat.turn("More.", ...readAll(7, 2), call("recall", { id: first?.id }));
  const last = chat.requests("step").at(-1);
  expect(last?.text).toContain(`[read_file output cleared; recall id ${first?.id}]`);
  expect(last?.text).toContain("The file1 part");
  expect(last?.results[0]).toContain("The file0 part");
  expect(
    chat
      .requests("step")
      .flatMap(({ results }) => results)
      .filter((text) => text.includes("cleared;")),
  ).toEqual([]);
  expect(chat.requests("summary")).toEqual([]);
});

async function waitingForApproval(cacheLifetime: "5m" | "1h") {
  const answer = Promise.withResolvers<Answer>();
  const chat = await startChat({
    settings: { permissionMode: "ask", cacheLifetime },
    host: { ask: () => answer.promise },
  });
  const { ended } = await chat.start("Go.", ...talk(3), call("run_command", { command: "echo hi" }));
  await chat.until(() => chat.chat.status().activity === "asking");
  const wait = async (minutes: number) => {
    for (let seconds = 0; seconds < minutes * 60; seconds += 10) {
      const { cacheWarmUntil } = chat.chat.status();
      const asleep = chat.clock.sleeping;
      chat.clock.advance(10_000);
      if (asleep && !chat.clock.sleeping) await chat.until(() => chat.chat.status().cacheWarmUntil > cacheWarmUntil);
    }
    answer.resolve({ accepted: true });
    await ended;
    return chat.requests("step").at(-1)?.usage?.cache_read_input_tokens;
  };
  return { chat, wait };
}

test("the cache is kept warm through a long approval, and that is counted", async () => {
  const { chat, wait } = await waitingForApproval("5m");
  expect(await wait(20)).toBeGreaterThan(3000);
  expect(chat.requests("warm")).toHaveLength(4);
  expect(chat.api.refusals()).toEqual([]);
});

test("the cache is given up after half an hour", async () => {
  const { chat, wait } = await waitingForApproval("5m");
  expect(await wait(60)).toBe(0);
  expect(chat.requests("warm")).toHaveLength(6);
});

test("a one-hour cache needs no refreshing", async () => {
  const { chat, wait } = await waitingForApproval("1h");
  expect(await wait(40)).toBeGreaterThan(3000);
  expect(chat.requests("warm")).toEqual([]);
});

test("old edits are cleared with old output, the newest view of their file stays, and so does a question", async () => {
  const chat = await startChat({
    files: { ...bulkFiles(3), "a.ts": "export const seen = 1;\n" },
    host: { ask: async () => ({ accepted: true, text: "Yes." }) },
  });
  await chat.turn(
    "Go.",
    call("ask_user", { question: prose("question", 100) }),
    call("read_file", { path: "a.ts" }),
    call("write_file", { path: "new.txt", content: prose("written", 800) }),
    ...readAll(3),
    call("edit_file", { path: "a.ts", old_text: "= 1", new_text: "= 2" }),
  );
  chat.chat.memory.clearOutput();
  await chat.reload();
  const { text } = await chat.nextRequest();
  expect(text).toMatch(/The question part[\s\S]*const seen = 1[\s\S]*\[write_file new\.txt: done; recall id \d+\]/);
  expect(text).not.toMatch(/The written part|The file0 part/);
  expect(chat.api.refusals()).toEqual([]);
});

test("old output is cleared when the cache is cold anyway, and not while it is warm", async () => {
  const chat = await startChat({ files: bulkFiles(4) });
  await chat.turn("Go.", ...readAll(4));
  chat.clock.advance(4 * MINUTE);
  await chat.turn("Soon.");
  expect(chat.rows("clearing")).toEqual([]);
  chat.clock.advance(6 * MINUTE);
  await chat.turn("Later.");
  expect(chat.rows("clearing")).toMatchObject([{ trigger: "cold" }]);
});
