import { expect, test } from "@playwright/test";
import { call, say, together } from "../support/fake-api";
import { useRig } from "./support/fixture";
import {
  card,
  compact,
  composeAndConfirm,
  contextPanel,
  FILES,
  field,
  nextRequest,
  press,
  row,
  SUMMARY,
  startChat,
  startWork,
  usedTokens,
} from "./support/moves";

const rig = useRig({ files: FILES, settings: { "carryover.autocompact": "120k" } });

const preview = () => rig.chat.getByRole("region", { name: "Compaction preview" });
const summariesAsked = () => rig.api.requests.filter(({ kind }) => kind === "summary").length;

test("the bar shows the window, its source and where compaction starts, and opens the context panel", async () => {
  await startWork(rig);
  await expect(rig.meter).toHaveAttribute("aria-valuemax", "120000");
  await expect(rig.button(/120k · your setting/)).toBeVisible();
  await expect(rig.meter.getByTitle(/^Compaction starts at \d+(\.\d)?k tokens/)).toBeVisible();

  await rig.meter.click();
  await expect(contextPanel(rig).getByRole("list", { name: "Categories" })).toContainText(
    /System.*Tools.*Messages.*Tool output.*Free.*Reply reserve/,
  );
  await expect(contextPanel(rig).getByRole("list", { name: "Largest items" })).toContainText("src/queue.js");
  await expect(contextPanel(rig)).toContainText(/Cost so far\S*\$0\.\d\dCache hits\d+%Cache warm for\d min/);
  await press(contextPanel(rig), "Show what the model sees");
  await rig.editor.opened("Next request");

  await contextPanel(rig).press("Escape");
  await expect(contextPanel(rig)).toBeHidden();
  await expect(rig.box).toBeFocused();
});

test("a preview calls no model until it is confirmed, and passes on its focus", async () => {
  await startWork(rig);
  const [asked, before] = [summariesAsked(), await usedTokens(rig)];
  await rig.button("Preview a compaction").press("Enter");
  await expect(preview().getByRole("list", { name: "Stays" }).getByRole("listitem")).not.toHaveCount(0);
  await expect(preview().getByRole("list", { name: "Goes into the summary" })).toContainText(/tool/i);
  await expect(preview()).toContainText(/Expected cost: \S*\$0\.\d\d/);
  await composeAndConfirm(field(rig, "Focus"), "排他");
  await expect(field(rig, "Focus")).toHaveValue("排他");
  expect(summariesAsked()).toBe(asked);

  rig.api.summaries.push(SUMMARY);
  await field(rig, "Focus").press("Enter");
  await expect(card(rig)).toBeVisible();
  expect(rig.api.requests.at(-1)?.lastText).toContain("排他");
  await expect.poll(() => usedTokens(rig)).toBeLessThan(before);
  await expect(rig.meter).toHaveAttribute("aria-valuetext", /^About/);

  await rig.button("Preview a compaction").press("Enter");
  await expect(preview()).toContainText("There is too little to compact.");
});

test("a pin shows its size, outlasts a compaction and a reload, and can be taken off in the panel", async () => {
  await startWork(rig);
  await press(row(rig, "src/queue.js"), "Pin");
  await expect(row(rig, "src/queue.js")).toContainText(/Pinned · [\d.]+k tokens/);
  await compact(rig);

  await rig.reload();
  await expect(row(rig, "src/queue.js")).toContainText("Pinned");
  expect(await nextRequest(rig)).toContain("claim149");
  await rig.send("/context");
  await expect(contextPanel(rig).getByRole("img", { name: /^Context size over/ })).toBeVisible();
  await expect(contextPanel(rig)).toContainText("Compactions: 1");
  const largest = contextPanel(rig).getByRole("list", { name: "Largest items" }).getByRole("listitem");
  await expect(largest.filter({ hasText: /^Summary/ })).toHaveCount(1);
  await expect(largest.filter({ hasText: /^Your messages/ }).getByRole("button")).toHaveCount(0);
  await press(contextPanel(rig).getByRole("list", { name: "Pinned" }), "Unpin");
  await expect(contextPanel(rig).getByRole("list", { name: "Pinned" })).toBeHidden();
});

for (const [action, kept, gone] of [
  ["Summarise from here", "First remark.", "Second remark."],
  ["Summarise up to here", "Second remark.", "First remark."],
] as const)
  test(`“${action}” replaces only its side of the prompt`, async () => {
    await startChat(rig);
    // A turn's closing reply outlasts a summary. What was said on the way does not.
    await rig.turn(
      "First.",
      together(say("First remark."), call("read_file", { path: "src/queue.js" })),
      say("First answer."),
    );
    await rig.turn(
      "Second.",
      together(say("Second remark."), call("read_file", { path: "src/store.js" })),
      say("Second answer."),
    );
    await press(row(rig, "Second."), "More actions");
    await rig.chat.getByRole("menuitem", { name: action }).press("Enter");
    await press(preview(), "Compact");
    await expect(card(rig)).toBeVisible();
    const request = await nextRequest(rig);
    expect(request).toContain(kept);
    expect(request).not.toContain(gone);
  });

test("advice clears old output in one click, which shows as a slim row", async () => {
  await startChat(rig);
  const paths = Array.from({ length: 12 }, (_, n) => `src/copy${n}.js`);
  for (const path of paths) await rig.editor.write(path, `// ${path}\n${FILES["src/queue.js"]}`);
  await rig.turn("Read them.", ...paths.map((path) => call("read_file", { path })), say("Read."));
  const before = await usedTokens(rig);
  await rig.meter.click();
  await press(contextPanel(rig), "Clear old output");
  await expect.poll(() => usedTokens(rig)).toBeLessThan(before);
  await press(contextPanel(rig), "Close");
  await expect(rig.chat.getByText(/^Cleared \d+ results · /)).toBeInViewport();
});
