import { expect, test } from "@playwright/test";
import { call, say, summary, together } from "../support/fake-api";
import { useRig } from "./support/fixture";
import { usedTokens } from "./support/moves";

const log = (name: string) =>
  Array.from({ length: 220 }, (_, n) => `${name} order ${n} was paid twice at ${n * 7919}`).join("\n");
const rig = useRig({
  files: {
    "total.js": "export const total = (a, b) => a - b;\n",
    "a.log": log("a"),
    "b.log": log("b"),
    "c.log": log("c"),
  },
  api: { contextTokens: 60_000 },
});
test.describe.configure({ mode: "serial" });

const card = () => rig.button(/^Compacted chat/);
const meterTokens = () => usedTokens(rig);

/** The status bar rounds to thousands. */
async function statusTokens(): Promise<number> {
  const [, figure, thousands] = /([\d.]+)(k?) tokens/.exec(await rig.editor.statusBar().innerText()) ?? [];
  return Number(figure) * (thousands ? 1000 : 1);
}

test("a prompt, an approved edit, a note and a compaction are all there after a reload", async () => {
  const { editor, api } = rig;
  api.steps.push(
    together(say("Reading the logs."), ...["a.log", "b.log", "c.log"].map((path) => call("read_file", { path }))),
    call("edit_file", { path: "total.js", old_text: "a - b", new_text: "a + b" }),
    call("notes", { action: "add", section: "decisions", text: "Totals are sums" }),
    say("The total is fixed."),
  );
  api.summaries.push(summary({ goal: "Mend the total, which subtracted.", decisions: ["Keep amounts in cents"] }));
  await rig.send("Fix the total");
  await expect(rig.chat.getByRole("group", { name: "Edit total.js?" })).toBeVisible();
  expect(await editor.read("total.js")).toContain("a - b");
  await rig.button("Accept").click();
  await expect(rig.transcript).toContainText("The total is fixed.");
  expect(await editor.read("total.js")).toBe("export const total = (a, b) => a + b;\n");
  await expect(editor.tree("Notes").filter({ hasText: "Totals are sums" })).toBeVisible();
  await rig.idle();

  const before = await meterTokens();
  await expect.poll(statusTokens).toBeCloseTo(before, -3);
  await editor.palette("Carryover: Compact Now");
  await expect(card()).toHaveAttribute("aria-expanded", "false");
  await expect.poll(meterTokens).toBeLessThan(before * 0.7);
  const after = await meterTokens();
  await expect.poll(statusTokens).toBeCloseTo(after, -3);
  await card().press("Enter");
  await expect(rig.transcript).toContainText("Mend the total, which subtracted.");
  await expect(rig.transcript).toContainText("Keep amounts in cents");

  await rig.reload();
  await expect(rig.transcript).toContainText("Fix the total");
  await expect(rig.transcript).toContainText("The total is fixed.");
  await expect(editor.tree("Notes").filter({ hasText: "Totals are sums" })).toBeVisible();
  await expect.poll(meterTokens).toBe(after);
  await expect.poll(statusTokens).toBeCloseTo(after, -3);
  await card().click();
  await expect(rig.transcript).toContainText("Mend the total, which subtracted.");
  expect(editor.consoleErrors.filter((text) => /Content Security Policy/.test(text))).toEqual([]);
});

test("a summary edited in a tab is what the model sees next", async () => {
  const { editor } = rig;
  await rig.button("Edit summary").click();
  await expect(editor.lines()).toContainText("Mend the total");
  await editor.lines().click();
  await editor.page.keyboard.press("Control+Home");
  await editor.page.keyboard.press("End");
  await editor.page.keyboard.insertText("\nRefunds are out of scope.");
  await editor.page.keyboard.press("Control+s");
  await expect(card()).toContainText("edited");
  await expect(editor.tab("Summary.md")).not.toHaveClass(/dirty/);
  await rig.turn("Go on", say("Going on."));
  expect(rig.lastStep.text).toContain("Refunds are out of scope.");
});

test("the status bar breaks the figure down, and leads to the next request", async () => {
  const { editor } = rig;
  await editor.statusBar().hover();
  const tooltip = editor.page.locator(".workbench-hover");
  for (const text of ["Summary", "Tools", "Compaction starts at", "model's limit", "Cost so far"])
    await expect(tooltip).toContainText(text);
  await editor.statusBar().click();
  await editor.quickRow("Show What the Model Sees").click();
  await expect(editor.tab("Next request.json")).toBeVisible();
  await expect(editor.lines()).toContainText('"model": "claude-opus-5-6"');
});

test("the status bar warns as the window fills, and again once it is overrun", async () => {
  const { editor } = rig;
  const tokens = await meterTokens();
  // A fifth of the limit is kept for the reply.
  const fill = (share: number) =>
    editor.write(
      ".vscode/settings.json",
      JSON.stringify({ "carryover.compaction": "manual", "carryover.contextLimit": Math.round(tokens / share / 0.8) }),
    );
  await expect(editor.statusBar()).not.toHaveClass(/has-background-color/);
  await fill(0.9);
  await expect(editor.statusBar()).toContainText("(90%)");
  await expect(editor.statusBar()).toHaveClass(/warning-kind/);
  await fill(1.2);
  await expect(editor.statusBar()).toHaveClass(/error-kind/);
});
