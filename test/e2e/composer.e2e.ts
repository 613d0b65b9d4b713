import { expect, test } from "@playwright/test";
import { call, hold, httpError, say } from "../support/fake-api";
import { useRig } from "./support/fixture";
import { composeAndConfirm, FILES, field, press, row, SUMMARY, startChat, startWork } from "./support/moves";
import { findStoredChat } from "./support/stored-chat";

const PNG = "iVBORw0KGgoAAAANSUhEUgAAAAEAAAABCAYAAAAfFcSJAAAADUlEQVR42mNk+M9QDwADhgGAWjR9awAAAABJRU5ErkJggg==";

const rig = useRig({
  files: { ...FILES, "broken.json": "{ nope }", "gone.txt": "soon", "dot.png": Buffer.from(PNG, "base64") },
});

const chips = () => rig.chat.getByRole("list", { name: "Attachments" }).getByRole("listitem");
const lastRequest = () => rig.api.requests.at(-1);

async function pasteImage(width: number, height: number): Promise<void> {
  await rig.box.evaluate(
    async (box, size) => {
      const canvas = new OffscreenCanvas(size.width, size.height);
      canvas.getContext("2d")?.fillRect(0, 0, 9, 9);
      const clipboardData = new DataTransfer();
      clipboardData.items.add(new File([await canvas.convertToBlob()], "shot.png", { type: "image/png" }));
      box.dispatchEvent(new ClipboardEvent("paste", { clipboardData, bubbles: true, cancelable: true }));
    },
    { width, height },
  );
}

test("a mention, the problems and a pasted image show their cost, survive a reload with the draft, and are sent", async () => {
  await rig.editor.openFile("broken.json");
  await expect(rig.editor.page.locator(".squiggly-error").first()).toBeVisible();
  await rig.box.pressSequentially("Look at @sque");
  await expect(rig.chat.getByRole("option", { selected: true })).toContainText("queue.js");
  await rig.box.press("Enter");
  await expect(rig.box).toHaveValue("Look at @src/queue.js ");
  await expect(chips()).toHaveCount(1);
  await rig.button("Attach").press("Enter");
  await rig.chat.getByRole("menuitem", { name: "Problems" }).press("Enter");
  await expect(chips()).toHaveCount(2);
  await pasteImage(280, 280);
  const priced = [/src\/queue\.js[\d.]+k tokens/, /problems?.*\d+ tokens/i, /shot\.png100 tokens/];
  await expect(chips()).toHaveText(priced);

  await rig.reload();
  await expect(rig.box).toHaveValue("Look at @src/queue.js ");
  await expect(chips()).toHaveText(priced);
  await rig.box.press("Enter");
  await expect(rig.transcript).toContainText("Done.");
  await expect(chips()).toHaveCount(0);
  expect(lastRequest()?.text).toContain("claim149");
  expect(lastRequest()?.text).toContain("broken.json");
  expect(JSON.stringify(lastRequest()?.body)).toContain("image/png");
});

test("a huge image is scaled down, and can be taken off again", async () => {
  await pasteImage(9000, 126);
  await expect(chips()).toHaveText([/shot\.png72 tokens/]);
  await rig.button("Remove shot.png").press("Enter");
  await expect(chips()).toHaveCount(0);
});

test("slash commands complete, arrows recall prompts, and a refused prompt stays in the box", async () => {
  await startChat(rig);
  await rig.turn("one", say("1"));
  await rig.turn("two", say("2"));
  for (const [key, text] of [
    ["ArrowUp", "two"],
    ["ArrowUp", "one"],
    ["ArrowDown", "two"],
    ["ArrowDown", ""],
  ] as const) {
    await rig.box.press(key);
    await expect(rig.box).toHaveValue(text);
  }
  await rig.box.pressSequentially("/autoc");
  await expect(rig.chat.getByRole("option")).toHaveCount(1);
  await rig.box.press("Tab");
  await expect(rig.box).toHaveValue("/autocompact ");

  await rig.box.fill("@gone.txt");
  await rig.chat.getByRole("option", { name: "gone.txt" }).click();
  await expect(chips()).toHaveCount(1);
  await rig.editor.write("gone.txt", "\0\0\0 binary now");
  await rig.box.press("Enter");
  await expect(rig.chat.getByRole("alert")).toContainText("gone.txt");
  await expect(rig.box).toHaveValue("@gone.txt");
  await rig.button("Remove gone.txt").click();
});

