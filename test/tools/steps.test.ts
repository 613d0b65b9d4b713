import { execFileSync } from "node:child_process";
import { existsSync, writeFileSync } from "node:fs";
import { expect, test } from "vitest";
import { estimateTokens } from "../../src/core/base/tokens";
import type { Ask } from "../../src/core/tools/ask";
import { startChat, type TestChat } from "../support/chat";
import { call, together } from "../support/fake-api";
import { numbered } from "./harness";
import { PNG } from "./samples";
import { movedTo, site, typed } from "./site";

const lastResults = (chat: TestChat) => chat.requests("step").at(-1)?.results ?? [];
const SOURCE = numbered(2000, (n) => `  const value${n} = compute(options, "item");`);

test("a source file of 2,000 lines arrives in one read, beside five small calls", async () => {
  const chat = await startChat({ api: { contextTokens: 1_000_000 }, files: { big: SOURCE, small: "x" } });
  const small = Array.from({ length: 5 }, () => call("search", { pattern: "x", path: "small" }));
  await chat.turn("Read.", together(call("read_file", { path: "big" }), ...small));
  expect(lastResults(chat)).toHaveLength(6);
  expect(lastResults(chat)[0]?.replace(/^«.*\n/gm, "")).toBe(SOURCE);
});

test("large reads stay within the step's budget, and each says how to read on", async () => {
  const chat = await startChat({ api: { contextTokens: 1_000_000 }, files: { big: SOURCE + SOURCE } });
  await chat.turn("Read.", together(...[1, 2, 3].map((offset) => call("read_file", { path: "big", offset }))));
  for (const result of lastResults(chat)) expect(result).toMatch(/^\[lines \d-\d{2,} of 4000; read on with offset/);
  expect(estimateTokens(lastResults(chat).join(""))).toBeLessThanOrEqual(48_000);
});

test("after a failed edit, the reply's commands do not run, but its other calls and the next reply's do", async () => {
  const chat = await startChat({ files: { a: "one" } });
  const command = (name: string) => call("run_command", { command: `echo x > ${name}` });
  const edit = (old_text: unknown) => call("edit_file", { path: "a", old_text, new_text: "two" });
  await chat.turn("Go.", together(command("first"), edit("absent"), command("second"), edit("one")), command("third"));
  await chat.turn("Bad input.", together(edit({}), command("fourth")));
  expect(lastResults(chat)[1]).toContain("Not run");
  expect(["first", "second", "third", "fourth"].filter((name) => existsSync(chat.path(name)))).toEqual([
    "first",
    "third",
  ]);
  expect(chat.read("a")).toBe("two");
});

test("write_file replaces only a file that the model has seen as it is now, also after a reload", async () => {
  const chat = await startChat({ files: { a: "mine\n", b: "attached\n", c: "one two\n" } });
  const write = (path: string) => call("write_file", { path, content: "agent\n" });
  await chat.turn("Never read.", write("a"), call("read_file", { path: "a" }));
  writeFileSync(chat.path("a"), "mine\nand a new line\n");
  await chat.turn("Changed since.", write("a"));
  expect(lastResults(chat)[0]).toContain("Read it first");
  await chat.turn("Only edited.", call("edit_file", { path: "c", old_text: "one", new_text: "1" }), write("c"));
  expect([chat.read("a"), chat.read("c")]).toEqual(["mine\nand a new line\n", "1 two\n"]);

  await chat.turn(
    "Read.",
    call("read_file", { path: "a" }),
    call("edit_file", { path: "a", old_text: "new", new_text: "" }),
  );
  await chat.reload();
  await chat.turn({ text: "Write.", attachments: [{ kind: "path", path: "b" }] }, write("a"), write("b"));
  expect([chat.read("a"), chat.read("b")]).toEqual(["agent\n", "agent\n"]);
});

test("an image that is read reaches the model", async () => {
  const chat = await startChat({ files: { "a.png": PNG } });
  await chat.turn("Look.", call("read_file", { path: "a.png" }));
  expect(JSON.stringify(chat.requests("step").at(-1)?.body.messages)).toContain(PNG.toString("base64"));
  expect(chat.api.refusals()).toEqual([]);
});

test("each host is approved before it is reached, that of a redirect too, and recall finds the end of a long page", async () => {
  const refused = await site({ "/": typed("text/plain", "unseen") });
  const other = await site({ "/": typed("text/plain", `${numbered(9000, String)}the last words`) });
  const first = await site({ "/": movedTo("/on"), "/on": movedTo(other.url), "/bad": movedTo(refused.url) });
  const asked: string[] = [];
  const ask = async (question: Ask) => {
    const text = JSON.stringify(question);
    asked.push([first, other, refused].find(({ host }) => text.includes(host))?.host ?? text);
    return { accepted: !text.includes(refused.host) };
  };
  const chat = await startChat({ settings: { permissionMode: "ask" }, host: { ask } });
  await chat.turn("Fetch.", call("web_fetch", { url: first.url }));
  expect(lastResults(chat)[0]).toMatch(/\n\[\d+ of \d+ characters\]\n.*recall id/);
  await chat.turn(
    "More.",
    together(call("recall", { query: "last words" }), call("web_fetch", { url: `${first.url}/bad` })),
  );
  expect(lastResults(chat)).toEqual([expect.stringContaining("the last words"), expect.stringContaining("refused")]);
  expect(asked).toEqual([first.host, other.host, refused.host]);
  expect(refused.visits).toEqual([]);
});

test.each([true, false])(
  "the system prompt has the date, and git's status if the workspace is trusted (%s)",
  async (trusted) => {
    const chat = await startChat({ files: { "new.ts": "" }, host: { trusted: () => trusted } });
    execFileSync("git", ["init", "-q", "-b", "topic"], { cwd: chat.path(".") });
    const system = JSON.stringify((await chat.nextRequest()).body.system);
    expect(system).toMatch(/Date: \d{4}-\d\d-\d\d/);
    expect(/topic.*\?\? new\.ts/.test(system)).toBe(trusted);
  },
);
