import { rm } from "node:fs/promises";
import { join } from "node:path";
import { expect, test } from "@playwright/test";
import { call, say } from "../support/fake-api";
import { useRig } from "./support/fixture";

const NOTES = `# Shop

## Decisions

- Keep orders in **SQLite**
  - One file is easy to back up
- Serve on port 4000

## Open problems

- Login is flaky on CI

## Next steps

- [x] Read the code
- [ ] Write tests
`;

// Tall, as only the rows in view exist.
const rig = useRig({ settings: { "files.autoSave": "off" }, viewport: { width: 1000, height: 1800 } });
const row = (text: string) => rig.editor.tree("Notes").filter({ hasText: text });
const expectFile = (text: string, path = "NOTES.md") =>
  expect.poll(() => rig.editor.read(path).catch(() => "")).toBe(text);

async function act(text: string, action: string): Promise<void> {
  await row(text).hover();
  await row(text).getByRole("button", { name: action }).click();
}

async function start(text = NOTES): Promise<void> {
  await rig.editor.palette("View: Close All Editors");
  await rig.editor.write("NOTES.md", "- starting over\n");
  await expect(row("starting over")).toBeVisible();
  await rig.editor.write("NOTES.md", text);
  await expect(row("Decisions")).toBeVisible();
}

test("the view is collapsed until a first note, and the agent's notes appear as it writes them", async () => {
  const { editor } = rig;
  const header = editor.pane("Notes").locator(".pane-header");
  await expect(header).toHaveAttribute("aria-expanded", "false");
  await header.click();
  await editor.pane("Notes").getByRole("button", { name: "Add Note" }).last().click();
  await editor.quickRow("Decisions").click();
  await editor.input("Write the note", "Use tabs");
  await expect(row("Use tabs")).toBeVisible();

  await rig.turn("Go", call("notes", { action: "add", section: "next", text: "Ship it" }), say("Done."));
  await expect(row("Next steps")).toContainText("0 of 1");
  expect(JSON.stringify(rig.api.requests.at(-1))).toContain("Use tabs");

  await editor.palette("Carryover: Undo Last Change to Notes");
  await expectFile("# Notes\n\n## Decisions\n\n- Use tabs\n");
});

test("notes are added, edited, ticked, resolved and deleted in place", async () => {
  const { editor } = rig;
  await start();
  await expect(row("One file is easy")).toHaveAttribute("aria-level", "3");
  await act("Next steps", "Add Note");
  await editor.input("Write the note", "Write tests");
  await editor.input("That note is there already", "Deploy");
  await expect(row("Next steps")).toContainText("1 of 3");
  await row("Write tests").getByRole("checkbox").click();
  await expect(row("Next steps")).toContainText("2 of 3");
  await act("Login is flaky", "Resolve Note");
  await editor.input("How was it resolved", "a race");
  await act("port 4000", "Edit Note");
  await editor.input("Edit the note", "Serve on port 5000");
  await act("Read the code", "Delete Note");
  await expectFile(
    NOTES.replace("4000", "5000")
      .replace("Login is flaky on CI", "[x] Login is flaky on CI — a race")
      .replace("- [x] Read the code\n- [ ] Write tests", "- [x] Write tests\n- [ ] Deploy"),
  );
});

test("a note is dragged to another section with its nested notes, or past its neighbour", async () => {
  await start();
  await row("Read the code").dragTo(row("Write tests"));
  const swapped = NOTES.replace(/(- \[x\].*\n)(.*\n)/, "$2$1");
  await expectFile(swapped);
  await row("Keep orders").dragTo(row("Open problems"));
  const moved = "- Keep orders in **SQLite**\n  - One file is easy to back up\n";
  await expectFile(swapped.replace(moved, "").replace("on CI\n", `on CI\n${moved}`));
});

test("a click goes to the line, and the keyboard deletes and undoes", async () => {
  const { editor } = rig;
  await start();
  await row("Login is flaky").click();
  await expect(editor.page.locator(".statusbar")).toContainText("Ln 11, Col 3");
  // The arrows move the focus and leave the selection behind.
  for (const above of ["Open problems", "port 4000"]) {
    await editor.page.keyboard.press("ArrowUp");
    await expect(row(above)).toHaveClass(/focused/);
  }
  await editor.page.keyboard.press("Delete");
  await expect(row("port 4000")).toBeHidden();
  await expect(row("Keep orders")).toHaveClass(/focused/);
  await editor.page.keyboard.press("ControlOrMeta+z");
  await expect(row("port 4000")).toBeVisible();
  await expectFile(NOTES);
});

test("the focus stays on a note that is edited, and a first nested note shows", async () => {
  const { editor } = rig;
  await start();
  await row("port 4000").click();
  await editor.page.keyboard.press("F2");
  await editor.input("Edit the note", "Serve on port 5000");
  await expect(row("port 5000")).toHaveClass(/focused/);
  await editor.write("NOTES.md", NOTES.replace("on CI\n", "on CI\n  - Only on Mondays\n"));
  await expect(row("Only on Mondays")).toBeVisible();
});

