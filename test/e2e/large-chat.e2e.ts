import { readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "@playwright/test";
import { chatFolder, chatIds } from "../../src/core/journal/folders";
import { JOURNAL_FILE } from "../../src/core/journal/journal";
import { say } from "../support/fake-api";
import { useRig } from "./support/fixture";
import { card, contextPanel, nextRequest, usedTokens } from "./support/moves";
import { findStoredChat } from "./support/stored-chat";

const TWO_HOURS = 7_200_000;

const rig = useRig({ settings: { "carryover.compaction": "manual", "carryover.autocompact": "100k" } });
test.describe.configure({ mode: "serial" });

const setLimit = (tokens: number) =>
  rig.editor.write(".vscode/settings.json", JSON.stringify({ "carryover.contextLimit": tokens }));

/** Closes the chat, makes all of it two hours older, and opens it again. */
async function comeBackLater(): Promise<void> {
  const { home } = rig.editor.profile;
  await rig.newChat();
  await rig.reload();
  const file = join(chatFolder(home, chatIds(home)[0] ?? ""), JOURNAL_FILE);
  const earlier = (time: string) => String(Number(time) - TWO_HOURS);
  writeFileSync(file, readFileSync(file, "utf8").replace(/(?<="(?:at|warmUntil)":)\d{13}/g, earlier));
  await (await findStoredChat(rig.editor, "Part 0.")).click();
}

test("past the window and past the model's limit are different warnings, each with its excess", async () => {
  for (let part = 0; part < 6; part++) await rig.turn(`Part ${part}.`, say(`word${part} `.repeat(9000)));
  expect(await usedTokens(rig)).toBeGreaterThan(100_000);
  await rig.meter.click();
  await expect(contextPanel(rig)).toContainText(/Past your window by [\d,.]+k? tokens/);
  await setLimit(100_000);
  await expect(contextPanel(rig)).toContainText(/Past the model's limit by [\d,.]+k? tokens/);
  await expect(contextPanel(rig)).not.toContainText("Past your window");
  await setLimit(0);
  await expect(contextPanel(rig)).toContainText("Past your window");
});

test("after an hour, a large chat can be resumed in full", async () => {
  await comeBackLater();
  await rig.button(/^Resume in full \(\S*\$0\.\d\d\)/).press("Enter");
  await expect(rig.button(/^Resume/)).toHaveCount(0);
  expect(await nextRequest(rig)).toContain("word0 ".repeat(8000));
});

test("or from a summary, which outlasts a reload", async () => {
  await comeBackLater();
  await rig.button(/^Resume from a summary \(\S*\$0\.\d\d\)/).press("Enter");
  await expect(card(rig)).toBeVisible();
  await rig.reload();
  await expect(card(rig)).toBeVisible();
  await expect(rig.button(/^Resume/)).toHaveCount(0);
  // The start and end of each closing reply stay.
  expect(await nextRequest(rig)).not.toContain("word0 ".repeat(1000));
});