test("Enter that confirms an input method's candidate submits no field, and the next Enter does", async () => {
  await startChat(rig);
  const submit = async (name: string, text: string) => {
    const asked = rig.api.requests.length;
    await composeAndConfirm(field(rig, name), text);
    await expect(field(rig, name)).toHaveValue(new RegExp(text));
    expect(rig.api.requests).toHaveLength(asked);
    await field(rig, name).press("Enter");
    await expect.poll(() => rig.api.requests[asked]?.text).toContain(text);
  };
  rig.api.steps.push(
    call("ask_user", { question: "Which?", choices: ["A", "B"] }),
    call("run_command", { command: "touch x" }),
  );
  await submit("Message", "直して");
  await submit("Your answer", "両方");
  await submit("Reason", "不要");
  await rig.idle();
  await press(row(rig, "直して"), "Edit prompt");
  await submit("Edited prompt", "もう一度");
  expect(lastRequest()?.text).not.toContain("両方");
  await expect(rig.transcript).not.toContainText("両方");
});

for (const [outcome, reply] of [
  ["ends well", SUMMARY],
  ["fails", httpError(403)],
] as const)
  test(`messages sent during a compaction that ${outcome} queue up, arrive once in order, and leave the draft alone`, async () => {
    await startWork(rig);
    const held = hold();
    rig.api.summaries.push(held.reply);
    await rig.send("/compact");
    await expect(rig.button(/^Summarising/)).toBeVisible();
    for (const text of ["first-queued", "second-queued"]) await rig.send(text);
    await rig.box.fill("thr");
    await expect(rig.chat.getByRole("list", { name: "Queue" }).getByRole("listitem")).toHaveText([/first/, /second/]);
    held.release(reply);
    await expect.poll(() => lastRequest()?.text.match(/\w+-queued/g)).toEqual(["first-queued", "second-queued"]);
    await rig.idle();
    await expect(rig.box).toHaveValue("thr");
  });

test("a queued message can be taken back, Escape stops the run, and twice in an empty box it rewinds", async () => {
  await startChat(rig);
  rig.api.steps.push(hold().reply);
  await rig.send("Take your time.");
  await expect(rig.button("Stop")).toBeVisible();
  await rig.send("Never mind.");
  await rig.button("Take back").press("Enter");
  await expect(rig.box).toHaveValue("Never mind.");
  await expect.poll(() => rig.api.steps.length).toBe(0);
  await rig.box.fill("");
  await rig.box.press("Escape");
  await rig.idle();

  await rig.box.press("Escape");
  await rig.editor.page.keyboard.press("Escape");
  await rig.editor.quickRow("Take your time.").click();
  await rig.editor.quickRow("Restore conversation only").click();
  await expect(rig.box).toHaveValue("Take your time.");
});

test("the pickers set effort and mode from the keyboard, and an edited plan reaches the model", async () => {
  await startChat(rig);
  const { keyboard } = rig.editor.page;
  await rig.button("Effort: Default").press("Enter");
  for (const key of ["ArrowDown", "Enter"]) await keyboard.press(key);
  await expect(rig.button("Effort: Low")).toBeFocused();
  await rig.button("Mode: Ask").press("Enter");
  for (const key of ["ArrowUp", "Enter"]) await keyboard.press(key);
  await expect(rig.button("Mode: Plan")).toBeVisible();

  rig.api.steps.push(call("present_plan", { plan: "1. Add a lock" }));
  await rig.send("Plan it.");
  await rig.button("Edit plan").press("Enter");
  await field(rig, "Plan").fill("1. Add a lock\n2. Write a test");
  await rig.button("Approve plan").press("Enter");
  await expect.poll(() => lastRequest()?.text).toContain("2. Write a test");
  expect(JSON.stringify(lastRequest()?.body)).toContain('"effort":"low"');
  await expect(rig.button("Mode: Plan")).toBeHidden();
});

