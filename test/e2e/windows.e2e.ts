import { readdirSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "@playwright/test";
import { call, hold, httpError, say } from "../support/fake-api";
import { useRig } from "./support/fixture";
import { Workbench } from "./support/workbench";

// A confined command would report a process id of its own namespace.
const rig = useRig({ settings: { "carryover.permissionMode": "auto", "carryover.sandbox": false } });
test.describe.configure({ mode: "serial" });

const badge = () => rig.editor.page.locator(".activitybar").getByRole("tab", { name: "Carryover" }).locator(".badge");

/** The process of this test's editor that holds its chats. A lock's file is named for its owner. */
function extensionHost(): number {
  const chats = join(rig.editor.profile.home, "chats");
  const paths = readdirSync(chats, { recursive: true, encoding: "utf8" });
  const owners = new Set(paths.flatMap((path) => /[/\\]lock[/\\](\d+)-/.exec(path)?.[1] ?? []));
  expect([...owners]).toHaveLength(1);
  return Number([...owners][0]);
}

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

test("a hidden turn that fails says so", async () => {
  const reply = hold();
  rig.api.steps.push(reply.reply);
  await rig.send("Fail");
  await rig.editor.openView("Explorer");
  reply.release(httpError(403));
  await rig.editor.toast("has failed").getByRole("button", { name: "Show" }).click();
  await rig.button("Continue").click();
  await expect(rig.button("Continue")).toBeHidden();
  await rig.idle();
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

test("the status line says what the turn does and for how long, counts down to a retry, and continues after Stop", async () => {
  const line = rig.chat.locator(".progress");
  const wait = call("run_command", { command: "until [ -e go ]; do sleep 0.1; done" });
  rig.api.steps.push(wait, httpError(529, undefined, { retryAfterMs: 40_000 }), say("Continued."));
  await rig.send("Wait for it");
  await expect(line).toContainText("Run: until");
  await expect(line.getByRole("timer")).toHaveText(/^([2-9]|\d\d) s$/);
  await rig.editor.write("go", "");
  const left = async () => Number(/Trying again in (\d+) s/.exec(await line.innerText())?.[1]);
  await expect.poll(left).toBeGreaterThan(0);
  const first = await left();
  await expect.poll(left).toBeLessThan(first);
  await rig.button("Stop").click();
  await expect(line).toContainText("Stopped");
  await rig.send("/compact");
  await expect(rig.transcript).toContainText(/too little to compact|Compacted chat/);
  await rig.idle();
  await expect(line).toContainText("Stopped");
  await rig.button("Continue").click();
  await expect(rig.transcript).toContainText("Continued.");
  await expect(line).toBeHidden();
});

test("when the host dies under a subagent, its task and work can be opened, and the turn continued", async () => {
  const { editor, api } = rig;
  api.steps.push(
    call("agent", { task: "Find the host." }),
    call("run_command", { command: "echo found" }),
    hold().reply,
  );
  await rig.send("Delegate it");
  await expect.poll(() => api.steps.length).toBe(0);
  process.kill(extensionHost(), "SIGKILL");
  await editor.page.reload();
  await editor.ready();
  await rig.openChat();
  await expect(rig.chat.locator(".progress")).toContainText("Interrupted");
  await rig.button("Subagent Find the host.").press("Enter");
  await expect(rig.chat.getByRole("region", { name: "Subagent: Find the host." })).toContainText("echo found");
  api.steps.push(say("Back again."));
  await rig.button("Continue").click();
  await expect.poll(() => api.steps.length).toBe(0);
  await rig.idle();
});

test("a job shows its output, outlasts leaving its chat, and its crash is told to the user and the model", async () => {
  const { editor } = rig;
  const command =
    "until [ -e speak ]; do sleep 0.1; done; echo $((6 * 7)) up; until [ -e crash ]; do sleep 0.1; done; exit 7";
  await rig.turn("Start a job", call("run_command", { command, background: true }), say("Started."));
  const jobs = rig.chat.getByRole("list", { name: "Background jobs" });
  await jobs.getByRole("button", { name: /^until/ }).click();
  await expect(jobs).toContainText("No output yet.");
  await editor.write("speak", "");
  await expect(jobs).toContainText("42 up");

  await rig.send("/clear");
  await editor.dialog("These background jobs will end", "Cancel");
  await rig.newChat();
  await editor.toast("still runs").getByRole("button", { name: "Show" }).click();
  await expect(jobs).toBeVisible();
  await editor.write("crash", "");
  await expect(rig.transcript).toContainText(/Job 1 .* exit code 7/);
  await rig.turn("And now?", say("It crashed."));
  expect(rig.lastStep.text).toContain("exit code 7");
});

test("a second window follows a chat read-only, leaves it to the first on a reload, and can take it over", async () => {
  const { editor, api } = rig;
  const page = await editor.page.context().browser()?.newPage();
  if (!page) throw new Error("The browser has gone.");
  await page.goto(editor.page.url());
  const second = new Workbench(page);
  await second.ready();
  const chat = await second.chat();
  await second.palette("Carryover: Show History");
  await second.quickRow("Something else").click();
  const box = chat.getByRole("textbox", { name: "Message" });
  await expect(chat.locator(".dock")).toContainText(/Read-only\..*the window “workspace”/);
  await expect(box).toBeDisabled();

  const startServer = async (text: string) => {
    const server = call("run_command", { command: "echo $$ > pid; exec sleep 600", background: true });
    await rig.turn("Start the server", server, say(text));
    await expect(chat.getByText(text)).toBeVisible();
    const pid = Number(await editor.read("pid"));
    expect(isRunning(pid)).toBe(true);
    return pid;
  };
  const before = await startServer("It is running.");
  await rig.reload();
  await expect.poll(() => isRunning(before)).toBe(false);
  const after = await startServer("It is running again.");
  await expect(box).toBeDisabled();

  await chat.getByRole("button", { name: "Take Over" }).click();
  await second.dialog("Take this chat over?", "Take Over");
  api.steps.push(say("Taken over."));
  await box.fill("Go on here");
  await box.press("Enter");
  await expect(chat.getByText("Taken over.")).toBeVisible();
  expect(rig.lastStep.text).toContain("Start the server");
  expect(isRunning(after)).toBe(false);
  await expect(rig.box).toBeDisabled();
  await expect(rig.transcript).toContainText("Taken over.");
});
