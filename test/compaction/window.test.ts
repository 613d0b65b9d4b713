// The window, plans and composing, each given plain data.
import { describe, expect, test } from "vitest";
import { composeWindow, type Material } from "../../src/core/compaction/compose/compose";
import type { Utterance } from "../../src/core/compaction/compose/dialogue";
import { planCompaction } from "../../src/core/compaction/plan";
import { budgetsFor } from "../../src/core/context/budgets";
import { sentText } from "../../src/core/context/items";
import { messagesOf } from "../../src/core/context/request";
import { Window } from "../../src/core/context/window";
import { Blobs } from "../../src/core/journal/blobs";
import type { EntryBody } from "../../src/core/journal/entries";
import type { ReplyBlock } from "../../src/core/models/messages";
import { assistant, compaction, result, user } from "../journal/entry-builders";
import { prose } from "../support/work";

const use = (id: string, input: unknown = {}): ReplyBlock => ({ type: "tool_use", id, name: "edit_file", input });
const thought: ReplyBlock = { type: "reasoning", text: "Hm.", provider: "any", data: 1 };

function windowOf(...bodies: EntryBody[]): Window {
  const window = new Window(new Blobs("unused"));
  for (const [at, body] of bodies.entries())
    window.apply({ ...(body.type === "assistant" ? { ...body, after: at } : body), id: at + 1, at: 0 });
  return window;
}

const shape = ({ items }: Window) =>
  messagesOf(items).map(({ role, content }) => `${role}: ${content.map(({ type }) => type)}`);
const sent = ({ items }: Window) => items.flatMap(({ blocks }) => blocks.map(sentText)).join("\n");

describe("a window", () => {
  const step = [
    user("Go."),
    assistant(thought, "Editing.", use("a", { new_text: "LONG" })),
    result(prose("out", 200), { callId: "a" }),
  ];
  const sizes = { results: 1, trigger: "auto", tokensBefore: 0, tokensAfter: 0 } as const;

  test("puts results first in their message, and answers a call whose result was lost", () => {
    const window = windowOf(
      user("Go."),
      assistant(use("a"), use("b")),
      user("No."),
      result("Done", { callId: "a" }),
      assistant("Ok."),
    );
    expect(shape(window)).toEqual([
      "user: text",
      "assistant: tool_use,tool_use",
      "user: tool_result,tool_result,text",
      "assistant: text",
    ]);
  });

  test.each<EntryBody>([
    { type: "clearing", through: 3, ...sizes },
    { type: "chat", format: 2, workspace: "/", system: "New.", tools: [] },
  ])("keeps reasoning only until a $type changes what it was signed for", (change) => {
    expect(shape(windowOf(...step, user("More.")))[1]).toContain("reasoning");
    expect(shape(windowOf(...step, change))[1]).toBe("assistant: text,tool_use");
  });

  test("sends a cleared step as a record of ours, with no call to imitate", () => {
    const window = windowOf(...step, assistant("Done."), { type: "clearing", through: 3, steps: [2], ...sizes });
    expect(shape(window)).toEqual(["user: text,text", "assistant: text"]);
    expect(sent(window)).toContain("You said: Editing.\n[run_command npm test: done; recall id 3]");
    expect(sent(window)).not.toMatch(/LONG|The out part/);
  });

  test("puts a compaction in place of its range, and is not changed by trying an entry", () => {
    const window = windowOf(user("One."), assistant("Two."), user("Three."));
    const tried = window.with({ ...compaction(""), parts: [{ kind: "summary", text: "Summary." }], id: 4, at: 0 });
    expect([sent(window), sent(tried)]).toEqual(["One.\nTwo.\nThree.", "Summary.\nThree."]);
  });
});

