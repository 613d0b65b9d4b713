import { cpSync, mkdirSync, readdirSync, readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { importableChats } from "../../src/core";
import { translateCall } from "../../src/core/journal/import/calls";
import { useCli } from "../cli/harness";
import { openProject } from "../project/open-project";
import { call, type FakeApiOptions } from "../support/fake-api";
import { tempFolder } from "../support/folder";
import { toolsIn } from "../tools/harness";

const setUp = useCli();
/** Written by Claude Code 2.1.358 against the fake API, then stripped of its wording and of unused fields. */
const SAMPLES = join(__dirname, "samples/claude-code");
const SAMPLE = readFileSync(join(SAMPLES, "chat.jsonl"), "utf8");

async function imported(text: string, options: FakeApiOptions = {}) {
  const setting = await setUp({ contextTokens: 200_000, ...options }, { "AGENTS.md": "House rule 4714" });
  const file = join(tempFolder(), "chat.jsonl");
  cpSync(join(SAMPLES, "chat"), file.replace(".jsonl", ""), { recursive: true });
  writeFileSync(file, text);
  const { code, stdout, stderr } = await setting.run(["--import", file]);
  expect(readFileSync(file, "utf8")).toBe(text);
  return { ...setting, code, stderr, exported: async () => (await setting.run(["--export", stdout.trim()])).stdout };
}

/** A chat of `turns` prompts, each with a read of about 2,000 tokens, and a summary after every `summaryEvery`. */
function longChat(turns: number, summaryEvery: number): string {
  const lines = Array.from({ length: turns }, (_, n) => [
    { type: "user", message: { content: `Request ${n}.` } },
    {
      type: "assistant",
      message: { id: `a${n}`, content: [{ type: "tool_use", id: "same", name: "Read", input: {} }] },
    },
    {
      type: "user",
      message: {
        content: [{ type: "tool_result", tool_use_id: "same", content: `out${n}x ${"some words ".repeat(700)}` }],
      },
    },
    { type: "assistant", message: { id: `b${n}`, content: [{ type: "text", text: `Reply ${n}.` }] } },
    ...((n + 1) % summaryEvery === 0
      ? [{ type: "user", isCompactSummary: true, message: { content: `Summary ${n}.` } }]
      : []),
  ]).flat();
  return chained(lines);
}

const chained = (lines: object[]): string =>
  lines.map((line, at) => JSON.stringify({ ...line, uuid: `${at + 1}`, parentUuid: at ? `${at}` : null })).join("\n");

test("a real chat goes on: the user's words are carried again, and what was dropped can be recalled", async () => {
  const steps = ["trace 4711", "last number"].map((query) => call("recall", { query }));
  const { api, code, run } = await imported(SAMPLE, { steps });
  expect([code, api.requests.length]).toEqual([0, 0]);
  expect((await run(["-c", "-p", "Go on."])).code).toBe(0);
  expect(api.refusals()).toEqual([]);
  const first = api.requests[0]?.text ?? "";
  for (const words of [
    "Never touch the prices.",
    "No new files, please",
    "a.txt now says 50",
    "Printed.",
    "Use tabs, too.",
    "/review 12",
  ])
    expect(first).toContain(words);
  expect(first.match(/House rule 4714/g)).toHaveLength(1);
  expect(first).not.toMatch(/alpha limit|wrong turn|abandoned|\/compact|\(introduction\)|Request interrupted/);
  expect(api.requests[1]?.results[0]).toContain("bravo trace 4711");
  expect(api.requests[2]?.results[0]).toContain("the last number is 8000");
});

test("it shows in order, with its card, both parallel results, its subagent, and what was left out", async () => {
  const markdown = await (await imported(SAMPLE)).exported();
  expect(markdown).toMatch(
    /alpha limit[\s\S]*bravo trace[\s\S]*ls \| wc -l[\s\S]*Compacted chat[\s\S]*Pick a store[\s\S]*sleep 15/,
  );
  expect(markdown).toContain("Messages on other branches, left out: 4.");
});

test.each([
  ["Edit", { file_path: "a", old_string: "x", new_string: "y", replace_all: true }, { old_text: "x", all: true }],
  ["Grep", { pattern: "todo", "-i": true, "-C": 2, output_mode: "content" }, { pattern: "(?i)todo", context: 2 }],
  ["Bash", { command: "npm start", run_in_background: true }, { command: "npm start", background: true }],
  ["Skill", { skill: "deploy", args: "prod" }, { name: "deploy", args: "prod" }],
  ["mcp__my_db__run__query", { sql: "x" }, { server: "my_db", tool: "run__query", input: { sql: "x" } }],
])("a call of %s becomes one that our own tool takes, with its meaning", (theirName, theirInput, meaning) => {
  const { name, input } = translateCall(theirName, theirInput);
  const tool = [...toolsIn().tools, ...openProject({}).project.tools].find((one) => one.name === name);
  expect(tool?.input.parse(input)).toMatchObject(meaning);
});

test("what another agent sent is there to be read, but not as the user's words", async () => {
  const lines = [
    { type: "user", origin: { kind: "human" }, message: { content: "Mine." } },
    { type: "user", origin: { kind: "peer" }, message: { content: "A peer's." } },
    { type: "attachment", attachment: { type: "queued_command", origin: { kind: "peer" }, prompt: "Queued." } },
  ];
  const { api, run } = await imported(chained(lines));
  await run(["-c", "-p", "Go on."]);
  const bare = api.requests[0]?.text.replace(/<carryover kind.*?<\/carryover>/gs, "");
  expect(api.requests[0]?.text).toMatch(/Mine\..*A peer's\..*Queued\./s);
  expect(bare?.match(/Mine\.|A peer's\.|Queued\./g)).toEqual(["Mine."]);
});

test("a BOM, CRLF, unknown, damaged and subagent lines, and a lost parent cost only themselves", async () => {
  const lines = SAMPLE.trim().split("\n");
  const strays = [
    '{"type":"new-kind","message":7}',
    "[]",
    "",
    '{"type":"user","uuid":"s","isSidechain":true,"message":{"content":"aside"}}',
  ];
  const damaged = lines.map((line) => (line.includes('"text":"Three."') ? line.slice(0, 80) : line));
  const { api, run, exported } = await imported(`\uFEFF${[...damaged, ...strays].join("\r\n")}`);
  await run(["-c", "-p", "Go on."]);
  expect(api.refusals()).toEqual([]);
  const markdown = await exported();
  expect(markdown).toMatch(/Never touch the prices[\s\S]*Unreadable lines, left out: 2\./);
  expect(markdown).not.toContain("aside");
});

test.each([
  ["never compacted", 40, Infinity],
  ["compacted often", 40, 6],
  ["larger than any context", 700, Infinity],
])("a chat that was %s fits a small window, with the rules once", async (_, turns, summaryEvery) => {
  const { api, run } = await imported(longChat(turns, summaryEvery), {
    contextTokens: 32_000,
    steps: [call("recall", { query: "out3x" })],
  });
  expect((await run(["-c", "-p", "Go on."])).code).toBe(0);
  expect(api.refusals()).toEqual([]);
  const [first, second] = api.requests.filter(({ kind }) => kind === "step");
  expect(first?.text).toContain(`Request ${turns - 30}.`);
  expect(first?.text.match(/House rule 4714/g)).toHaveLength(1);
  expect(second?.results[0]).toContain("out3x some words");
});

test.each(["", "not json\n", '{"type":"session"}\n'])("%j is refused, and leaves no chat", async (text) => {
  const { code, stderr, home } = await imported(text);
  expect({ code, stderr }).toEqual({ code: 1, stderr: expect.stringContaining("no messages of a Claude Code chat") });
  expect(readdirSync(home, { recursive: true }).filter((name) => String(name).includes("journal"))).toEqual([]);
});

test("the list has this folder's chats by their titles, and none of a folder with a similar name", async () => {
  const claude = tempFolder();
  const folder = join(claude, "projects", "-my-shop");
  const chatIn = (cwd: string) => SAMPLE.replaceAll('"cwd":"/shop"', `"cwd":"${cwd}"`);
  mkdirSync(folder, { recursive: true });
  writeFileSync(join(folder, "a.jsonl"), chatIn("/my/shop"));
  writeFileSync(join(folder, "b.jsonl"), `${chatIn("/my/shop")}{"type":"custom-title","customTitle":"Limits"}\n`);
  writeFileSync(join(folder, "c.jsonl"), chatIn("/my-shop"));
  writeFileSync(join(folder, "empty.jsonl"), "");
  const titles = (await importableChats(claude, "/my/shop")).map(({ title }) => title);
  expect(titles.sort()).toEqual(["Limits", "Raise the limit. Never touch the prices."]);
  expect(await importableChats(join(claude, "missing"), "/my/shop")).toEqual([]);
});
