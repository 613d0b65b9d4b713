import { execFile } from "node:child_process";
import { mkdirSync, readdirSync, readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { promisify } from "node:util";
import { expect, test } from "@playwright/test";
import { build } from "../../esbuild.mjs";
import { say } from "../support/fake-api";
import { API_KEY, useRig } from "./support/fixture";

const rig = useRig();
test.describe.configure({ mode: "serial" });

const listed = () => rig.editor.page.locator(".quick-input-list .monaco-list-row .label-name");

async function rowAction(title: string, action: string): Promise<void> {
  const row = rig.editor.quickRow(title);
  await row.hover();
  await row.getByRole("button", { name: action }).click();
}

test("the history lists the editor's chats and the command line's, searches their messages, and resumes one", async () => {
  const { editor, api } = rig;
  await rig.turn("Plan the garden", say("Plant quinces."));
  await rig.newChat();
  await rig.turn("Mend the roof", say("Use slate."));
  const outdir = join(editor.profile.folder, "cli");
  await build({ targets: ["cli"], outdir });
  api.steps.push(say("Paint it green."));
  const env = {
    HOME: editor.profile.folder,
    CARRYOVER_HOME: editor.profile.home,
    ANTHROPIC_API_KEY: API_KEY,
    ANTHROPIC_BASE_URL: api.url,
  };
  const run = promisify(execFile)(process.execPath, [join(outdir, "cli.js"), "-p", "Paint the door"], {
    cwd: editor.workspace,
    env,
  });
  run.child.stdin?.end();
  await run;

  await editor.palette("Carryover: Show History");
  await expect(listed()).toHaveText(["Paint the door", "Mend the roof", "Plan the garden"]);
  await editor.quickInput.fill("quinces");
  await expect(listed()).toHaveText(["Plan the garden"]);
  await editor.quickInput.press("Enter");
  await expect(rig.transcript).toContainText("Plant quinces.");
  await rig.turn("And then?", say("Water them."));
  expect(rig.lastStep.text).toContain("Plant quinces.");
  expect(rig.lastStep.text).not.toContain("slate");
});

test("Enter straight after typing opens the match, and a search with no match says so", async () => {
  const { editor } = rig;
  for (const [query, reply] of [
    ["slate", "Use slate."],
    ["quinces", "Plant quinces."],
  ] as const) {
    await editor.palette("Carryover: Show History");
    await expect(listed()).toHaveCount(3);
    await editor.page.keyboard.type(`${query}\n`);
    await expect(rig.transcript).toContainText(reply);
  }
  await editor.palette("Carryover: Show History");
  await expect(listed()).toHaveCount(3);
  await editor.quickInput.fill("zebra");
  await expect(listed()).toHaveText(["No chat mentions “zebra”."]);
  await editor.quickInput.press("Escape");
});

test("a chat is renamed, whether it is open or not", async () => {
  const { editor } = rig;
  await editor.palette("Carryover: Rename Chat");
  await editor.input("A name for this chat", "Orchard");
  await expect(editor.pane("Chat").locator(".pane-header")).toContainText("Orchard");
  await editor.palette("Carryover: Show History");
  await rowAction("Mend the roof", "Rename");
  await editor.input("A name for this chat", "Roofing");
  await expect(editor.quickRow("Roofing")).toBeVisible();
  await expect(editor.quickRow("Orchard")).toBeVisible();
});

test("a chat is exported as Markdown", async () => {
  await rowAction("Paint the door", "Export as Markdown");
  await expect(rig.editor.lines()).toContainText("Paint it green.");
  await rig.editor.palette("View: Revert and Close Editor");
});

test("deleting the open chat asks first, removes all of it, and leaves a new one", async () => {
  const { editor } = rig;
  const stored = () => readdirSync(join(editor.profile.home, "chats")).length;
  await editor.palette("Carryover: Show History");
  await rowAction("Orchard", "Delete");
  await editor.dialog("Orchard", "Cancel");
  expect(stored()).toBe(3);
  await rowAction("Orchard", "Delete");
  await editor.dialog("Orchard", "Delete");
  await expect(listed()).toHaveCount(2);
  expect(stored()).toBe(2);
  await expect(rig.transcript).toBeHidden();
  await editor.quickInput.press("Escape");
});

test("Import Chat lists this folder's Claude Code chats, and the copy goes on", async () => {
  const { editor } = rig;
  const folder = join(editor.profile.folder, "user/.claude/projects", editor.workspace.replace(/[^a-z\d]/gi, "-"));
  const sample = readFileSync("test/history/samples/claude-code/chat.jsonl", "utf8");
  mkdirSync(folder, { recursive: true });
  writeFileSync(join(folder, "chat.jsonl"), sample.replaceAll('"/shop', JSON.stringify(editor.workspace).slice(0, -1)));
  await editor.palette("Carryover: Import Chat");
  await expect(listed()).toHaveText(["Raise the limit. Never touch the prices.", "Choose a file…"]);
  await editor.quickInput.press("Enter");
  await expect(rig.transcript).toContainText("Imported from Claude Code.");
  await rig.turn("Go on.", say("Going on."));
  expect(rig.lastStep.text).toContain("Never touch the prices.");
  await rig.newChat();
});

test("malformed messages from the view do nothing, and the chat goes on", async () => {
  const requests = rig.api.requests.length;
  const call = (id: number, method: unknown, args: unknown) => ({ type: "call", id, method, args });
  const messages = [
    ...[null, "ready", { type: "call" }, call(1, "constructor", []), call(2, "send", [{ text: 7 }])],
    ...[call(3, "setMode", ["root"]), call(4, "openLink", ["command:workbench.action.closeFolder"])],
    ...[call(5, "revertFile", ["../elsewhere"]), call(6, "openOutput", [1, "../.."])],
  ];
  const received = await rig.listen();
  const errors = async () =>
    (await received()).flatMap((message) => (message.type === "reply" && message.id < 10 ? [message.error] : []));
  // The page keeps its handle on the host to itself, so this uses the function behind it, in VS Code's outer frame.
  await rig.chat.parentFrame()?.evaluate((all) => {
    for (const message of all) Reflect.get(window, "__vscode_post_message__")("onmessage", { message });
  }, messages);
  await expect.poll(errors).toEqual(Array(6).fill(expect.any(String)));
  expect(rig.api.requests).toHaveLength(requests);
  await expect(rig.button("Mode: Ask")).toBeVisible();
  await rig.turn("Still working?", say("Still working."));
  await expect(rig.transcript).toContainText("Still working.");
});
