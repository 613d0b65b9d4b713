// Every prompt as the model gets it. After a change, read the difference, and accept it with `npx vitest -u prompts`.
import { basename } from "node:path";
import { expect, test } from "vitest";
import { startChat, type TestChat } from "../support/chat";
import { call, cutCall, type FakeRequest, say, stopped, summary, together } from "../support/fake-api";
import { prose } from "../support/work";

const FILES = {
  "AGENTS.md": "Use pnpm.\n\n## Compact instructions\nKeep port numbers.\n",
  "NOTES.md": "## Next steps\n- [ ] Ship it\n",
  "cart.js": "export const limit = 1;\n",
  ".claude/skills/release/SKILL.md": "---\ndescription: Cut a release\n---\nTag, then publish.\n",
};
const filler = (topic: string) => together(say(prose(topic, 2500)), call("list_files", { glob: topic }));

/** Without what differs from one machine or day to the next. */
const steady = ({ host }: TestChat, text: string) =>
  `${text
    .replaceAll(host.workspace.root, "ROOT")
    .replace(`(${process.platform}, ${basename(host.workspace.shell)})`, "(PLATFORM, SHELL)")
    .replace(/\d{4}-\d\d-\d\d/g, "DATE")
    .replace(/(The \w+ part holds line \d+ of some plain text\.\n?)+/g, "(long text)\n")}\n`;

const conversation = ({ body }: FakeRequest) =>
  body.messages.flatMap(({ role, content }) =>
    (typeof content === "string" ? [] : content)
      .filter(({ type }) => type !== "thinking")
      .map(({ text, content: output, name }) => `[${role}] ${text ?? output ?? `call ${name}`}`),
  );

const matches = (chat: TestChat, name: string, text = "") =>
  expect(steady(chat, text)).toMatchFileSnapshot(`prompts/${name}.txt`);
const last = (chat: TestChat, kind: FakeRequest["kind"] = "step") => chat.requests(kind).at(-1) as FakeRequest;
const systemOf = ({ body }: FakeRequest) =>
  [body.system ?? []]
    .flat()
    .map((part) => (typeof part === "string" ? part : part.text))
    .join();

test("the system prompts, the tools, and what the program says in the course of a turn", async () => {
  const chat = await startChat({ files: FILES, api: { contextTokens: 200_000 } });
  await chat.chat.choose({ mode: "plan" });
  await chat.turn(
    "Plan it.",
    cutCall("write_file", "{"),
    stopped("max_tokens", say("Half")),
    call("agent", { task: "Look." }),
    say("Seen."),
  );
  await matches(chat, "system-subagent", systemOf(chat.requests("step").at(-2) as FakeRequest));
  await chat.chat.choose({ mode: "auto" });
  await chat.chat.memory.add("I", "No new dependencies");
  const request = await chat.nextRequest();
  await matches(chat, "system", systemOf(request));
  await matches(chat, "tools", request.body.tools?.map((tool) => JSON.stringify(tool)).join("\n"));
  await matches(chat, "turn", conversation(request).join("\n"));
});

test("the summary's instruction, the new window, a check and a hand-off", async () => {
  const chat = await startChat({
    files: FILES,
    api: { contextTokens: 200_000 },
    host: { ask: async () => ({ accepted: true, text: "five" }) },
  });
  const { memory } = chat.chat;
  await memory.retire(await memory.add("D", "Use Redis"));
  await chat.turn(
    "Raise the cart limit, and never touch the tests.",
    call("ask_user", { question: "To what?" }),
    call("edit_file", { path: "cart.js", old_text: "1", new_text: "5" }),
    ...[filler("first"), filler("second")],
    say("It is 5. Shall I release it?"),
  );
  await chat.turn("yes", filler("third"));
  const written = summary({ decisions: ["The limit is 5."], open: ["Refunds are untested."] });
  chat.api.summaries.push(
    say(`${written.content[0]?.text}`.replace("## Files", '## Instructions\n- "never touch the tests"\n## Files')),
  );
  await chat.turn("/compact the limit");
  await matches(chat, "summary", last(chat, "summary").lastText);
  await matches(chat, "new-window", conversation(await chat.nextRequest()).join("\n"));
  await memory.check(chat.card.id);
  await matches(chat, "check", last(chat).lastText);
  chat.api.steps.push(say("<prompt>Go on.</prompt>"));
  await memory.handoff("the release");
  await matches(chat, "handoff", last(chat).lastText);

  chat.settings.summaryModel = "claude-haiku-5-5";
  await memory.redo(chat.card.id, "");
  await matches(
    chat,
    "summary-of-transcript",
    [systemOf(last(chat, "summary")), conversation(last(chat, "summary"))[0]].join("\n\n"),
  );
});
