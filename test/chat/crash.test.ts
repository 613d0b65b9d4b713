import { existsSync, readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { Chat } from "../../src/core/chat/chat";
import { startChat, type TestChat } from "../support/chat";
import { call, hold } from "../support/fake-api";
import { talk } from "../support/work";

/** Reopens the chat from what its journal holds at this moment. */
async function crash(chat: TestChat): Promise<void> {
  const path = join(chat.host.home, "chats", chat.chat.id, "journal.jsonl");
  const stored = readFileSync(path);
  await chat.chat.close();
  writeFileSync(path, stored);
  chat.chat = await Chat.open(chat.host, chat.chat.id);
}

test("a call that a crash left without a result is reported as interrupted, and not run again", async () => {
  const ask = (_: unknown, signal: AbortSignal) =>
    new Promise<never>((_, reject) => signal.addEventListener("abort", reject));
  const chat = await startChat({ settings: { permissionMode: "ask" }, host: { ask } });
  await chat.start("Go.", call("write_file", { path: "a.ts", content: "x" }));
  await chat.until(() => chat.chat.status().activity === "asking");
  await crash(chat);
  expect((await chat.nextRequest("go on")).results).toEqual([
    expect.stringMatching(/interrupted, and its effect is unknown/),
  ]);
  expect(existsSync(chat.path("a.ts"))).toBe(false);
  expect(chat.api.refusals()).toEqual([]);
});

test("a summary that a crash cut short ends in a notice, and the chat goes on", async () => {
  const chat = await startChat({ api: { summaries: [hold().reply] } });
  await chat.turn("Go.", ...talk(6));
  await chat.start("/compact");
  await chat.api.waitFor(({ kind }) => kind === "summary");
  await crash(chat);
  await chat.reload();
  expect(chat.notices()).toEqual([expect.stringContaining("interrupted")]);
  expect(await chat.turn("/compact")).toEqual({ kind: "done" });
});
