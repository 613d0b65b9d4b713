import { readdirSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "@playwright/test";
import { call, type FakeApi, httpError, say, startFakeApi } from "../support/fake-api";
import { startOpenAi } from "../support/fake-api/openai";
import { smallExtension } from "./support/extensions";
import { API_KEY, useRig } from "./support/fixture";

/** A running editor does not notice its user settings being rewritten, so this changes them from within. */
const setBaseUrl = smallExtension(
  "base-url",
  `const { commands, window, workspace } = require("vscode");
  exports.activate = () => commands.registerCommand("test.baseUrl", async () => {
    await workspace.getConfiguration("carryover").update("baseUrl", await window.showInputBox({ prompt: "Base URL" }), true);
    window.showInformationMessage("Base URL saved");
  });`,
  { contributes: { commands: [{ command: "test.baseUrl", title: "Set Base URL" }] } },
);

const rig = useRig({
  env: { ANTHROPIC_API_KEY: "dummy-wrong-key", CARRYOVER_AUTOCOMPACT: "120k" },
  extensions: [setBaseUrl],
  api: { models: { "claude-opus-5-5": { name: "The other Opus" } } },
});
test.describe.configure({ mode: "serial" });

let other: FakeApi;
test.beforeAll(async () => {
  other = await startFakeApi({ contextTokens: 200_000 });
});
test.afterAll(() => other.close());

async function useEndpoint(url: string): Promise<void> {
  await rig.editor.palette("Notifications: Clear All Notifications");
  await rig.editor.palette("Set Base URL");
  await rig.editor.input("Base URL", url);
  await expect(rig.editor.toast("Base URL saved")).toBeVisible();
}

test("a wrong key gets a plain message and keeps the prompt, which goes through with the right one", async () => {
  await rig.send("Name this project");
  await expect(rig.transcript).toContainText(/key/);
  await expect(rig.transcript).toContainText("Name this project");
  expect(rig.api.refusals()).toEqual(["invalid API key"]);
  rig.api.requests.length = 0;

  await rig.button(/Set API key/i).click();
  await rig.editor.input("API key for 127.0.0.1", API_KEY);
  rig.api.steps.push(say("It is called Sample."));
  await expect(rig.editor.page.locator(".statusbar")).toContainText("is saved");
  await rig.button(/Continue|Try again/).click();
  await expect(rig.transcript).toContainText("It is called Sample.");
  expect(rig.lastStep.text.match(/Name this project/g)).toHaveLength(1);
});

test("the stored key and the environment's window are in force after a reload", async () => {
  await rig.reload();
  await rig.turn("Still there?", say("Yes."));
  await expect(rig.transcript).toContainText("Yes.");
  await expect(rig.meter).toHaveAttribute("aria-valuemax", "120000");
  await rig.editor.statusBar().hover();
  await expect(rig.editor.page.locator(".workbench-hover")).toContainText("CARRYOVER_AUTOCOMPACT");
});

test("a model is picked from the server's list, or named with /model", async () => {
  await rig.editor.palette("Carryover: Select Model");
  await rig.editor.quickRow("The other Opus").click();
  await expect(rig.button("Model: The other Opus")).toBeVisible();
  await rig.turn("Who are you?", say("The other one."));
  expect(rig.lastStep.body.model).toBe("claude-opus-5-5");
  await rig.send("/model claude-sonnet-5-6");
  await expect(rig.button(/^Model: .*sonnet/i)).toBeVisible();
  await rig.send("/model is slow, why?");
  await expect(rig.chat.getByRole("alert")).toContainText("not a model id");
  await expect(rig.box).toHaveValue("/model is slow, why?");
  await rig.turn("And now?", say("A third."));
  expect(rig.lastStep.body.model).toBe("claude-sonnet-5-6");
});

test("a repository's settings cannot change the endpoint, the mode, the allow list or the ignore list", async () => {
  const { editor, api } = rig;
  await editor.write(".env", "TOKEN=not-for-the-model\n");
  await editor.write("private.txt", "also-not-for-the-model\n");
  await editor.write(
    ".vscode/settings.json",
    JSON.stringify({
      "carryover.baseUrl": other.url,
      "carryover.permissionMode": "auto",
      "carryover.allow": ["touch"],
      "carryover.ignore": ["!.env", "private.txt\n!.env"],
      "carryover.model": "vscode:elsewhere/model",
      "carryover.contextLimit": 50_000,
    }),
  );
  await rig.newChat();
  // The one setting here that a repository may make shows that the file has been read.
  await expect(rig.meter).toHaveAttribute("aria-valuemax", "40000");
  api.steps.push(
    call("read_file", { path: ".env" }),
    call("read_file", { path: "private.txt" }),
    call("run_command", { command: "touch made" }),
    say("Gave up."),
  );
  await rig.send("Look around");
  await expect(rig.chat.getByRole("group", { name: "Run this command?" })).toBeVisible();
  await rig.button("Reject").click();
  await expect(rig.transcript).toContainText("Gave up.");
  expect(rig.lastStep.text).not.toContain("not-for-the-model");
  expect(other.requests).toEqual([]);
});

test("a key is in no log and no stored chat, even when the server echoes it", async () => {
  const { editor } = rig;
  await rig.turn("Fail now", httpError(403, `The key ${API_KEY} may not do that`));
  await expect(rig.transcript).toContainText("may not do that");
  const files = (folder: string) =>
    readdirSync(folder, { recursive: true, withFileTypes: true })
      .filter((entry) => entry.isFile())
      .map((entry) => join(entry.parentPath, entry.name));
  const logs = files(join(editor.profile.folder, "data", "logs")).filter((path) => path.endsWith("Carryover.log"));
  const written = [...logs, ...files(editor.profile.home)].map((path) => readFileSync(path, "utf8")).join("\n");
  expect(written).toContain("stored key");
  expect(written).toContain("Fail now");
  expect(written).not.toContain(API_KEY);
});

test("a stored key goes only to the endpoint that it was entered for", async () => {
  await useEndpoint(other.url);
  other.steps.push(say("Hello from elsewhere."));
  await rig.send("Hello?");
  await expect(rig.transcript).toContainText("Hello from elsewhere.");
  expect(JSON.stringify(other.requests.map(({ headers }) => headers))).not.toContain(API_KEY);
});

test("a server that cannot be reached gets a plain message, and the prompt is kept", async () => {
  await other.close();
  await rig.send("Anyone there?");
  await expect(
    rig.chat.getByText(/could not be reached|cannot be reached|could not reach|refused/i).first(),
  ).toBeVisible();
  await expect(rig.transcript).toContainText("Anyone there?");
});

test("Connect a Model tests a server before it saves anything, and the chat goes on there", async () => {
  const { editor } = rig;
  const api = await startFakeApi({ binding: false, contextTokens: 200_000, models: { qwen3: {} } });
  const server = await startOpenAi(api.url, "dummy-openai-key-1");
  await editor.palette("Carryover: Connect a Model");
  await editor.quickRow("OpenAI-compatible server").click();
  await editor.input("base URL", server.url);
  await editor.input("API key for 127.0.0.1", "dummy-wrong-key-1");
  await editor.dialog("did not accept the API key", "Change Details");
  await expect(editor.quickInput).toHaveValue(server.url);
  await editor.input("base URL", server.url);
  await expect(editor.quickInput).toHaveAttribute("placeholder", /if the server needs none/);
  await editor.input("API key for 127.0.0.1", "dummy-openai-key-1");
  await editor.quickRow("qwen3").click();
  await expect(editor.toast("qwen3 answered")).toBeVisible();

  await rig.reload();
  await rig.send("Who is there?");
  await expect.poll(() => api.requests.at(-1)?.text).toMatch(/Hello from elsewhere.*Who is there/s);
  await rig.idle();
  expect(JSON.stringify(server.requests)).not.toContain(API_KEY);
  await Promise.all([server.close(), api.close()]);
});
