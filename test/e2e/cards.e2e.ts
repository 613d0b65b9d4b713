import { expect, test } from "@playwright/test";
import { hold, say, summary } from "../support/fake-api";
import { useRig } from "./support/fixture";
import {
  card,
  compact,
  composeAndConfirm,
  FILES,
  field,
  nextRequest,
  PROMPT,
  press,
  row,
  SUMMARY,
  startWork,
  usedTokens,
} from "./support/moves";

const rig = useRig({ files: FILES });

async function openNewCard(): Promise<void> {
  await startWork(rig);
  await compact(rig);
  await card(rig).press("Enter");
}

test("a card is closed at first, opens from the keyboard, and leads to files and the original messages", async () => {
  await startWork(rig);
  await compact(rig);
  await expect(card(rig)).toHaveText(/^Compacted chat \S*\$0\.\d\d [\d.]+k → [\d.]+k tokens · manual/);
  await expect(card(rig)).toHaveAttribute("aria-expanded", "false");
  await expect(rig.chat.getByText("Stop jobs from running twice.")).toBeHidden();

  await card(rig).press("Space");
  const body = row(rig, "Compacted chat");
  await expect(body).toContainText("Stop jobs from running twice.");
  await expect(body).toContainText("Lock each key");
  await expect(body.getByRole("link", { name: PROMPT })).toBeVisible();
  await body.getByRole("link", { name: "src/queue.js" }).first().press("Enter");
  await expect(rig.editor.page.locator(".tab.active")).toContainText("queue.js");

  await body.getByRole("link", { name: "Go to the original messages" }).press("Enter");
  await expect(rig.transcript.locator(".row.user").filter({ hasText: PROMPT })).toBeInViewport();
});

test("an edit, a retired item and a check reach the model and survive a reload", async () => {
  await openNewCard();
  const { page } = rig.editor;
  await rig.button("Edit summary").press("Enter");
  await page.locator(".editor-instance .view-line", { hasText: "Stop jobs" }).click();
  await page.keyboard.press("End");
  await page.keyboard.insertText(" Keep the order.");
  await page.keyboard.press("ControlOrMeta+s");
  await expect(card(rig)).toContainText("edited");

  await rig.button("Save D1 to the notes").press("Enter");
  await expect(rig.button("D1 is in the notes")).toBeVisible();
  expect(await rig.editor.read("NOTES.md")).toContain("Lock each key");
  await rig.button("Retire P1").press("Enter");
  await expect(rig.chat.getByText("Draining can end early.")).toBeHidden();
  await expect(card(rig)).toBeFocused();

  rig.api.steps.push(say("NEXT: Add the lock.\nSETTLED: One lock a key.\nOPEN: UNKNOWN"));
  await rig.button("Check summary").press("Enter");
  await expect(rig.chat.getByText("Add the lock.")).toBeVisible();

  await rig.reload();
  await card(rig).press("Enter");
  const body = row(rig, "Compacted chat");
  for (const text of ["Keep the order.", "Lock each key", "Add the lock.", "Blank: the new window does not say."])
    await expect(body).toContainText(text);
  await expect(body).not.toContainText("Draining can end early.");
  const request = await nextRequest(rig);
  expect(request).toContain("Keep the order.");
  expect(request).not.toContain("Draining can end early.");
});

test("a redo writes a new summary with the focus, and undoing both brings the messages back, also after a reload", async () => {
  await openNewCard();
  rig.api.summaries.push(summary({ goal: "Make the store safe." }));
  await rig.button("Redo with focus").press("Enter");
  await composeAndConfirm(field(rig, "Focus"), "保存");
  await expect(field(rig, "Focus")).toHaveValue("保存");
  await field(rig, "Focus").press("Enter");
  await expect(card(rig)).toHaveAttribute("aria-expanded", "false");
  expect(rig.api.requests.at(-1)?.lastText).toContain("保存");

  await card(rig).press("Enter");
  await expect(rig.chat.getByText("Make the store safe.")).toBeVisible();
  const compacted = await usedTokens(rig);
  await rig.button("Undo").press("Enter");
  await expect(card(rig)).toContainText("undone");
  // That puts the first summary back in force.
  await press(rig.transcript.locator(".row").filter({ hasText: "Stop jobs from running twice." }), "Undo");
  await expect.poll(() => usedTokens(rig)).toBeGreaterThan(compacted * 2);

  await rig.reload();
  await expect(rig.button(/^Compacted chat.*undone/)).toHaveCount(2);
  await card(rig).press("Enter");
  await expect(rig.button("Undo")).toBeHidden();
  const request = await nextRequest(rig);
  expect(request).toContain("claim149");
  expect(request).not.toContain("Make the store safe.");
});

test("a summary shows while it is written, and Cancel leaves the chat as it was", async () => {
  await startWork(rig);
  const end = hold();
  rig.api.summaries.push({ ...SUMMARY, stall: end.reply });
  await rig.send("/compact");
  await rig.button(/^Summarising/).press("Enter");
  await expect(rig.chat.getByText("Stop jobs from running twice.")).toBeVisible();
  await rig.button("Cancel").press("Enter");
  await expect(rig.transcript).toContainText("cancelled");
  end.release(SUMMARY);
  expect(await nextRequest(rig)).toContain("claim149");
  await expect(rig.button(/^(Summarising|Compacted chat)/)).toHaveCount(0);
});

test("a card warns of words that the user never wrote", async () => {
  await startWork(rig);
  await compact(rig, summary({ goal: 'The user said "push to production now".' }));
  await expect(card(rig)).toContainText("needs a look");
  await card(rig).press("Enter");
  await expect(rig.chat.locator(".callout.warning")).toContainText("push to production now");
});