describe("a plan", () => {
  const steps = ["a", "b", "c"].flatMap((id) => [assistant(use(id)), result(prose(id, 1000), { callId: id })]);
  const window = windowOf(
    user("Go."),
    ...steps,
    assistant("Done."),
    user("More."),
    assistant(use("d")),
    result(prose("d", 1000), { callId: "d" }),
  );
  const range = (room: number, options = {}) => {
    const plan = planCompaction(window, budgetsFor(100_000), room, options);
    return plan && [plan.from, plan.through];
  };

  test("keeps the step that the model has not answered, unless it is too large", () => {
    expect([range(5000), range(500)]).toEqual([
      [0, 9],
      [0, 11],
    ]);
  });

  test("covers one side of a prompt, and nothing before the first", () => {
    expect([range(5000, { upTo: 9 }), range(5000, { from: 9 }), range(5000, { upTo: 1 })]).toEqual([
      [0, 8],
      [9, 9],
      undefined,
    ]);
  });

  test("shows the summariser exactly what the last request held", () => {
    expect(planCompaction(window, budgetsFor(100_000), 5000)?.shown.at(-1)?.entry.id).toBe(9);
  });
});

describe("a new window", () => {
  const said = (id: number, text: string): Utterance => ({ by: "user", id, text, status: "past", attachments: [] });
  const compose = (material: Partial<Material>, window = 20_000) => {
    const empty = {
      summary: "Summary.",
      asOf: 1,
      memory: [],
      hooks: "",
      pins: [],
      dialogue: [],
      facts: [],
      changedFiles: [],
      skills: [],
      files: [],
    };
    const { parts, report } = composeWindow({ ...empty, replaces: window, ...material }, budgetsFor(window));
    return { text: parts.map(({ text }) => text).join("\n"), report };
  };

  test("keeps a one-line rule through any number of pasted traces", () => {
    const traces = Array.from({ length: 300 }, (_, n) => said(n + 2, prose(`trace${n}`, 150 + (n % 4) * 300)));
    const { text, report } = compose({ dialogue: [said(1, "Never use tabs."), ...traces] });
    expect(text).toMatch(/older messages of the user are left out[\s\S]*Never use tabs\.[\s\S]*trace299/);
    expect(report.kept).toContainEqual({ id: 1, excerpt: "Never use tabs." });
  });

  test("gives up a reply's code before its words, and old replies before typed messages", () => {
    const reply = (id: number): Utterance => ({
      by: "agent",
      id,
      text: `Reply ${id}.\n\`\`\`js\n${prose("code", 400)}\n\`\`\`\nShall I go on?`,
    });
    const turns = (count: number) =>
      Array.from({ length: count }, (_, n) => [said(2 * n, `Prompt ${n}.`), reply(2 * n + 1)]).flat();
    expect(compose({ dialogue: turns(6) }).text).toMatch(
      /Reply 1\.\n\[code; recall id 1\]\nShall I go on\?[\s\S]*Reply 11\.\n```js/,
    );
    const { text } = compose({ dialogue: turns(100) });
    expect(text).toMatch(/Prompt 0\.[\s\S]*Reply 199\./);
    expect(text).not.toContain("Reply 1.");
  });

  test("holds every instruction, however old, when decisions have to be left out", () => {
    const decisions = Array.from({ length: 200 }, (_, n) => ({ id: `D${n + 1}`, text: prose(`choice${n}`, 40) }));
    const { text } = compose({ memory: [{ id: "I1", text: "no new dependencies" }, ...decisions] });
    expect(text).toMatch(/I1: no new dependencies[\s\S]*older items are left out[\s\S]*D200/);
  });

  test("shows of a large file the ranges that were worked on", () => {
    const file = {
      label: "big.ts",
      text: prose("big", 30_000),
      ranges: [
        [1, 2000],
        [900, 910],
        [905, 920],
      ] as [number, number][],
    };
    const { text } = compose({ files: [file] });
    expect(text).toMatch(/in part: big\.ts\n\[lines 900-920\]\nThe big part holds line 899 /);
    expect(text).not.toContain("line 920 ");
  });
});