test("a draft stays with its chat, through a notification, the history and a move to a tab", async () => {
  const { editor, api } = rig;
  const question = hold();
  await startChat(rig);
  await rig.box.fill("");
  api.steps.push(question.reply);
  await rig.send("Chat A");
  await expect.poll(() => api.steps.length).toBe(0);
  await rig.box.fill("for A");
  await startChat(rig);
  await expect(rig.box).toHaveValue("");
  await rig.turn("Chat B", say("This is B."));
  await rig.box.fill("for B");
  await pasteImage(280, 280);
  await expect(chips()).toHaveCount(1);

  question.release(call("ask_user", { question: "Which?", choices: ["One", "Two"] }));
  await editor.toast("needs your answer").getByRole("button", { name: "Show" }).click();
  await expect(rig.box).toHaveValue("for A");
  await expect(chips()).toHaveCount(0);
  await rig.button("One").click();
  await rig.idle();

  await (await findStoredChat(editor, "Chat B")).click();
  await expect(rig.box).toHaveValue("for B");
  await editor.palette("Carryover: Move Chat to Editor Tab");
  await expect(rig.box).toHaveValue("");
  const tab = await editor.webview("text=This is B.");
  await expect(tab.getByRole("textbox", { name: "Message" })).toHaveValue("for B");
  await expect(tab.getByRole("list", { name: "Attachments" })).toContainText("shot.png");
  await editor.palette("View: Close All Editors");

  // A chat that was never begun is not in the history, so the next new chat has its draft.
  await rig.box.fill("for a new chat");
  await (await findStoredChat(editor, "Chat A")).click();
  await expect(rig.box).toHaveValue("for A");
  await rig.newChat();
  await expect(rig.box).toHaveValue("for a new chat");
});

test("a mention that is typed in full is attached, and so is an image from the list", async () => {
  await rig.turn("Explain @src/store.js, please.", say("It saves."));
  expect(lastRequest()?.text).toContain("save149");
  await rig.box.fill("@dot.png");
  await rig.chat.getByRole("option", { name: "dot.png" }).click();
  await expect(chips()).toHaveText([/dot\.png/]);
  await rig.turn("And @dot.png?", say("A dot."));
  expect(JSON.stringify(lastRequest()?.body).split(PNG)).toHaveLength(2);
});

test("attachments come back from the queue, a command and a rewind", async () => {
  await startChat(rig);
  const both = [/src\/queue\.js/, /shot\.png/];
  rig.api.steps.push(hold().reply);
  await rig.send("Take your time.");
  await expect.poll(() => rig.api.steps.length).toBe(0);
  await rig.box.fill("@src/queue.js");
  await rig.chat.getByRole("option", { name: "queue.js" }).click();
  await expect(chips()).toHaveCount(1);
  await pasteImage(280, 280);
  await rig.send("With both.");
  await rig.button("Take back").click();
  await expect(chips()).toHaveText(both);
  await rig.button("Stop").click();
  await rig.idle();

  await rig.send("/context");
  await rig.button("Close").click();
  await expect(chips()).toHaveText(both);

  await rig.turn("With both.", say("Seen."));
  await press(row(rig, "With both."), "Edit prompt");
  await field(rig, "Edited prompt").fill("Again, with both.");
  await rig.button("Run again").click();
  await expect.poll(() => lastRequest()?.text).toMatch(/Again, with both/);
  expect(JSON.stringify(lastRequest()?.body)).toMatch(/^(?=.*image\/png).*claim149/s);
  await rig.idle();

  await rig.editor.palette("Carryover: Rewind");
  await rig.editor.quickRow("Again, with both.").click();
  await rig.editor.quickRow("Restore conversation only").click();
  await expect(chips()).toHaveText(both);
});

test("after Stop, a queued message can be sent, and an edited prompt hands it back", async () => {
  const stopWith = async (queued: string) => {
    await startChat(rig);
    rig.api.steps.push(hold().reply);
    await rig.send("The first prompt.");
    await expect.poll(() => rig.api.steps.length).toBe(0);
    await rig.send(queued);
    await expect(rig.button("Take back")).toBeVisible();
    await rig.button("Stop").click();
    await rig.idle();
  };
  await stopWith("Sent late.");
  await rig.button("Send now").click();
  await expect.poll(() => lastRequest()?.text).toContain("Sent late.");

  await stopWith("Never sent.");
  await press(row(rig, "The first prompt."), "Edit prompt");
  await field(rig, "Edited prompt").fill("The corrected prompt.");
  await rig.button("Run again").click();
  await expect(rig.box).toHaveValue("Never sent.");
  await expect.poll(() => lastRequest()?.text).toContain("The corrected prompt.");
  expect(lastRequest()?.text).not.toContain("Never sent.");
});
