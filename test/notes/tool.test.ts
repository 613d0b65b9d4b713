import { readdirSync, readFileSync, symlinkSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { estimateTokens } from "../../src/core/base/tokens";
import { kindOfHeading } from "../../src/core/notes/section-names";
import { specOf } from "../../src/core/tools/tool-spec";
import { tempFolder } from "../support/folder";
import { SECRETS } from "./fake-secrets";
import { notesAt, numbered } from "./setup";

const withNotes = (text: string) => notesAt(tempFolder({ "NOTES.md": text }));

test("no file exists until there is something to note", async () => {
  const root = tempFolder();
  const { notes, call, read } = notesAt(root);
  expect([await notes.forWindow(1000), await notes.news(1000)]).toEqual([undefined, undefined]);
  expect((await call({ action: "read" })).text).toBe("There are no notes yet.");
  expect(readdirSync(root)).toEqual([]);

  const { changed } = await call({ action: "add", section: "decisions", text: "Use SQLite" });
  expect(changed).toEqual({ path: join(root, "NOTES.md"), before: undefined, after: read() });
  await call({ action: "add", section: "next", text: "- Write tests" });
  await call({ action: "add", section: "open", text: "Flaky login\n## seen twice" });
  expect(read()).toBe(
    "# Notes\n\n## Decisions\n\n- Use SQLite\n\n## Next steps\n\n- [ ] Write tests\n\n## Open problems\n\n- Flaky login\n  ## seen twice\n",
  );
});

test.each([
  ["a BOM and CRLF", "\uFEFF## Decisions\r\n* a\r\n", "\uFEFF## Decisions\r\n* a\r\n* new\r\n"],
  ["CR alone", "## Decisions\r- a\r", "## Decisions\r- a\r- new\r"],
  ["no final newline", "# DECISIONS:\n- a", "# DECISIONS:\n- a\n- new"],
  ["an underlined heading", "Key decisions\n---\n1) a\n", "Key decisions\n---\n1) a\n2) new\n"],
  ["a bold label", "**Decisions**\n- a\n\nTODO:\n- b\n", "**Decisions**\n- a\n- new\n\nTODO:\n- b\n"],
  ["a decorated heading", "### 1. ✅ Decisions (May)\n- a\n  - b\n", "### 1. ✅ Decisions (May)\n- a\n  - b\n- new\n"],
  ["wide spaces", "##\u3000決定事項\n-\u00a0あ\n", "##\u3000決定事項\n-\u00a0あ\n-\u00a0new\n"],
  ["Japanese", "## 決定事項\n- あ\n## 未解決\n", "## 決定事項\n- あ\n- new\n## 未解決\n"],
  ["Japanese, without the section", "# 未解決\n- あ\n", "# 未解決\n- あ\n\n# 決定事項\n\n- new\n"],
  ["front matter", "---\n# Decisions\na: b\n---\n", "---\n# Decisions\na: b\n---\n\n## Decisions\n\n- new\n"],
  ["a heading in a fence", "```\n## Decisions\n```\n", "```\n## Decisions\n```\n\n## Decisions\n\n- new\n"],
  ["no headings", "Just a thought", "Just a thought\n\n## Decisions\n\n- new\n"],
  ["prose in the section", "## Decisions\nSome words.\n", "## Decisions\nSome words.\n\n- new\n"],
  ["an empty section", "## Decisions\nOther\n===\n", "## Decisions\n\n- new\n\nOther\n===\n"],
])("adds to a file with %s", async (_, before, after) => {
  const { call, read } = withNotes(before);
  await call({ action: "add", section: "decisions", text: "new" });
  expect(read()).toBe(after);
});

test("uses a file whose name is in another letter case", async () => {
  const root = tempFolder({ "notes.md": "## Decisions\n" });
  await notesAt(root).call({ action: "add", section: "decisions", text: "new" });
  expect(readdirSync(root)).toEqual(["notes.md"]);
  expect(notesAt(root, { path: "notes.md" }).read()).toContain("- new");
});

test("names the unclosed code block that would hide a note", async () => {
  const { call, read } = withNotes("Hello\n\n```sh\nls\n");
  await expect(call({ action: "add", section: "open", text: "x" })).rejects.toThrow("line 3 of NOTES.md");
  expect(read()).toBe("Hello\n\n```sh\nls\n");
});

test("changes, resolves and deletes the note with the given words", async () => {
  const { call, read } = withNotes("## Issues\n- Login is flaky\n  - on CI\n- Slow build\n- Typo\n\nA leak.\n");
  await call({ action: "change", match: "LOGIN", text: "Login costs $& more" });
  await call({ action: "resolve", match: "slow", text: "cached" });
  await call({ action: "resolve", text: "A leak" });
  await call({ action: "change", match: "Typo", text: "" });
  expect(read()).toBe("## Issues\n- Login costs $& more\n  - on CI\n- [x] Slow build — cached\n\n- [x] A leak.\n");
  await call({ action: "change", match: "A leak", text: "[ ] A leak again" });
  expect((await call({ action: "read", match: "leak" })).text).toBe("line 6: - [ ] A leak again");
});

test("says what to do about a call that names no single note", async () => {
  const { call } = withNotes("- Test the API\n- Test the UI\n");
  await expect(call({ action: "resolve", match: "test" })).rejects.toThrow(/2 notes match.*\nline 1: .*\nline 2: /);
  await expect(call({ action: "resolve", match: "deploy" })).rejects.toThrow("No note has those words");
  await expect(call({ action: "change", match: "API" })).rejects.toThrow("change needs text");
  await expect(call({ action: "add", text: "x" })).rejects.toThrow("add needs a section");
  await expect(call({ action: "add", section: "open", text: "x".repeat(30_000) })).rejects.toThrow("at most 20000");
});

test("a checklist of 40 comes back with its open steps, and ticking one item changes one character", async () => {
  const list = (ticked: number) =>
    `## Next steps\n${numbered(40, (n) => `- [${n <= ticked ? "x" : " "}] Port module ${n}`)}`;
  const { notes, call, read } = withNotes(list(12));
  expect(await notes.forWindow(2000)).toContain(
    `12 ticked not shown):\n${list(12)
      .replace(/.*\[x\].*\n/g, "")
      .trim()}`,
  );
  await call({ action: "resolve", match: "Port module 13" });
  expect(read()).toBe(list(13));
});

test("a note that exists is not added again", async () => {
  const { call, read } = withNotes("## Decisions\n- Use  port 4000.\n");
  const output = await call({ action: "add", section: "decisions", text: "- use port 4000" });
  expect(output).toEqual({ text: "Not added: NOTES.md has that note already." });
  expect(read()).toBe("## Decisions\n- Use  port 4000.\n");
});

test("a large deletion needs approval with a file tool, and is refused by the notes tool", async () => {
  const before = `- All\n${numbered(80, (n) => `  - [ ] Note ${n}`)}`;
  const { notes, workspace, call } = withNotes(before);
  const edit = (path: string, after: string) =>
    notes.needsApproval({ kind: "edit", path: workspace.resolve(path), before, after });
  expect(await edit("NOTES.md", "- All\n- Tidied\n")).toBe(true);
  expect(await edit("NOTES.md", before.replaceAll("[ ]", "[x]"))).toBe(false);
  expect(await edit("README.md", "")).toBe(false);
  await expect(call({ action: "change", match: "All", text: "" })).rejects.toThrow("use edit_file");
});

test("the notes never get a key, by any route", async () => {
  const { notes, workspace, call, read } = withNotes("- first\n- second\n");
  await call({ action: "add", section: "open", text: `The key is ${SECRETS.Anthropic}` });
  await call({ action: "change", match: "first", text: `first ${SECRETS.GitHub}` });
  await call({ action: "resolve", match: "second", text: SECRETS.Slack });
  await notes.add("decisions", `Sign with ${SECRETS["private key"]}`);
  expect(read().match(/\[secret masked\]/g)).toHaveLength(4);
  expect(read()).not.toContain("q7Zp");
  const edit = { kind: "edit", path: workspace.resolve("NOTES.md"), after: SECRETS.OpenAI } as const;
  await expect(notes.needsApproval(edit)).rejects.toThrow("secret");
});

test.each([
  ["../NOTES.md", "outside the workspace"],
  ["out/NOTES.md", "outside the workspace"],
  ["private/NOTES.md", "ignore list"],
  ["build.sh", "not a Markdown file"],
  ["link.md", "not a Markdown file"],
])("refuses the notes path %s, and the chat goes on without notes", async (path, reason) => {
  const [root, outside] = [tempFolder({ "build.sh": "ls\n" }), tempFolder()];
  symlinkSync(outside, join(root, "out"));
  symlinkSync(join(root, "build.sh"), join(root, "link.md"));
  const { notes, call, warnings } = notesAt(root, { path });
  await expect(call({ action: "add", section: "open", text: "x" })).rejects.toThrow(reason);
  expect([await notes.forWindow(1000), await notes.news(1000)]).toEqual([undefined, undefined]);
  expect(warnings).toEqual([expect.stringContaining(reason)]);
});

test.each([
  ["5 million characters", "word ".repeat(1_000_001)],
  ["more than 100 lists", `${"- ".repeat(5000)}x`],
  ["binary", "a\0b"],
])("refuses a file past its limits: %s", async (reason, text) => {
  await expect(withNotes(text).call({ action: "add", section: "open", text: "x" })).rejects.toThrow(reason);
});

test("a file that is not UTF-8 is neither sent nor written", async () => {
  const root = tempFolder();
  const bytes = Buffer.from("## Decisions\n- caf\xe9\n", "latin1");
  writeFileSync(join(root, "NOTES.md"), bytes);
  const { notes, call, warnings } = notesAt(root);
  expect(await notes.forWindow(1000)).toBeUndefined();
  expect(warnings).toEqual([expect.stringContaining("not UTF-8")]);
  await expect(call({ action: "add", section: "open", text: "x" })).rejects.toThrow("not UTF-8");
  expect(readFileSync(join(root, "NOTES.md"))).toEqual(bytes);
});

test("one call makes several changes in order, or none", async () => {
  const { call, read } = withNotes("## Next steps\n- [ ] Build\n");
  const add = { action: "add", section: "next", text: "Ship" };
  await expect(call({ actions: [add, { action: "resolve", match: "Paint" }] })).rejects.toThrow(
    "Nothing was changed. Action 2: No note",
  );
  expect(read()).toBe("## Next steps\n- [ ] Build\n");
  const { text } = await call({
    actions: [
      { action: "resolve", match: "Build" },
      add,
      { action: "change", match: "Ship", text: "Ship on Monday" },
      { action: "read", match: "ship" },
    ],
  });
  expect(text).toBe("Resolved. Noted in NOTES.md. Changed.\nline 3: - [ ] Ship on Monday");
  expect(read()).toBe("## Next steps\n- [x] Build\n- [ ] Ship on Monday\n");
  await expect(call({ actions: [] })).rejects.toThrow("1 to 100");
});

test("a step that was ticked, or stands in another section, is added as an open step", async () => {
  const start = "## Issues\n- Fix the build\n## Next steps\n- [x] Run the tests\n";
  const { call, read } = withNotes(start);
  for (const text of ["Run the tests", "Run the tests", "Fix the build"])
    await call({ action: "add", section: "next", text });
  expect(read()).toBe(`${start}- [ ] Run the tests\n- [ ] Fix the build\n`);
  await call({ action: "resolve", match: "Run the tests" });
  await call({ action: "add", section: "next", text: "[x] Fix the build" });
  expect(read()).toBe(`${start}- [x] Run the tests\n- [x] Fix the build\n`);
});

const log = (...entries: string[]) => entries.map((entry) => `## ${entry}\n### Next Steps\n- [ ] ${entry}\n`).join("");

test.each([
  ["a log with no dates", log("Monday", "Tuesday", "Wednesday"), "Wednesday"],
  ["a log, oldest first", log("2026-01-09", "2026-01-10", "2026-02-01"), "2026-02-01"],
  ["a log, newest first", `# Log 2026\n${log("2026-10-01", "2026-9-30", "2026-9-2")}`, "2026-10-01"],
  ["a log with month names", log("April 2, 2026", "March 30, 2026"), "April 2, 2026"],
  ["a log with the day first", log("28/02/2026", "01/03/2026"), "01/03/2026"],
  ["a numbered log, newest first", log("Session 10", "Session 9"), "Session 10"],
  ["a flat log", "## Day 2\n## TODO\n- [ ] b\n## Day 1\n## TODO\n- [ ] a\n", "b"],
  ["dated sections", "## Next steps (3 May)\n- [ ] b\n## Next steps - 28 April\n- [ ] a\n", "b"],
  ["a section repeated", "## Next Steps\n- [ ] a\n## Next Steps\n- [ ] b\n", "b"],
  ["a history below", `## Next steps\n- [ ] a\n${log("Earlier")}`, "a"],
  ["another list beside it", "## Next steps\n- [ ] a\n## Checklist\n- [ ] b\n", "a"],
  ["a title with its own list", "# TODO\n- [ ] a\n## Decisions\n- b\n", "a"],
  ["Pending Todos", "## Completed Tasks\n- [x] b\n### Pending Todos\n- [ ] a\n", "a"],
])("a step goes to the current section of %s", async (_, before, last) => {
  const { call, read } = withNotes(before);
  await call({ action: "add", section: "next", text: "new" });
  expect(read()).toBe(before.replace(`- [ ] ${last}\n`, "$&- [ ] new\n"));
});

test.each([
  ["Blockers/Concerns", "open"],
  ["Risks and issues", "open"],
  ["Current Known Issues", "open"],
  ["Decisions & rationale", "decisions"],
  ["Recent Key Decisions", "decisions"],
  ["What's next", "next"],
  ["Resolved issues", undefined],
  ["Decision: use Postgres", undefined],
  ["We went through all the logs of the week and tasks:", undefined],
])("the heading %s", (title, kind) => expect(kindOfHeading(title)).toBe(kind));

test("of a step that a log repeats, the current one is resolved", async () => {
  const { call, read } = withNotes(log("a", "a"));
  await call({ action: "resolve", section: "next", match: "a" });
  expect(read()).toBe(log("a") + log("a").replace("[ ]", "[x]"));
});

test("the tool's definition stays small", () => {
  const { description, input_schema } = specOf(withNotes("").notes.tool);
  expect(Object.keys(input_schema.properties ?? {})).toEqual(["actions"]);
  expect(estimateTokens(description + JSON.stringify(input_schema))).toBeLessThan(220);
});
