import { existsSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "@playwright/test";
import { call, say, summary } from "../support/fake-api";
import { useRig } from "./support/fixture";

const rig = useRig({
  files: { "count.txt": "zero\n" },
  settings: { "carryover.permissionMode": "edits", "files.autoSave": "off" },
  api: { contextTokens: 40_000 },
});
test.describe.configure({ mode: "serial" });

const card = () => rig.button(/^Compacted chat/);
const longReply = (n: number) => say(`Answer ${n}. ${"There is much to say about this. ".repeat(150)}`);
const setCount = (from: string, to: string) => call("edit_file", { path: "count.txt", old_text: from, new_text: to });

test("undoing a compaction restores the earlier context, and resending an early prompt sends no summary of later ones", async () => {
  for (let n = 1; n <= 6; n++) await rig.turn(`Question ${n}`, longReply(n));
  rig.api.summaries.push(summary({ goal: "A summary of all six." }), summary({ goal: "A summary of all seven." }));
  const earlier = rig.lastStep.text;
  await rig.send("/compact");
  await card().click();
  await rig.button("Undo").click();
  await expect(card()).toContainText("undone");
  await rig.turn("Question 7", say("Answer 7."));
  for (const said of earlier.match(/Question \d|Answer \d/g) ?? []) expect(rig.lastStep.text).toContain(said);
  expect(rig.lastStep.text).not.toContain("A summary of");

  await rig.send("/compact");
  await expect.poll(() => rig.api.summaries.length).toBe(0);
  await expect(card().last()).not.toContainText("undone");
  await rig.idle();
  await rig.send("/rewind");
  await rig.editor.quickRow("Question 4").click();
  await rig.editor.quickRow("Restore conversation only").click();
  await expect(rig.box).toHaveValue("Question 4");
  await rig.turn("Another fourth", say("A short answer."));
  const sent = () => rig.lastStep.text.match(/Question \d|Answer \d|A summary of|(Another|A better) fourth/g);
  const firstThree = [1, 2, 3].flatMap((n) => [`Question ${n}`, `Answer ${n}`]);
  expect(sent()).toEqual([...firstThree, "Another fourth"]);

  rig.api.steps.push(say("A better answer."));
  const prompt = rig.chat.locator(".bubble").filter({ hasText: "Another fourth" });
  await prompt.hover();
  await prompt.getByRole("button", { name: "Edit prompt" }).click();
  await rig.chat.getByRole("textbox", { name: "Edited prompt" }).fill("A better fourth");
  await rig.button("Run again").click();
  await expect(rig.transcript).toContainText("A better answer.");
  await expect(rig.transcript).not.toContainText("A short answer.");
  expect(sent()).toEqual([...firstThree, "A better fourth"]);
});

test("Esc twice restores code and conversation, and asks before it overwrites the user's edit", async () => {
  const { editor } = rig;
  await rig.newChat();
  await rig.turn("Count to one", setCount("zero", "one"), say("One."));
  await rig.turn(
    "Count to two",
    setCount("one", "two"),
    call("write_file", { path: "new.txt", content: "new" }),
    say("Two."),
  );
  await editor.write("count.txt", "two, by hand\n");
  for (const answer of ["Cancel", "Overwrite"]) {
    expect(await editor.read("count.txt")).toBe("two, by hand\n");
    await expect(rig.transcript).toContainText("Two.");
    await rig.box.press("Escape");
    await rig.box.press("Escape");
    await editor.quickRow("Count to two").click();
    await expect(editor.quickRow("Restore code and conversation")).toContainText("count.txt, new.txt");
    await editor.quickRow("Restore code and conversation").click();
    await editor.dialog("count.txt", answer);
  }
  await expect(rig.box).toHaveValue("Count to two");
  await expect(rig.transcript).not.toContainText("Two.");
  expect(await editor.read("count.txt")).toBe("one\n");
  expect(existsSync(join(editor.workspace, "new.txt"))).toBe(false);
});

test("restoring code only keeps the conversation", async () => {
  await rig.turn("Count to three", setCount("one", "three"), say("Three."));
  await rig.editor.palette("Carryover: Rewind");
  await rig.editor.quickRow("Count to three").click();
  await rig.editor.quickRow("Restore code only").click();
  await expect.poll(() => rig.editor.read("count.txt")).toBe("one\n");
  await expect(rig.transcript).toContainText("Three.");
});

test("a rewind shows what a command changed, keeps the user's file if told to, and can be undone", async () => {
  const { editor } = rig;
  for (const name of ["a.txt", "b.txt"]) await editor.write(name, "old\n");
  const texts = () => Promise.all(["a.txt", "b.txt"].map((name) => editor.read(name)));
  const turn = rig.turn(
    "Format",
    call("run_command", { command: "echo new | tee a.txt b.txt c.txt" }),
    say("Formatted."),
  );
  await rig.chat
    .getByRole("group", { name: "Run this command?" })
    .getByRole("button", { name: "Allow", exact: true })
    .click();
  await turn;
  await editor.openFile("b.txt");
  await editor.lines().click();
  await editor.page.keyboard.insertText("unsaved typing");
  await expect(editor.tab("b.txt")).toHaveClass(/dirty/);
  const restore = async (answer: string) => {
    await editor.palette("Carryover: Rewind");
    await editor.quickRow("Format").click();
    await editor.quickRow("Restore code only").click();
    await expect(editor.page.locator(".monaco-dialog-box")).toContainText("Delete c.txt");
    await editor.dialog("Restore b.txt (you changed it too)", answer);
  };
  await restore("Keep Mine, Restore the Rest");
  await expect.poll(texts).toEqual(["old\n", "new\n"]);
  await editor.toast("Files restored: 2").getByRole("button", { name: "Undo" }).click();
  await expect.poll(texts).toEqual(["new\n", "new\n"]);

  await restore("Overwrite");
  await expect.poll(texts).toEqual(["old\n", "old\n"]);
  await expect(editor.tab("b.txt")).not.toHaveClass(/dirty/);
  await expect(editor.lines()).toHaveText("old");
  await editor.palette("Carryover: Rewind");
  await editor.quickRow("Undo the last rewind or revert").click();
  await expect.poll(texts).toEqual(["new\n", "new\nunsaved typing"]);
  await editor.palette("Notifications: Clear All Notifications");
});

test("/handoff starts a clean chat from a prompt that can be edited first", async () => {
  const draft = "Go on counting in count.txt, which is back at one.";
  rig.api.options.reply = () => say(`<prompt>${draft}</prompt>`);
  await rig.send("/handoff");
  await expect(rig.box).toHaveValue(draft);
  rig.api.options.reply = undefined;
  await rig.turn(
    `${draft} Stop at nine.`,
    call("notes", { action: "add", section: "next", text: "Count to nine" }),
    say("Noted."),
  );
  expect(rig.lastStep.text).toContain("Stop at nine.");
  expect(rig.lastStep.text).not.toContain("Count to one");
});

test("/clear calls no model, offers to archive the notes, and leaves the old chat in the history", async () => {
  const { editor, api } = rig;
  const requests = api.requests.length;
  await rig.send("/clear");
  await expect(rig.transcript).toBeHidden();
  await editor
    .toast("notes")
    .getByRole("button", { name: /Archive/ })
    .click();
  await expect(editor.tree("Notes").filter({ hasText: "Count to nine" })).toBeHidden();
  expect(api.requests).toHaveLength(requests);
  await editor.palette("Carryover: Show History");
  await expect(editor.page.locator(".quick-input-list")).toContainText("Go on counting");
});
