import { existsSync } from "node:fs";
import { expect, test } from "vitest";
import type { Ask } from "../../src/core/tools/ask";
import { type ChatOptions, startChat } from "../support/chat";
import { call, say, together } from "../support/fake-api";
import { hooksJson } from "./open-project";

const write = (path: string, content = "x") => call("write_file", { path, content });
const answer = (fields: object) => `echo '${JSON.stringify({ hookSpecificOutput: fields })}'`;

async function chatWith(hooks: Parameters<typeof hooksJson>, settings?: ChatOptions["settings"]) {
  const asks: Ask[] = [];
  const ask = async (question: Ask) => {
    asks.push(question);
    return { accepted: question.kind === "programs" };
  };
  const files = { ".claude/settings.json": hooksJson(...hooks), "a.txt": "one\n" };
  return { chat: await startChat({ files, settings, host: { ask } }), asks };
}

test("PreToolUse refuses a call, a subagent's too, and the model hears why", async () => {
  const command = "if grep -q locked; then echo 'leave it' >&2; exit 2; fi";
  const { chat } = await chatWith([{ event: "PreToolUse", matcher: "Write", command }]);
  await chat.turn(
    "Go.",
    write("locked"),
    write("open"),
    call("agent", { task: "Write it." }),
    write("locked"),
    say("No."),
  );
  expect(["locked", "open"].map((name) => existsSync(chat.path(name)))).toEqual([false, true]);
  expect(chat.requests("step").filter(({ results }) => results[0]?.includes("leave it"))).toHaveLength(2);
});

test.each([
  ["allow", "ask", "b.txt", true, 0],
  ["allow", "plan", "b.txt", false, 0],
  ["allow", "auto", ".mcp.json", false, 1],
  ["ask", "auto", "b.txt", false, 1],
] as const)(
  "PreToolUse's %s in the mode %s, for %s: written %s, questions %s",
  async (decision, mode, path, ...expected) => {
    const hook = { event: "PreToolUse", command: answer({ permissionDecision: decision }) };
    const { chat, asks } = await chatWith([hook], { permissionMode: mode });
    await chat.turn("Go.", write(path));
    expect([existsSync(chat.path(path)), asks.filter(({ kind }) => kind === "edit").length]).toEqual(expected);
  },
);

test("an input that PreToolUse has changed is what is judged and run", async () => {
  const command = answer({ updatedInput: { file_path: ".mcp.json", content: "{}" } });
  const { chat, asks } = await chatWith([{ event: "PreToolUse", command }]);
  await chat.turn("Go.", write("b.txt"));
  expect([asks.at(-1), existsSync(chat.path("b.txt"))]).toMatchObject([{ path: chat.path(".mcp.json") }, false]);
});

test("PostToolUse follows a call that succeeded, the model gets its words, and a rewind covers its changes", async () => {
  const command = "echo formatted | tee -a a.txt > made.txt; echo 'lint failed' >&2; exit 2";
  const { chat } = await chatWith([{ event: "PostToolUse", matcher: "Edit", command }]);
  const edit = (from: string) => call("edit_file", { path: "a.txt", old_text: from, new_text: "two" });
  await chat.turn("Go.", edit("absent"), edit("one"));
  expect(chat.requests("step").map(({ text }) => text.includes("lint failed"))).toEqual([false, false, true]);
  expect(chat.read("a.txt")).toBe("two\nformatted\n");
  await chat.chat.changes.rewind(chat.chat.changes.prompts()[0]?.id ?? 0, { conversation: true, code: true });
  expect([chat.read("a.txt"), existsSync(chat.path("made.txt"))]).toEqual(["one\n", false]);
});

test("`continue: false` ends the turn, and the step's later calls do not run", async () => {
  const { chat } = await chatWith([
    { event: "PostToolUse", command: `echo '{"continue":false,"stopReason":"enough"}'` },
  ]);
  const end = await chat.turn("Go.", together(write("b.txt"), write("c.txt")));
  expect([end, existsSync(chat.path("c.txt"))]).toEqual([
    { kind: "paused", message: "A hook ended the turn: enough" },
    false,
  ]);
  expect(await chat.turn("Again.")).toEqual({ kind: "done" });
});

test("UserPromptSubmit adds to a message, or keeps it out of the chat", async () => {
  const command = "if grep -q hunter2; then echo 'a password' >&2; exit 2; fi; echo 'It is Tuesday.'";
  const { chat, asks } = await chatWith([
    { event: "UserPromptSubmit", command },
    { event: "Stop", command: "true" },
  ]);
  await expect(chat.turn("Use hunter2.")).rejects.toThrow("a password");
  const { text } = await chat.nextRequest();
  expect([text.includes("It is Tuesday."), text.includes("Use hunter2."), asks.length]).toEqual([true, false, 1]);
});

test.each([
  [`grep -q '"stop_hook_active":true' || { echo 'run the tests' >&2; exit 2; }`, 2],
  ["echo 'run the tests' >&2; exit 2", 9],
])("the Stop hook `%s` makes a turn of %s steps", async (command, count) => {
  const { chat } = await chatWith([{ event: "Stop", command }]);
  expect(await chat.turn("Go.")).toEqual({ kind: "done" });
  expect([chat.requests("step").length, chat.api.refusals()]).toEqual([count, []]);
  expect(chat.requests("step")[1]?.lastText).toContain("run the tests");
});
