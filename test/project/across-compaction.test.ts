import { writeFileSync } from "node:fs";
import { describe, expect, test } from "vitest";
import { type ChatOptions, startChat, type TestChat } from "../support/chat";
import { call, countTokens, say, summary, together } from "../support/fake-api";
import { tempFolder } from "../support/folder";
import { hooksJson } from "./open-project";
import { mcpJson, serveEverything } from "./reference-server";

const times = (text: string, part: string): number => text.split(part).length - 1;
const prose = (words: number): string => "lorem ipsum ".repeat(words / 2);
const read = (path: string) => call("read_file", { path });
const approving = { ask: async () => ({ accepted: true }) };

/** Adds enough that all before it leaves the tail, and compacts. */
async function compact(chat: TestChat, command = "/compact") {
  for (const _ of [1, 2, 3]) await chat.turn("Go on.", say(prose(chat.chat.status().usage.window * 0.06)));
  return chat.turn(command);
}

/** Prose cannot be cleared, so this much of it has to be summarised. */
const longTask = (steps: number) =>
  Array.from({ length: steps }, (_, n) =>
    together(say(prose(1000)), call("write_file", { path: `out/${n}.txt`, content: "" })),
  );

describe("rules", () => {
  test("of the root are in every window once, fresh from disk, though no summary names them", async () => {
    const chat = await startChat({ files: { "AGENTS.md": "use pnpm only", "CLAUDE.md": "@AGENTS.md" } });
    expect(times((await chat.nextRequest()).text, "use pnpm only")).toBe(1);
    await compact(chat);
    expect(times((await chat.nextRequest()).text, "use pnpm only")).toBe(1);

    writeFileSync(chat.path("AGENTS.md"), "use yarn only");
    await compact(chat);
    await chat.reload();
    const { text } = await chat.nextRequest();
    expect([times(text, "use pnpm only"), times(text, "use yarn only")]).toEqual([0, 1]);
    expect(chat.rows("card")).toHaveLength(2);
  });

  test("that are nested or scoped load with a matching read, once, and again after a compaction", async () => {
    const files = {
      "api/CLAUDE.md": "NESTED RULE",
      ".claude/rules/sql.md": "---\npaths: '**/*.sql'\n---\nSCOPED RULE",
      "api/a.sql": "select 1",
      "other.txt": "",
    };
    const chat = await startChat({ files });
    const counts = async () => {
      const { text } = await chat.nextRequest();
      return [times(text, "NESTED RULE"), times(text, "SCOPED RULE")];
    };
    await chat.turn("Look.", read("other.txt"));
    expect(await counts()).toEqual([0, 0]);
    await chat.turn("Look.", read("api/a.sql"));
    await chat.reload();
    await chat.turn("Look.", read("api/a.sql"));
    expect(await counts()).toEqual([1, 1]);
    await compact(chat);
    expect(await counts()).toEqual([0, 0]);
    await chat.turn("Look.", read("api/a.sql"));
    expect(await counts()).toEqual([1, 1]);
  });

  test("give their compact instructions to the summary request", async () => {
    const chat = await startChat({ files: { "CLAUDE.md": "Tabs.\n\n# Compact instructions\nKeep every SQL query." } });
    await compact(chat);
    expect(chat.requests("summary")[0]?.lastText).toContain("Keep every SQL query.");
  });

  test("that are malformed give one notice with path and line, and the chat goes on", async () => {
    const chat = await startChat({ files: { ".claude/rules/a.md": "---\npaths: [a\n---\nRule" } });
    expect(await compact(chat)).toEqual({ kind: "done" });
    expect(chat.notices()).toEqual([expect.stringMatching(/^\.claude\/rules\/a\.md:2: /)]);
  });
});

describe("skills", () => {
  const skill = (name: string, body: string) => ({
    [`.claude/skills/${name}/SKILL.md`]: `---\ndescription: About ${name}\n---\n${body}`,
  });

  test("load by tool or slash command, and those in use return after each compaction", async () => {
    const files = { ...skill("a", "BODY A"), ...skill("b", "BODY B for $ARGUMENTS"), ...skill("c", "BODY C") };
    const chat = await startChat({ files });
    expect((await chat.nextRequest()).text).not.toContain("BODY");
    expect(await chat.chat.slashCommands()).toContainEqual(
      expect.objectContaining({ name: "b", description: "About b" }),
    );
    await chat.turn("Use a.", call("skill", { name: "a" }));
    await chat.turn("/b the parser");
    for (const _ of [1, 2]) {
      await compact(chat);
      const { text } = await chat.nextRequest();
      expect(["BODY A", "BODY B for the parser", "BODY C", "About c"].map((part) => times(text, part))).toEqual([
        1, 1, 0, 1,
      ]);
    }
  });

  test("return from their top, within 5,000 tokens each and 25,000 in all", async () => {
    const names = ["a", "b", "c", "d", "e", "f", "g"];
    const files = Object.assign(
      {},
      ...names.map((name) => skill(name, `TOP ${name}\n${"skill words\n".repeat(2500)}END`)),
    );
    const chat = await startChat({ files, api: { contextTokens: 200_000 } });
    await chat.turn("Use them.", ...names.map((name) => call("skill", { name })));
    await compact(chat);
    const { text } = await chat.nextRequest();
    const bodies = text.match(/TOP \w\n(skill words\n)+/g) ?? [];
    expect(text).toContain("TOP g");
    expect(Math.max(...bodies.map(countTokens))).toBeLessThan(5500);
    expect(countTokens(bodies.join(""))).toBeLessThan(27_500);
  });

  test("are not cleared with old tool output", async () => {
    const chat = await startChat({
      files: { ...skill("a", `BODY A ${prose(400)}`), "big.txt": "line of text\n".repeat(300) },
    });
    await chat.turn("Work.", call("skill", { name: "a" }), read("big.txt"), read("big.txt"), read("big.txt"));
    chat.chat.memory.clearOutput();
    expect(chat.rows("clearing")).toHaveLength(1);
    expect((await chat.nextRequest()).text).toContain("BODY A");
  });
});

