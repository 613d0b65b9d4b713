import { expect, test } from "vitest";
import { startChat } from "../support/chat";
import { call, httpError, say } from "../support/fake-api";

const SEARCHES = {
  id: "m",
  max_input_tokens: 100_000,
  capabilities: { server_tools: { web_search: { supported: true } } },
};
const searchingChat = (files = {}) =>
  startChat({ files, api: { contextTokens: 100_000, routes: { "/v1/models/claude-opus-5-6": SEARCHES } } });
const search = call("web_search", { query: "newest Node" });

test("a search is a request with the query alone, and is paid for by the chat", async () => {
  const chat = await searchingChat();
  await chat.turn("A private matter", search, { ...say("It is 26."), usage: { input_tokens: 50_000 } });
  const [, searched, next] = chat.requests("step");
  expect(searched?.body.tools).toMatchObject([{ type: "web_search_20250305" }]);
  expect(searched?.text).not.toContain("private");
  expect(next?.results).toEqual(["It is 26."]);
  expect(chat.chat.status().cost).toBeGreaterThan(0.2);
});

test("a search that fails does not end the turn, and a model without search is not offered it", async () => {
  const chat = await searchingChat();
  expect(await chat.turn("Look it up", search, httpError(403, "Web search is off."))).toEqual({ kind: "done" });
  expect(chat.requests("step").at(-1)?.results[0]).toContain("Web search is off.");
  chat.settings.model = "claude-sonnet-5-6";
  expect((await chat.nextRequest()).body.tools?.map(({ name }) => name)).not.toContain("web_search");
});

test("a project's rule against WebSearch holds", async () => {
  const chat = await searchingChat({ ".claude/settings.json": '{"permissions":{"deny":["WebSearch"]}}' });
  await chat.turn("Look it up", search);
  expect(chat.requests("step").map(({ results }) => results)).toEqual([[], [expect.stringContaining("forbids")]]);
});
