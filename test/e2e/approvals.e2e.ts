import { existsSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "@playwright/test";
import { call, hold, say, together } from "../support/fake-api";
import { useRig } from "./support/fixture";
import { field, startChat } from "./support/moves";

const rig = useRig({ viewport: { width: 1100, height: 700 } });

const exists = (name: string) => existsSync(join(rig.editor.workspace, name));
const write = (path: string, content = "text\n") => call("write_file", { path, content });
const asked = (name: string) => rig.chat.getByRole("group", { name });
const titleButton = (name: string) => rig.editor.page.locator(".editor-actions").getByRole("button", { name });

test("a double-click approves one request, and the one behind it waits", async () => {
  const touch = (name: string) => call("run_command", { command: `touch ${name}` });
  rig.api.steps.push(together(touch("one"), touch("two"), write("three"), write("four")), say("Over."));
  await rig.send("Make four files.");
  await rig.button("Allow").dblclick({ delay: 100 });
  await expect(asked("Run this command?")).toContainText("touch two");
  await rig.button("Reject").click();
  await titleButton("Accept Proposed Edit").dblclick({ delay: 100 });
  await asked("Create four?").getByRole("button", { name: "Reject" }).click();
  await expect(rig.transcript).toContainText("Over.");
  expect(["one", "two", "three", "four"].filter(exists)).toEqual(["one", "three"]);
});

test("a reason typed in the chat goes with a rejection from the diff's title bar, tied to its file", async () => {
  await startChat(rig);
  rig.api.steps.push(together(write("a.txt"), write("b.txt"), write("c.txt")), say("Two of three."));
  await rig.send("Write three.");
  await asked("Create a.txt?").getByRole("button", { name: "Accept", exact: true }).click();
  await expect(rig.editor.tab("b.txt (proposed")).toBeVisible();
  await field(rig, "Reason").fill("Wrong folder");
  await titleButton("Reject Proposed Edit").click();
  await expect(rig.editor.quickInput).toHaveValue("Wrong folder");
  await rig.editor.quickInput.press("Enter");
  await asked("Create c.txt?").getByRole("button", { name: "Accept", exact: true }).click();
  await expect(rig.transcript).toContainText("Two of three.");
  expect(["a.txt", "b.txt", "c.txt"].filter(exists)).toEqual(["a.txt", "c.txt"]);
  expect(rig.lastStep.text).toMatch(/b\.txt[^\n]*\n?[^\n]*Wrong folder/);
});

test("all edits of a turn can be accepted, but not a guarded file's nor the next turn's, and each row has its diff", async () => {
  await startChat(rig);
  const edit = call("edit_file", { path: "d.txt", old_text: "old\n", new_text: "new\nnewer\n" });
  rig.api.steps.push(write("d.txt", "kept\nold\n"), edit, write(".vscode/tasks.json", "{}"), say("Edited."));
  await rig.send("Edit away.");
  await rig.button("Accept all edits in this turn").click();
  await asked("Create .vscode/tasks.json?").getByRole("button", { name: "Reject" }).click();
  await expect(rig.transcript).toContainText("Edited.");
  await expect(rig.transcript.locator(".line-counts")).toHaveText(["+2", "+2 −1"]);
  await rig.button("Edit d.txt").press("Enter");
  await expect(rig.transcript.locator(".diff span")).toHaveText([" kept", "-old", "+new", "+newer"]);
  await rig.idle();

  const later = hold();
  rig.api.steps.push(write("e.txt"), later.reply, say("Edited freely."));
  await rig.send("Edit more.");
  await rig.button("Accept").click();
  await rig.button("Mode: Ask").click();
  await rig.chat.getByRole("menuitemradio", { name: /^Edits/ }).click();
  await expect(rig.button("Mode: Edits")).toBeVisible();
  later.release(write("f.txt"));
  await expect(rig.transcript).toContainText("Edited freely.");
  expect(exists("f.txt")).toBe(true);
});

test("the edits to a rejected plan reach the model, and an approved plan's row opens to all of it", async () => {
  await startChat(rig);
  await rig.button("Mode: Ask").click();
  await rig.chat.getByRole("menuitemradio", { name: /^Plan/ }).click();
  const steps = Array.from({ length: 9 }, (_, n) => `- Step number ${n + 1}`).join("\n");
  rig.api.steps.push(call("present_plan", { plan: "- Guess" }), call("present_plan", { plan: steps }), say("On it."));
  await rig.send("Plan it.");
  await rig.button("Edit plan").click();
  await field(rig, "Plan").fill("- Measure first");
  await rig.button("Reject").click();
  await expect(asked("Go ahead with this plan?")).toContainText("Step number 9");
  expect(rig.lastStep.text).toContain("- Measure first");
  await rig.button("Approve plan").click();
  await expect(rig.transcript).toContainText("On it.");
  await rig.button(/^Plan - Step/).press("Enter");
  await expect(rig.transcript.getByRole("listitem").filter({ hasText: "Step number" })).toHaveCount(9);
});

test("a subagent's approval says who asks and how many wait, and one subagent can be stopped alone", async () => {
  await startChat(rig);
  const touch = call("run_command", { command: "touch shared" });
  const agents = together(call("agent", { task: "Do the left." }), call("agent", { task: "Do the right." }));
  rig.api.steps.push(agents, touch, touch, say("One report."), say("Both are back."));
  await rig.send("Delegate.");
  const approval = asked("Run this command?");
  await expect(approval).toContainText("Waiting behind this one: 1");
  const first = /Subagent: Do the (left|right)/.exec(await approval.innerText())?.[1];
  await approval.getByRole("button", { name: "Stop this subagent" }).click();
  await expect(approval).toContainText(`Subagent: Do the ${first === "left" ? "right" : "left"}.`);
  await expect(approval).not.toContainText("Waiting behind");
  await rig.button("Allow").click();
  await expect(rig.transcript).toContainText("Both are back.");
  expect(rig.lastStep.results.toSorted()).toEqual(["One report.", expect.stringContaining("The user stopped")]);
});

test("in a narrow side bar, a tall approval keeps its answers in sight and nothing is cut off", async () => {
  await startChat(rig);
  await rig.editor.sideBarWidth(180);
  rig.api.steps.push(write("first.txt"), write("a/rather/long/path/to/tall.txt", "a line of text\n".repeat(200)));
  await rig.send("Write a tall file.");
  await rig.button("Accept").click();
  await expect(asked("tall.txt")).toBeVisible();
  await rig.send("A queued message");
  await expect(rig.button("Take back")).toBeAttached();
  for (const name of ["Accept", "Reject", "Stop", "Send"])
    await expect(rig.button(name)).toBeInViewport({ ratio: 0.99 });
  const cutOff = () =>
    rig.chat
      .locator("main")
      .evaluate((main) =>
        [...main.querySelectorAll("button, vscode-button, .usage-line, .toolbar, .stats, .item")]
          .filter((one) => one.scrollWidth > one.clientWidth + 4 || one.getBoundingClientRect().right > innerWidth)
          .map((one) => one.outerHTML),
      );
  expect(await cutOff()).toEqual([]);
  await rig.button("Stop").click();
  await rig.meter.click();
  await expect(rig.chat.locator(".stats")).toBeAttached();
  expect(await cutOff()).toEqual([]);
  await rig.editor.sideBarWidth(300);
});
