import { expect, test } from "vitest";
import { startChat } from "../support/chat";
import { call, think, together } from "../support/fake-api";
import { talk, workAndCompact } from "../support/work";

const DAY = 86_400_000;

test("the system prompt stays while the cache is warm, and is refreshed when that is rewritten anyway", async () => {
  const chat = await startChat({ settings: { cacheLifetime: "1h" } });
  const system = async () => JSON.stringify((await chat.nextRequest()).body.system);
  chat.clock.advance(DAY - (chat.clock.now() % DAY) - 60_000);
  await chat.turn("Go.", together(think("Signed."), call("list_files")));
  const first = await system();
  chat.clock.advance(120_000);
  await chat.reload();
  expect(await system()).toBe(first);

  chat.clock.advance(DAY);
  const whenCold = await system();
  expect(whenCold).not.toBe(first);

  chat.settings.compaction = "manual";
  await chat.turn("More.", ...talk(2));
  await workAndCompact(chat);
  chat.clock.advance(DAY);
  expect(await system()).not.toBe(whenCold);
  expect(chat.api.refusals()).toEqual([]);
});
