import { expect, test } from "@playwright/test";
import { call, hold, say } from "../support/fake-api";
import { useRig } from "./support/fixture";
import { Workbench } from "./support/workbench";

const rig = useRig({ settings: { "carryover.permissionMode": "auto" } });
test.describe.configure({ mode: "serial" });

const badge = () => rig.editor.page.locator(".activitybar").getByRole("tab", { name: "Carryover" }).locator(".badge");

function isRunning(pid: number): boolean {
  try {
    return process.kill(pid, 0);
  } catch {
    return false;
  }
}

test("two prompts in quick succession make one loop, and both arrive in order", async () => {
  const first = hold();
  rig.api.steps.push(first.reply, say("Both seen."));
  for (const text of ["Side one", "Side two"]) {
    await rig.box.fill(text);
    await rig.box.press("Enter");
  }
  await expect(rig.chat.locator(".dock")).toContainText("Side two");
  await expect.poll(() => rig.api.requests.length).toBe(1);
  first.release(say("One seen."));
  await expect(rig.transcript).toContainText("Both seen.");
  expect(rig.lastStep.text.match(/Side one|One seen|Side two/g)).toEqual(["Side one", "One seen", "Side two"]);
});

test("a hidden chat gets a badge and a notification when it asks, and when it finishes", async () => {
  const { editor, api } = rig;
  const [question, last] = [hold(), hold()];
  api.steps.push(question.reply, last.reply);
  await rig.send("Ask me something");
  await editor.openView("Explorer");
  question.release(call("ask_user", { question: "Which colour?", choices: ["Red", "Blue"] }));
  await expect(badge()).toHaveText("1");
  await expect(editor.toast("needs your answer")).toBeVisible();
  await editor.openView("Carryover");
  await rig.button("Blue").click();
  await expect(editor.toast("needs your answer")).toBeHidden();
  await expect(badge()).toBeHidden();
  await editor.openView("Explorer");
  last.release(say("Blue it is."));
  await expect(editor.toast("has ended its turn")).toBeVisible();
  await expect(badge()).toHaveText("1");
  await rig.openChat();
  await expect(badge()).toBeHidden();
  await expect(rig.transcript).toContainText("Blue it is.");
});

test("a chat in a tab runs beside the side bar's, and both come back after a reload", async () => {
  const { editor, api } = rig;
  const slow = hold();
  api.steps.push(slow.reply);
  await rig.send("Take your time");
  await expect.poll(() => api.steps.length).toBe(0);
  await editor.palette("Carryover: Move Chat to Editor Tab");
  await expect(rig.transcript).toBeHidden();
  await rig.turn("Something else", say("The side bar is done."));
  expect(rig.lastStep.text).not.toContain("Take your time");
  slow.release(say("The tab is done."));
  await editor.webview("text=The tab is done.");
  await expect(editor.tab("Side one")).toBeVisible();

  await editor.reload();
  await editor.webview("text=The tab is done.");
  rig.chat = await editor.webview("text=The side bar is done.");
  await editor.palette("View: Close All Editors");
});

test("a second window shows the chat read-only, and takes it over when the first closes, which ends its jobs", async () => {
  const { editor, api } = rig;
  const server = call("run_command", { command: "echo $$ > pid; exec sleep 600", background: true });
  await rig.turn("Start the server", server, say("It is running."));
  const pid = Number(await editor.read("pid"));
  expect(isRunning(pid)).toBe(true);

  const page = await editor.page.context().browser()?.newPage();
  if (!page) throw new Error("The browser has gone.");
  await page.goto(editor.page.url());
  const second = new Workbench(page);
  await second.ready();
  const chat = await second.chat();
  await second.palette("Carryover: Show History");
  await second.quickRow("Something else").click();
  await expect(chat.getByText("It is running.")).toBeVisible();
  const box = chat.getByRole("textbox", { name: "Message" });
  await expect(chat.getByText("Read-only.")).toBeVisible();
  await expect(box).toBeDisabled();

  await editor.page.goto("about:blank");
  await expect.poll(() => isRunning(pid)).toBe(false);
  api.steps.push(say("Taken over."));
  await box.fill("Go on here");
  await box.press("Enter");
  await expect(chat.getByText("Taken over.")).toBeVisible();
  expect(rig.lastStep.text).toContain("Start the server");
});
