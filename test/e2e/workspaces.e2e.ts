import { existsSync, mkdirSync, readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "@playwright/test";
import { call, say } from "../support/fake-api";
import { useRig } from "./support/fixture";

const rig = useRig({
  restricted: true,
  files: { "first.txt": "in the first folder\n" },
  settings: { "carryover.permissionMode": "auto", "carryover.autocompact": "lots" },
});
test.describe.configure({ mode: "serial" });

test("a bad setting is named, and its default is used", async () => {
  await expect(rig.editor.toast('autocompact cannot be "lots"')).toBeVisible();
  await expect(rig.meter).toHaveAttribute("aria-valuemax", "100000");
});

test("in Restricted Mode the agent reads but neither edits nor runs, until the folder is trusted", async () => {
  const { editor } = rig;
  const changes = [
    call("write_file", { path: "written", content: "x" }),
    call("run_command", { command: "touch touched" }),
  ];
  const made = () => ["written", "touched"].filter((name) => existsSync(join(editor.workspace, name)));
  await rig.turn("Try everything", call("read_file", { path: "first.txt" }), ...changes, say("Tried."));
  expect(rig.lastStep.text).toContain("in the first folder");
  expect(made()).toEqual([]);
  await rig.button("Manage Workspace Trust").click();
  await editor.page
    .locator(".workspace-trust-editor")
    .getByRole("button", { name: /^Trust/ })
    .first()
    .click();
  await expect(rig.button("Manage Workspace Trust")).toBeHidden();
  await editor.palette("View: Close All Editors");
  await rig.turn("Try again", ...changes, say("Done it."));
  expect(made()).toEqual(["written", "touched"]);
});

test("in a multi-root workspace the agent searches, with VS Code's own ripgrep, and edits every folder", async () => {
  const { workspace } = rig.editor;
  // Inside the folder that is trusted by now.
  for (const name of ["app", "lib"]) {
    mkdirSync(join(workspace, name));
    writeFileSync(join(workspace, name, `${name}.txt`), `a needle in ${name}\n`);
  }
  await rig.editor.openFolders("app", "lib");
  await rig.openChat();
  const edit = call("edit_file", { path: "../lib/lib.txt", old_text: "needle", new_text: "pin" });
  await rig.turn("Find the needles", call("search", { pattern: "needle" }), edit, say("Found."));
  for (const name of ["app", "lib"]) expect(rig.lastStep.text).toContain(`a needle in ${name}`);
  expect(readFileSync(join(workspace, "lib/lib.txt"), "utf8")).toBe("a pin in lib\n");
});

test("with no folder open, the chat and the commands say to open one, and the walkthrough is there", async () => {
  const { editor } = rig;
  await editor.open({ ew: "true" });
  await rig.openChat();
  await expect(rig.button("Open Folder")).toBeVisible();
  await editor.palette("Carryover: Compact Now");
  await expect(editor.toast("Open a folder first.")).toBeVisible();
  await editor.palette("Welcome: Open Walkthrough...");
  await editor.quickRow("Get Started with Carryover").click();
  await expect(editor.page.getByText("See what the model remembers")).toBeVisible();
});