test("a key pressed while the tree is redrawn takes effect", async () => {
  const { editor } = rig;
  // The tree is redrawn a level at a time, so a deep note is missing from it for longest.
  const levels = Array.from({ length: 9 }, (_, n) => `${"  ".repeat(n)}- Level\n`).join("");
  await start(`## Decisions\n${levels}${"  ".repeat(9)}- [ ] Deep\n`);
  await row("Deep").click({ position: { x: 150, y: 10 } });
  await expect(editor.page.locator(".statusbar")).toContainText("Ln 11,");
  // A tick redraws the tree. Holding another key first makes F2 land at a different point of that each time.
  for (const [round, delay] of [0, 15, 40, 80, 160, 0, 15, 40].entries()) {
    await row("Deep").getByRole("checkbox").click();
    await editor.page.keyboard.press("Shift", { delay });
    await editor.page.keyboard.press("F2");
    await expect(editor.quickInput).toBeFocused();
    await expect(editor.quickInput).toHaveValue("Deep");
    await expect(row("Decisions")).toContainText(round % 2 ? "0 of 1" : "1 of 1");
    await editor.quickInput.press("Escape");
    await expect(row("Deep")).toHaveClass(/focused/);
    await expect(editor.pane("Notes").getByRole("tree")).toBeFocused();
  }
});

test("a long note shows in full on hover", async () => {
  await start(`## Decisions\n- ${"A long thought. ".repeat(150)}The <b>end</b>.\n`);
  await row("A long thought").hover({ position: { x: 90, y: 10 } });
  await expect(rig.editor.page.locator(".workbench-hover")).toContainText("thought. The <b>end</b>.");
});

test("unsaved typing shows in the tree, and survives a change from the tree", async () => {
  const { editor } = rig;
  await start();
  await editor.palette("Carryover: Open Notes");
  await editor.page.locator(".editor-instance .view-line", { hasText: "Serve" }).click();
  await editor.page.keyboard.press("End");
  await editor.page.keyboard.type(" for now");
  await expect(row("port 4000 for now")).toBeVisible();
  await row("Write tests").getByRole("checkbox").click();
  await expect(row("Next steps")).toContainText("2 of 2");
  expect(await editor.read("NOTES.md")).toBe(NOTES);
  await editor.palette("File: Save");
  await expectFile(NOTES.replace("4000", "4000 for now").replace("[ ]", "[x]"));
});

test("a checklist shows its count, and a 1 MB file its ends", async () => {
  const steps = Array.from({ length: 40 }, (_, n) => `- [${n < 13 ? "x" : " "}] Step ${n}\n`).join("");
  await start(`## Decisions\n## Next steps\n${steps}`);
  await expect(row("Next steps")).toContainText("13 of 40");
  const many = Array.from(
    { length: 16_000 },
    (_, n) => `- Note ${n}, which says a good deal about nothing in particular.\n`,
  );
  await start(`## Decisions\n${many.join("")}`);
  await expect(row("Decisions")).toContainText("16000");
  await row("Decisions").click();
  await row("Decisions").click();
  await rig.editor.page.keyboard.press("End");
  await expect(row("Note 15999,")).toBeVisible();
});

test("/clear offers to archive the notes", async () => {
  const { editor } = rig;
  await start();
  await rig.send("/clear");
  await editor
    .toast("Decisions (2), Open problems (1), Next steps (2)")
    .getByRole("button", { name: "Archive Notes" })
    .click();
  await expectFile("# Shop\n\n## Decisions\n\n## Open problems\n\n## Next steps\n\n");
  expect(await editor.read("NOTES.archive.md")).toContain(NOTES.replace("# Shop\n", ""));
});

test("the tree follows the path setting, and says why a path is refused", async () => {
  const { editor } = rig;
  const setPath = (path: string) =>
    editor.write(".vscode/settings.json", JSON.stringify({ "carryover.notesPath": path }));
  await editor.write("docs/plan.md", "- Kept elsewhere\n");
  await setPath("docs/plan.md");
  await expect(row("Kept elsewhere")).toBeVisible();
  await setPath("../plan.md");
  await expect(row("leads outside the workspace")).toBeVisible();
  await rm(join(editor.workspace, ".vscode/settings.json"));
});

test("each folder of a multi-root workspace has its own notes, and a note can be dragged across", async () => {
  const { editor } = rig;
  await editor.write("api/NOTES.md", "## Decisions\n- Use REST\n");
  await editor.write("web/NOTES.md", "## Open problems\n- Slow start\n");
  await editor.openFolders("api", "web");
  await editor.openView("Carryover");
  await expect(editor.tree("Notes")).toHaveText([/api/, /Decisions/, /Use REST/, /web/, /Open problems/, /Slow start/]);
  await row("Use REST").dragTo(row("web"));
  await expectFile("## Open problems\n- Slow start\n\n## Decisions\n\n- Use REST\n", "web/NOTES.md");
  await expectFile("## Decisions\n", "api/NOTES.md");
});
