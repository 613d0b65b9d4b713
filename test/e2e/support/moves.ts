// What the end-to-end tests of the chat view do again and again.
import { expect, type Locator } from "@playwright/test";
import { call, type FakeReply, say, summary } from "../../support/fake-api";
import type { Rig } from "./fixture";

const source = (name: string) =>
  Array.from({ length: 150 }, (_, n) => `export const ${name}${n} = (job) => job.attempts + ${n};\n`).join("");

/** Large enough to be worth a compaction. */
export const FILES = { "src/queue.js": source("claim"), "src/store.js": source("save") };

export const PROMPT = "Fix the race. Never touch migrations/.";

export const SUMMARY_PARTS = {
  goal: "Stop jobs from running twice.",
  decisions: ["Lock each key, because one lock would be slow."],
  open: ["Draining can end early."],
  files: ["src/queue.js claims the jobs."],
};

export const SUMMARY = summary(SUMMARY_PARTS);

export async function startChat(rig: Rig): Promise<void> {
  await rig.newChat();
  await expect(rig.chat.getByText("Start a task of any length")).toBeVisible();
}

/** A new chat in which the agent has read both files. */
export async function startWork(rig: Rig): Promise<void> {
  await startChat(rig);
  await rig.turn(PROMPT, ...Object.keys(FILES).map((path) => call("read_file", { path })), say("I have read both."));
}

export const card = (rig: Rig): Locator => rig.button(/^Compacted chat/).last();

export async function compact(rig: Rig, reply: FakeReply = SUMMARY): Promise<void> {
  rig.api.summaries.push(reply);
  await rig.send("/compact");
  await expect(card(rig)).toBeVisible();
  await rig.idle();
}

/** All that the model is sent with the next prompt. */
export async function nextRequest(rig: Rig): Promise<string> {
  await rig.turn("Go on.", say("Going on."));
  return rig.api.requests.at(-1)?.text ?? "";
}

export const usedTokens = async (rig: Rig): Promise<number> => Number(await rig.meter.getAttribute("aria-valuenow"));

export const contextPanel = (rig: Rig): Locator => rig.chat.getByRole("region", { name: "Context", exact: true });

export const row = (rig: Rig, text: string): Locator => rig.transcript.locator(".row").filter({ hasText: text }).last();

export const field = (rig: Rig, name: string): Locator => rig.chat.getByRole("textbox", { name, exact: true });

/** Presses a control from the keyboard. */
export const press = (within: Locator, name: string): Promise<void> =>
  within.getByRole("button", { name, exact: true }).press("Enter");

/** Types through the browser's own input method, and confirms the candidate with Enter. */
export async function composeAndConfirm(box: Locator, text: string): Promise<void> {
  await box.click();
  const session = await box.page().context().newCDPSession(box.page());
  await session.send("Input.imeSetComposition", { text, selectionStart: text.length, selectionEnd: text.length });
  await session.send("Input.dispatchKeyEvent", { type: "rawKeyDown", key: "Enter", windowsVirtualKeyCode: 229 });
  await session.send("Input.insertText", { text });
  await session.detach();
}
