import { expect, test } from "@playwright/test";
import { chatFolder } from "../../src/core/journal/folders";
import { listChats } from "../../src/core/journal/list-chats";
import { withJournal } from "../../src/core/journal/stored-chat";
import { summary } from "../support/fake-api";
import { useRig } from "./support/fixture";
import { compact, FILES, field, nextRequest, press, row, SUMMARY_PARTS, startWork } from "./support/moves";
import { findStoredChat, storeChat } from "./support/stored-chat";

const rig = useRig({ files: FILES });
const panel = () => rig.chat.getByRole("region", { name: "Memory", exact: true });
const items = (kind: string) => panel().getByRole("region", { name: kind }).getByRole("listitem");

test("the panel lists the memory, and what is added, reworded and retired there reaches the model", async () => {
  await startWork(rig);
  await compact(rig, summary({ ...SUMMARY_PARTS, instructions: ["never touch migrations/"] }));
  await rig.send("/memory");
  await expect(items("Instructions")).toContainText(["Never touch migrations/"]);

  await press(panel(), "Add an instruction");
  await field(rig, "Add an instruction").fill("Keep <b>tabs</b>");
  await field(rig, "Add an instruction").press("Enter");
  await expect(items("Instructions").last()).toHaveText("I2Keep <b>tabs</b>by you");
  await expect(rig.button("Add an instruction")).toBeFocused();

  await press(panel(), "Edit D1");
  await field(rig, "Wording of D1").fill("Lock each row.");
  await field(rig, "Wording of D1").press("Enter");
  await expect(items("Decisions")).toContainText(["Lock each row."]);
  await expect(panel().getByRole("button", { name: "Edit D1" })).toBeFocused();
  await press(panel(), "Keep D1 in the notes");
  await expect(rig.editor.tree("Notes").filter({ hasText: "Lock each row." })).toBeVisible();

  await press(panel(), "Retire P1");
  await expect(items("Open problems")).toHaveCount(0);
  await expect(rig.button("Add an open problem")).toBeFocused();
  await rig.editor.page.keyboard.press("Escape");
  await expect(panel()).toBeHidden();

  const request = await nextRequest(rig);
  for (const kept of ["Keep <b>tabs</b>", "D1: Lock each row."]) expect(request).toContain(kept);
  for (const gone of ["Lock each key", "Draining can end early."]) expect(request).not.toContain(gone);
});

test("what is unpinned in the panel after a compaction leaves the context", async () => {
  await startWork(rig);
  await press(row(rig, "src/queue.js"), "Pin");
  await compact(rig);
  expect(await nextRequest(rig)).toContain("claim149");
  await rig.button("Memory").click();
  const pin = panel().getByRole("link", { name: "read_file src/queue.js" });
  await expect(pin).toBeVisible();
  await press(panel(), "Unpin");
  await expect(pin).toBeHidden();
  await rig.button("Memory").click();
  expect(await nextRequest(rig)).not.toContain("claim149");
});

test("a source link reaches a message that is not loaded yet", async () => {
  storeChat(rig.editor, "A long chat", 1000);
  const { home } = rig.editor.profile;
  const stored = (await listChats(home)).find(({ title }) => title === "A long chat");
  await withJournal(chatFolder(home, stored?.id ?? ""), "write", (journal) => {
    const seventh = journal.all("user")[6];
    journal.append({ type: "memory", item: "I1", text: seventh?.text, source: seventh?.id }, Date.now());
  });
  await (await findStoredChat(rig.editor, "A long chat")).click();
  await expect(rig.transcript).toContainText("Answer 500.");
  await rig.button("Memory").click();
  await items("Instructions").getByRole("link", { name: "Source" }).click();
  await expect(rig.transcript.getByText("Question 7.", { exact: true })).toBeInViewport();
});
