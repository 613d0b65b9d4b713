import { existsSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "@playwright/test";
import { call, say } from "../support/fake-api";
import { useRig } from "./support/fixture";

const numbered = Array.from({ length: 60 }, (_, n) => `line ${n + 1}\n`).join("");
const rig = useRig({
  files: {
    "greet.txt": "Hello\n",
    "long.txt": numbered,
    "spaced.txt": "\uFEFFkeep   \r\nold\r\nno newline",
    "config.json": '{ "port": 3000 }\n',
    ".env": "TOKEN=not-for-the-model\n",
  },
  settings: { "files.autoSave": "off", "files.trimTrailingWhitespace": true, "files.insertFinalNewline": true },
});
test.describe.configure({ mode: "serial" });

const edit = (path: string, old_text: string, new_text: string) => call("edit_file", { path, old_text, new_text });
const titleButton = (name: string) => rig.editor.page.locator(".editor-actions").getByRole("button", { name });

test("a proposed edit opens in the diff editor, where a rejection's reason reaches the model and acceptance writes it", async () => {
  const { editor, api } = rig;
  api.steps.push(edit("greet.txt", "Hello", "Howdy"), edit("greet.txt", "Hello", "Good day"), say("Greeted."));
  await rig.send("Change the greeting");
  await expect(editor.lines("modified")).toContainText("Howdy");
  await titleButton("Reject Proposed Edit").click();
  await editor.input("Tell the agent why", "Too informal");
  await expect(editor.lines("modified")).toContainText("Good day");
  expect(rig.lastStep.text).toContain("Too informal");
  expect(await editor.read("greet.txt")).toBe("Hello\n");
  await editor.lines("modified").click();
  await editor.page.keyboard.press("Control+Enter");
  await expect(rig.transcript).toContainText("Greeted.");
  expect(await editor.read("greet.txt")).toBe("Good day\n");
  await expect(editor.tab("proposed")).toHaveCount(0);
  await expect(editor.lines()).toContainText("Good day");
});

test("Stop withdraws a proposed edit and closes its diff", async () => {
  rig.api.steps.push(call("write_file", { path: "never.txt", content: "never" }));
  await rig.send("Write a file");
  await expect(rig.editor.tab("never.txt (proposed new file)")).toBeVisible();
  await rig.button("Stop").click();
  await expect(rig.editor.tab("proposed")).toHaveCount(0);
  await expect(rig.button("Accept")).toBeHidden();
  expect(existsSync(join(rig.editor.workspace, "never.txt"))).toBe(false);
});

test("an open file is saved without formatters, with its BOM and line endings, and Undo takes the edit back", async () => {
  const { editor } = rig;
  await editor.palette("Carryover: Select Permission Mode");
  await editor.quickRow("Edits").click();
  await editor.openFile("spaced.txt");
  await rig.turn("Edit the active file", edit("spaced.txt", "old", "new"), say("Edited."));
  expect(await editor.read("spaced.txt")).toBe("\uFEFFkeep   \r\nnew\r\nno newline");
  await expect(editor.tab("spaced.txt")).not.toHaveClass(/dirty/);

  await editor.openFile("greet.txt");
  await rig.turn("Edit it behind another tab", edit("spaced.txt", "new\n", "newer\n"), say("Edited again."));
  expect(await editor.read("spaced.txt")).toBe("\uFEFFkeep   \r\nnewer\r\nno newline");
  await editor.openFile("spaced.txt");
  await expect(editor.lines()).toContainText("newer");
  await editor.page.keyboard.press("Control+z");
  await expect(editor.lines()).toContainText("newno newline");
  await editor.page.keyboard.press("Control+z");
  await expect(editor.lines()).toContainText("oldno newline");
  await editor.palette("View: Revert and Close Editor");
});

test("unsaved typing and the agent's edit both survive, and reopening the chat changes no file", async () => {
  const { editor, api } = rig;
  await editor.openFile("long.txt");
  await editor.lines().getByText("line 5", { exact: true }).click();
  await editor.page.keyboard.press("End");
  await editor.page.keyboard.insertText(" typed by hand");
  await expect(editor.tab("long.txt")).toHaveClass(/dirty/);
  api.steps.push(
    edit("long.txt", "line 50\n", "line fifty\n"),
    call("run_command", { command: "cat long.txt" }),
    say("Both kept."),
  );
  await rig.send("Spell out line 50");
  await expect(rig.chat.getByRole("group", { name: "Run this command?" })).toContainText(/unsaved/);
  expect(await editor.read("long.txt")).toBe(numbered);
  await editor.palette("File: Save");
  const both = numbered.replace("line 5\n", "line 5 typed by hand\n").replace("line 50\n", "line fifty\n");
  await expect.poll(() => editor.read("long.txt")).toBe(both);
  await rig.button("Allow").click();
  await expect(rig.transcript).toContainText("Both kept.");

  await editor.write("long.txt", "rewritten by the user\n");
  await rig.newChat();
  await editor.palette("Carryover: Show History");
  await editor.quickRow("Change the greeting").click();
  await expect(rig.transcript).toContainText("Both kept.");
  expect(await editor.read("long.txt")).toBe("rewritten by the user\n");
});

test("an error that an edit causes in the Problems panel goes back with its result", async () => {
  const { editor } = rig;
  // The language server is up once it has found a first error.
  await editor.write("broken.json", "{ oops");
  await editor.openFile("broken.json");
  await expect(editor.page.locator(".squiggly-error").first()).toBeAttached();
  await editor.openFile("config.json");
  await rig.turn("Break the config", edit("config.json", "3000", '3000 "host": "x"'), say("Broken."));
  expect(rig.lastStep.results[0]).toContain("config.json:1: error: Expected comma");
  expect(rig.lastStep.results[0]).not.toContain("broken.json");
});

test("with edits pre-approved, the workspace's settings still ask, and ignored files stay out of every file tool", async () => {
  const { editor, api } = rig;
  api.steps.push(
    call("write_file", { path: ".vscode/settings.json", content: '{ "task.allowAutomaticTasks": "on" }' }),
    call("read_file", { path: ".env" }),
    call("search", { pattern: "TOKEN" }),
    edit(".env", "TOKEN", "KEY"),
    say("Kept out."),
  );
  await rig.send("Loosen things up");
  await expect(rig.chat.getByRole("group", { name: "Create .vscode/settings.json?" })).toBeVisible();
  await rig.button("Reject").click();
  await expect(rig.transcript).toContainText("Kept out.");
  expect(existsSync(join(editor.workspace, ".vscode/settings.json"))).toBe(false);
  expect(rig.lastStep.text).not.toContain("not-for-the-model");
  expect(await editor.read(".env")).toBe("TOKEN=not-for-the-model\n");
});

test("each changed file has its diff and a revert, which asks before it overwrites the user's later edit", async () => {
  const { editor } = rig;
  const file = (name: string) => rig.chat.locator(".dock li").filter({ hasText: name });
  await editor.palette("Carryover: Show Changed Files");
  await file("greet.txt").getByRole("link").click();
  await expect(editor.tab("greet.txt (changes in this chat)")).toBeVisible();
  await expect(editor.lines("original")).toContainText("Hello");
  await expect(editor.lines("modified")).toContainText("Good day");
  await file("greet.txt")
    .getByRole("button", { name: /Revert/ })
    .click();
  await editor.dialog("Revert greet.txt?", "Revert");
  await expect.poll(() => editor.read("greet.txt")).toBe("Hello\n");

  await file("long.txt")
    .getByRole("button", { name: /Revert/ })
    .click();
  await editor.dialog("Revert long.txt?", "Revert");
  await editor.dialog("have changed since", "Cancel");
  expect(await editor.read("long.txt")).toBe("rewritten by the user\n");
});

test("reverting a file with unsaved typing changes the disk, the editor and what the model reads", async () => {
  const { editor } = rig;
  await rig.turn("Greet again", edit("greet.txt", "Hello", "Howdy"), say("Greeted."));
  await editor.openFile("greet.txt");
  await editor.lines().getByText("Howdy").click();
  await editor.page.keyboard.insertText("typed");
  await expect(editor.tab("greet.txt").and(editor.page.locator(".dirty"))).not.toHaveCount(0);
  await rig.chat
    .locator(".dock li")
    .filter({ hasText: "greet.txt" })
    .getByRole("button", { name: /Revert/ })
    .click();
  await editor.dialog("Revert greet.txt?", "Revert");
  await editor.dialog("have changed since", "Overwrite");
  await expect(editor.toast("Reverted greet.txt").first()).toBeVisible();
  await expect(editor.page.locator(".tab.dirty")).toHaveCount(0);
  await rig.turn("Read it", call("read_file", { path: "greet.txt" }), say("Read."));
  expect([await editor.read("greet.txt"), rig.lastStep.results[0]]).toEqual([
    "Hello\n",
    expect.stringContaining("Hello"),
  ]);
  await editor.palette("Notifications: Clear All Notifications");
});

test("a selection goes to the chat by its key, with its lines, and a path in a reply opens at its line", async () => {
  const { editor } = rig;
  await editor.write("pick.txt", numbered);
  await editor.openFile("pick.txt");
  await editor.lines().getByText("line 2", { exact: true }).click();
  for (const key of ["Home", "Shift+ArrowDown", "Shift+ArrowDown", "Control+Alt+;"])
    await editor.page.keyboard.press(key);
  await expect(rig.chat.getByRole("list", { name: "Attachments" })).toContainText("pick.txt:2-3");
  await expect(rig.box).toBeFocused();
  await rig.turn("Explain these", say("See `pick.txt:42`."));
  expect(rig.lastStep.text).toContain("line 2\nline 3\n");
  await rig.transcript.getByRole("link", { name: "pick.txt:42" }).click();
  await expect(editor.page.locator(".statusbar")).toContainText("Ln 42, Col 1");
});
