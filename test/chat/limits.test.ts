import { expect, test } from "vitest";
import { startChat } from "../support/chat";
import { call, together } from "../support/fake-api";
import { talk } from "../support/work";

test("ten subagents share the turn's spending limit", async () => {
  const chat = await startChat({ settings: { maxSpend: 1 }, api: { contextTokens: 200_000 } });
  const tasks = Array.from({ length: 10 }, (_, n) => call("agent", { task: `Task ${n}.` }));
  const end = await chat.turn("Go.", together(...tasks), ...talk(900));
  expect(end).toMatchObject({ kind: "paused", message: expect.stringContaining("maxSpend") });
  expect(chat.chat.status().cost).toBeLessThan(1.2);
});

test("a call that is repeated between new findings is not going round in circles", async () => {
  const chat = await startChat();
  expect(await chat.turn("Go.", ...talk(25, 10).flatMap((step) => [step, call("list_files")]))).toEqual({
    kind: "done",
  });
});

test("a rewind to before a plan was approved goes back to plan mode", async () => {
  const chat = await startChat({ host: { ask: async () => ({ accepted: true }) } });
  await chat.chat.choose({ mode: "plan" });
  await chat.turn("Plan it.", call("present_plan", { plan: "1. Rewrite." }));
  expect(chat.chat.status().mode).toBe("auto");
  await chat.chat.changes.rewind(chat.rows("user")[0]?.id ?? 0, { conversation: true, code: false });
  await chat.reload();
  expect(chat.chat.status().mode).toBe("plan");
});

test("words after /model are not taken for a model", async () => {
  const chat = await startChat();
  await expect(chat.chat.choose({ model: "is slow, why?" })).rejects.toThrow("not a model id");
  expect(chat.chat.status().model).toBe(chat.settings.model);
});
