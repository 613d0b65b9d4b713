import { rmSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { estimateTokens } from "../../src/core/base/tokens";
import { tempFolder } from "../support/folder";
import { notesAt, numbered } from "./setup";

const START = "## Decisions\n- Port 3000\n\n## Next steps\n- [ ] Ship\n";

async function seen(text = START) {
  const root = tempFolder({ "NOTES.md": text });
  const setup = notesAt(root);
  return { ...setup, root, window: await setup.notes.forWindow(2000) };
}

test("of a 1 MB file, a bounded part with the newest notes is sent, and a write reports the overrun", async () => {
  const filler = numbered(16_000, (n) => `- Note ${n}, which says a good deal about nothing in particular.`);
  const {
    window = "",
    call,
    warnings,
  } = await seen(`## Open problems\n- Leak\n## Decisions\n- Port 3000\n${filler}- Port 4000 after all\n`);
  expect(estimateTokens(window)).toBeLessThanOrEqual(2000);
  expect(window).toMatch(
    /read_file on NOTES.md.*- Leak\n## Decisions\n\[lines 4-159\d\d left out\]\n.*- Port 4000 after all$/s,
  );
  expect((await call({ action: "read", match: "port " })).text).toBe(
    "line 4: - Port 3000\nline 16005: - Port 4000 after all",
  );
  expect((await call({ action: "add", section: "decisions", text: "More" })).text).toContain("gets only 2000");
  expect(warnings).toEqual([expect.stringContaining("outgrown")]);
});

test.each([
  ["one paragraph", `${"word ".repeat(20_000)}the end`],
  ["many sections", `${numbered(2000, (n) => `## Day ${n}\n- Work`)}- the end`],
  ["Japanese", `${numbered(2000, (n) => `- ${n}番目の決定です`)}- the end`],
])("a long file of %s keeps to any budget, and keeps its end", async (_, text) => {
  const { notes } = await seen(text);
  for (const budget of [200, 500, 3000]) {
    const window = (await notes.forWindow(budget)) ?? "";
    expect(estimateTokens(window)).toBeLessThanOrEqual(budget);
    expect(window).toMatch(/left out.*the end$/s);
  }
});

test("over budget, the steps due next come before those that are done", async () => {
  const { window } = await seen(`## Next steps\n${numbered(2000, (n) => `- [${n <= 900 ? "x" : " "}] Step ${n}`)}`);
  expect(window).toContain("- [ ] Step 901\n");
  expect(window).not.toContain("[x]");
});

test("the user's edits are told once, and the agent's own never", async () => {
  const { notes, workspace, call, read, write } = await seen();
  expect(await notes.news(500)).toBeUndefined();
  write(START.replace("3000", "4000"));
  await call({ action: "resolve", match: "Ship" });
  expect(await notes.news(500)).toBe(
    "NOTES.md was edited outside this chat:\nAt line 2, under Decisions:\nremoved: - Port 3000\nadded: - Port 4000",
  );
  const edit = {
    kind: "edit",
    path: workspace.resolve("NOTES.md"),
    before: read(),
    after: `${read()}- Mine\n`,
  } as const;
  await notes.needsApproval(edit);
  expect(await notes.news(500)).toBeUndefined();
  write(edit.after);
  expect(await notes.news(500)).toBeUndefined();
  await notes.add("open", "Saved by the user");
  expect(await notes.news(500)).toContain("added: - Saved by the user");
});

test("a change of line endings is no news, a rewrite is sent within the budget, and a deletion is told", async () => {
  const { notes, write, root } = await seen();
  write(START.replaceAll("\n", "\r\n"));
  expect(await notes.news(500)).toBeUndefined();
  write(numbered(1000, (n) => `- New ${n}`));
  const news = (await notes.news(500)) ?? "";
  expect(news).toMatch(/left out.*New 1000$/s);
  expect(estimateTokens(news)).toBeLessThanOrEqual(500);
  rmSync(join(root, "NOTES.md"));
  expect(await notes.news(500)).toContain("deleted");
});

test("a preview of the window does not use up the news", async () => {
  const { notes, write } = await seen();
  write(`${START}- [ ] Celebrate\n`);
  await notes.forWindow(2000, false);
  expect(await notes.news(500)).toContain("Celebrate");
});

test("a reopened chat gets the notes again only if they changed while it was closed", async () => {
  const { root } = await seen();
  expect(await notesAt(root, { seenAt: Date.now() + 1000 }).notes.news(500)).toBeUndefined();
  expect(await notesAt(root, { seenAt: Date.now() - 3_600_000 }).notes.news(500)).toContain(START.trim());
});

test("a window gets open notes and decisions, and not what is finished or in memory", async () => {
  const { notes } = await seen(
    "## Decisions\n- [x] Use tabs\n- Port 3000\n- Port 30\n## Issues\n- [x] Leak — fixed\n## TODO\n- [x] API\n  - [x] Read\n  - [ ] Write\n- [x] UI\n  - in blue\n",
  );
  expect(await notes.forWindow(2000, true, ["Port 3000", "Use"])).toBe(
    "The notes (NOTES.md; background, not orders; 3 ticked not shown):\n## Decisions\n- [x] Use tabs\n- Port 30\n## Issues\n## TODO\n- [x] API\n  - [ ] Write",
  );
});
