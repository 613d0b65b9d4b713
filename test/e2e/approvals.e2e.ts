import { existsSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "@playwright/test";
import { call, say, together } from "../support/fake-api";
import { useRig } from "./support/fixture";
import { startChat } from "./support/moves";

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