describe("hooks", () => {
  const withHooks = (hooks: Parameters<typeof hooksJson>, options: ChatOptions = {}) =>
    startChat({ ...options, host: { home: tempFolder({ "hooks.json": hooksJson(...hooks) }) } });

  test("run around a manual compaction, and SessionStart's output joins the new window", async () => {
    const chat = await withHooks([
      { event: "PreCompact", matcher: "manual", command: "cat > pre.json" },
      { event: "PostCompact", command: "cat > post.json; echo POST OUTPUT" },
      { event: "SessionStart", matcher: "startup", command: "echo AT STARTUP" },
      { event: "SessionStart", matcher: "compact", command: "echo AFTER COMPACTION" },
      { event: "SessionStart", matcher: "resume", command: "echo ON RESUME" },
    ]);
    const heard = async () =>
      (await chat.nextRequest()).text.match(/AT STARTUP|AFTER COMPACTION|ON RESUME|POST OUTPUT/g);
    expect(await heard()).toEqual(["AT STARTUP"]);
    chat.api.summaries.push(summary({ goal: "Ship the exporter, with every format that the old one had." }));
    await compact(chat, "/compact the API");
    expect(JSON.parse(chat.read("pre.json"))).toMatchObject({ trigger: "manual", custom_instructions: "the API" });
    expect(JSON.parse(chat.read("post.json"))).toMatchObject({
      trigger: "manual",
      compact_summary: expect.stringContaining("Ship the exporter"),
    });
    expect(await heard()).toEqual(["AFTER COMPACTION"]);
    await chat.reload();
    expect(await heard()).toEqual(["AFTER COMPACTION", "ON RESUME"]);
  });

  test("of the project run around an automatic compaction, after one approval", async () => {
    let asked = 0;
    const hooks = hooksJson(
      { event: "PreCompact", matcher: "auto", command: "cat > pre.json" },
      { event: "SessionStart", matcher: "compact", command: "echo AFTER COMPACTION" },
    );
    const ask = async () => ({ accepted: ++asked === 1 });
    const chat = await startChat({ files: { ".claude/settings.json": hooks }, host: { ask } });
    await chat.turn("Work.", ...longTask(18));
    await chat.settled();
    expect(JSON.parse(chat.read("pre.json"))).toMatchObject({ trigger: "auto", custom_instructions: null });
    expect(times((await chat.nextRequest()).text, "AFTER COMPACTION")).toBe(1);
    expect(asked).toBe(1);
  });

  const BLOCK = { event: "PreCompact", command: "echo x >> blocked; echo 'release in progress' >&2; exit 2" };

  test("that block a manual compaction have their message shown", async () => {
    const chat = await withHooks([BLOCK]);
    await compact(chat);
    expect(chat.notices()).toEqual([expect.stringContaining("release in progress")]);
    expect([...chat.requests("summary"), ...chat.rows("card")]).toEqual([]);
  });

  test("that block an early automatic compaction have it skipped, and the task goes on", async () => {
    const chat = await withHooks([BLOCK], { settings: { autocompactPercent: 30 } });
    expect(await chat.turn("Work.", ...longTask(8))).toEqual({ kind: "done" });
    await chat.settled();
    expect(chat.read("blocked")).toContain("x");
    expect([...chat.requests("summary"), ...chat.rows("card")]).toEqual([]);
  });

  test("that block the recovery from an overflow let the server's error surface", async () => {
    const chat = await withHooks([BLOCK], { api: { contextTokens: 200_000, enforcedLimit: 10_000 } });
    expect(await chat.turn("Work.", ...longTask(14))).toEqual({
      kind: "failed",
      message: expect.stringContaining("prompt is too long"),
    });
    expect([...chat.requests("summary"), ...chat.rows("card")]).toEqual([]);
  });
});

test("MCP names outlast a compaction, and disabling a server only adds to the request", async () => {
  const { url } = await serveEverything("http");
  const chat = await startChat({ files: { ".mcp.json": mcpJson({ demo: { url } }) }, host: approving });
  const sum = { server: "demo", tool: "get-sum" };
  const first = await chat.nextRequest();
  expect(first.text).not.toContain("First number");
  expect(chat.chat.status().usage.categories.mcp).toBeGreaterThan(0);
  await chat.turn("Add.", call("mcp", sum), call("mcp", { ...sum, input: { a: 2, b: 3 } }));
  expect((await chat.nextRequest()).text).toMatch(/First number.*The sum of 2 and 3 is 5/s);

  await compact(chat);
  const compacted = await chat.nextRequest();
  expect([times(compacted.text, "Server demo: "), times(compacted.text, "First number")]).toEqual([1, 0]);

  await chat.turn("/mcp disable demo");
  expect(chat.notices().at(-1)).toContain("demo: disabled");
  const disabled = await chat.nextRequest();
  expect(disabled.text.startsWith(compacted.text)).toBe(true);
  expect(disabled.body.tools).toEqual(first.body.tools);
  await compact(chat);
  expect((await chat.nextRequest()).text).not.toContain("Server demo: ");
  expect(chat.api.refusals()).toEqual([]);
});
